#include <cauce/core/files.hpp>
#include <cauce/core/sha256.hpp>
#include <cauce/core/tensor_file.hpp>

#include <sys/resource.h>

#include <csignal>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;
namespace fs = std::filesystem;

namespace {

/// Makes writes past a size fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lower{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lower);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

std::string with_header(const std::string& header, std::size_t data_bytes) {
  const std::uint64_t size = header.size();
  return std::string{reinterpret_cast<const char*>(&size), sizeof size} + header +
         std::string(data_bytes, '\0');
}

}  // namespace

TEST_CASE("a save that fails leaves the old file whole, and nothing else") {
  const ScratchFolder folder;
  const fs::path path = folder.write("model", "old");
  const TensorFile large{{{"x", StoredTensor::of(Array{std::vector<double>(10'000)})}}};
  const auto write_on_full_disk = [&] {
    const FileSizeLimit limit{1000};
    large.write(path);
  };
  CHECK_FAILS(FileError, "cannot write", write_on_full_disk());
  CHECK(read_text(path) == "old");
  CHECK(std::distance(fs::directory_iterator{folder.path()}, {}) == 1);
}

TEST_CASE("a save follows a link and keeps the permissions") {
  const ScratchFolder folder;
  fs::permissions(folder.write("real", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(folder / "real", folder / "link");
  AtomicFile file{folder / "link"};
  file.write("new");
  file.commit();
  CHECK(read_text(folder / "real") == "new");
  CHECK(fs::status(folder / "real").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("arrays and metadata come back from a safetensors file") {
  const ScratchFolder folder;
  TensorFile{{{"bytes", StoredTensor::of(Array{std::vector<std::uint8_t>{1, 2, 3}})},
              {"matrix", StoredTensor::of(Array{std::vector{1.5, 2.5}}, {2, 1})},
              {"none", StoredTensor::of(Array<float>{})}},
             {{"note", "ñ"}}}
      .write(folder / "file");
  for (const TensorFile& file : {TensorFile::read(folder / "file"), TensorFile::map(folder / "file")}) {
    CHECK(to_vector(file.tensors.at("matrix").items<double>()) == std::vector{1.5, 2.5});
    CHECK(file.tensors.at("matrix").shape == std::vector<std::int64_t>{2, 1});
    CHECK(file.tensors.at("bytes").bytes.size() == 3);
    CHECK(file.metadata.at("note") == "ñ");
  }
}

TEST_CASE("a header that does not fit its file is refused") {
  const ScratchFolder folder;
  for (const std::string entry : {R"({"dtype":"F32","shape":[3],"data_offsets":[0,8]})",
                                  R"({"dtype":"F32","shape":[2],"data_offsets":[4,12]})",
                                  R"({"dtype":"F32","shape":[-1,-2],"data_offsets":[0,8]})",
                                  R"({"dtype":"F32","shape":[4611686018427387906],"data_offsets":[0,8]})",
                                  R"({"dtype":"F31","shape":[2],"data_offsets":[0,8]})", "[]"}) {
    CHECK_FAILS(FileError, "is damaged",
                TensorFile::read(folder.write("file", with_header("{\"x\":" + entry + "}", 8))));
  }
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  CHECK_FAILS(FileError, "nests", TensorFile::read(folder.write("file", with_header(deep, 0))));
}

TEST_CASE("SHA-256 gives the published digest of 'abc'") {
  CHECK(Sha256{}.add("a").add("bc").hex() ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}
