#include <cauce/core/archive.hpp>
#include <cauce/core/registry.hpp>
#include <cauce/data/loader.hpp>

namespace cauce {
namespace {

constexpr std::string_view contents = "loader state";

}  // namespace

void LoaderState::save(ArchiveWriter archive) const {
  archive.put("epoch", epoch);
  archive.put("batches", batches);
  archive.put("samples", samples);
  archive.put_array("generator", Array{std::vector(generator.words.begin(), generator.words.end())});
  archive.put("generator_used", generator.used);
  archive.put("fingerprint", fingerprint);
  Names names;
  ArchiveWriter values = archive.child("settings");
  for (const auto& [name, value] : settings) {
    names.push_back(name);
    values.put(name, value);
  }
  archive.put("setting_names", names);
}

LoaderState LoaderState::load(const ArchiveReader& archive) {
  LoaderState state{.epoch = archive.get<std::size_t>("epoch"),
                    .batches = archive.get<std::size_t>("batches"),
                    .samples = archive.get<std::size_t>("samples"),
                    .fingerprint = archive.get<std::string>("fingerprint")};
  std::ranges::copy(archive.array<std::uint32_t>("generator", TorchGenerator::word_count),
                    state.generator.words.begin());
  state.generator.used = archive.get<std::size_t>("generator_used");
  archive.require(state.generator.used <= TorchGenerator::word_count,
                  "a position inside the generator's state");
  for (const std::string& name : archive.get<Names>("setting_names")) {
    state.settings[name] = archive.child("settings").get<std::string>(name);
  }
  return state;
}

void LoaderState::save(const std::filesystem::path& path) const {
  const ArchiveWriter archive;
  save(archive);
  archive.save(path, contents);
}

LoaderState LoaderState::load(const std::filesystem::path& path) {
  const Registry no_steps;
  return load(ArchiveReader::open(path, contents, no_steps));
}

}  // namespace cauce
