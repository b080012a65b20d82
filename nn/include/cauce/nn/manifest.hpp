/// A record of a run: its versions, seeds and options, and the SHA-256 of each of its files.
///
///     Manifest{.seeds = {{"split", 42}}, .options = model.options(), .files =
///     {"run"}}.save("run/manifest.json"); verify_manifest("run/manifest.json");
#pragma once

#include <cauce/core/options.hpp>
#include <cauce/core/random.hpp>

#include <filesystem>
#include <map>

namespace cauce {

/// What to record.
struct Manifest {
  std::map<std::string, Seed> seeds = {};  ///< Each seed, by what it drives.
  std::vector<Setting> options = {};       ///< As `Step::options` and `Model::options` give them.
  std::vector<std::filesystem::path> files =
      {};  ///< Files, and folders that stand for all the files in them.

  /// Writes it as JSON, atomically. Files are named from the manifest's folder, so they can move together.
  void save(const std::filesystem::path& path) const;
};

/// Throws one FileError that lists each recorded file that is absent or has changed.
void verify_manifest(const std::filesystem::path& path);

}  // namespace cauce
