// The files of a run: the latest few checkpoints, and the best.
#pragma once

#include <cauce/core/archive.hpp>

namespace cauce {

/// A folder of checkpoints, which one run has to itself.
class CheckpointFolder {
 public:
  /// A checkpoint whose checksum is right.
  struct Found {
    std::filesystem::path path;
    ArchiveReader archive;
  };

  /// Makes the folder if need be. Throws FileError if another run is using it.
  CheckpointFolder(std::filesystem::path folder, std::size_t keep);
  CheckpointFolder(const CheckpointFolder&) = delete;
  CheckpointFolder& operator=(const CheckpointFolder&) = delete;
  ~CheckpointFolder();

  /// The newest checkpoint that is whole, with a warning for each newer one; nothing if there is none at all.
  /// Throws FileError if all are damaged.
  std::optional<Found> newest();
  /// Renames the damaged files that `newest` passed over, so that they do not count among those kept.
  void set_damaged_aside();

  /// Writes the latest checkpoint, and only then removes those that are too old. Returns its path.
  std::filesystem::path save_latest(const ArchiveWriter& archive, std::size_t epochs,
                                    std::size_t steps) const;
  /// Writes the checkpoint of the best epoch.
  void save_best(const ArchiveWriter& archive) const;

 private:
  std::vector<std::filesystem::path> newest_first() const;

  std::filesystem::path folder_;
  std::size_t keep_;
  int lock_ = -1;
  std::vector<std::filesystem::path> damaged_;
};

}  // namespace cauce
