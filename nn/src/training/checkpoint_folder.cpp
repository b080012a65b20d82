#include "training/checkpoint_folder.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/registry.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace cauce {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view contents = "checkpoint";
constexpr std::string_view best_name = "best.cauce";

/// The epochs finished, and the steps taken.
using Position = std::pair<std::size_t, std::size_t>;

std::string name_at(Position position) {
  return fmt::format("epoch-{:04}-step-{:08}.cauce", position.first, position.second);
}

std::optional<Position> position_of(const std::string& name) {
  Position position;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the name is spelled again to check it.
  std::sscanf(name.c_str(), "epoch-%19zu-step-%19zu", &position.first, &position.second);
  return name == name_at(position) ? std::optional{position} : std::nullopt;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries{folder, error};
  if (error) throw FileError{"cannot read '{}': {}", folder.string(), error.message()};
  return {begin(entries), end(entries)};
}

void remove_if_possible(const fs::path& path) {
  std::error_code ignored;
  fs::remove(path, ignored);
}

}  // namespace

CheckpointFolder::CheckpointFolder(fs::path folder, std::size_t keep)
    : folder_{std::move(folder)}, keep_{keep} {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (!error) lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) {
    const std::string reason = error ? error.message() : std::generic_category().message(errno);
    throw FileError{"cannot keep checkpoints in '{}': {}", folder_.string(), reason};
  }
  // A file system that has no locks fails in another way, and is trusted.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw FileError{"another run is keeping its checkpoints in '{}'", folder_.string()};
  }
  // A run that was killed inside a save left its temporary file.
  for (const fs::path& path : files_in(folder_)) {
    if (path.filename().string().starts_with(".cauce-") && path.extension() == ".tmp")
      remove_if_possible(path);
  }
}

CheckpointFolder::~CheckpointFolder() { close(lock_); }

std::vector<fs::path> CheckpointFolder::newest_first() const {
  std::vector<fs::path> paths = files_in(folder_);
  const auto position = [](const fs::path& path) { return position_of(path.filename()); };
  std::erase_if(paths, [&](const fs::path& path) { return !position(path); });
  std::ranges::sort(paths, std::greater{}, position);
  return paths;
}

std::optional<CheckpointFolder::Found> CheckpointFolder::newest() {
  std::vector<fs::path> candidates = newest_first();
  if (fs::exists(folder_ / best_name)) candidates.push_back(folder_ / best_name);
  Names faults;
  for (const fs::path& path : candidates) {
    try {
      Found found{path, ArchiveReader::open(path, contents, Registry{})};
      for (const std::string& fault : faults)
        warn(fmt::format("{}; going on from '{}'", fault, path.string()));
      return found;
    } catch (const FileError& error) {
      faults.emplace_back(error.what());
      damaged_.push_back(path);
    }
  }
  if (faults.empty()) return std::nullopt;
  throw FileError{"no checkpoint in '{}' is whole; remove them to start again. The newest: {}",
                  folder_.string(), faults.front()};
}

void CheckpointFolder::set_damaged_aside() {
  std::error_code ignored;
  for (const fs::path& path : std::exchange(damaged_, {}))
    fs::rename(path, path.string() + ".damaged", ignored);
}

fs::path CheckpointFolder::save_latest(const ArchiveWriter& archive, std::size_t epochs,
                                       std::size_t steps) const {
  fs::path path = folder_ / name_at({epochs, steps});
  archive.save(path, contents);
  const std::vector<fs::path> all = newest_first();
  for (std::size_t i = keep_; i < all.size(); ++i) remove_if_possible(all[i]);
  return path;
}

void CheckpointFolder::save_best(const ArchiveWriter& archive) const {
  archive.save(folder_ / best_name, contents);
}

}  // namespace cauce
