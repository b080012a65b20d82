#include <cauce/nn/manifest.hpp>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;
namespace fs = std::filesystem;

TEST_CASE("a manifest records a run, moves with it, and names each file that changed") {
  const ScratchFolder folder;
  fs::create_directories(folder / "run/plots");
  folder.write("run/plots/abc.txt", "abc");
  folder.write("run/empty", "");
  const Manifest manifest{.seeds = {{"split", 42}}, .options = {{"model.C", 0.1}}, .files = {folder / "run"}};
  manifest.save(folder / "run/manifest.json");
  manifest.save(folder / "run/manifest.json");

  const std::string text = read_text(folder / "run/manifest.json");
  for (const char* part :
       {R"("plots/abc.txt": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")",
        R"("split": 42)", R"("model.C": "0.1")", R"("libtorch": "2.)"})
    CHECK_MESSAGE(text.find(part) != std::string::npos, part);

  fs::rename(folder / "run", folder / "moved");
  CHECK_NOTHROW(verify_manifest(folder / "moved/manifest.json"));
  folder.write("moved/plots/abc.txt", "abd");
  fs::remove(folder / "moved/empty");
  CHECK_FAILS(FileError, "'empty' is absent; 'plots/abc.txt' has changed",
              verify_manifest(folder / "moved/manifest.json"));
}

TEST_CASE("an absent file and a damaged manifest are errors") {
  const ScratchFolder folder;
  CHECK_FAILS(FileError, "nowhere", Manifest{.files = {folder / "nowhere"}}.save(folder / "manifest.json"));
  CHECK_FALSE(fs::exists(folder / "manifest.json"));
  CHECK_FAILS(FileError, "not a manifest",
              verify_manifest(folder.write("manifest.json", R"({"manifest_version": 1})")));
}
