#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>

namespace cauce {
namespace {

namespace fs = std::filesystem;

std::string system_reason() { return std::generic_category().message(errno); }

class InputFile {
 public:
  explicit InputFile(const fs::path& path)
      : path_{path}, descriptor_{open(path.c_str(), O_RDONLY | O_CLOEXEC)} {
    if (descriptor_ < 0) fail();
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::size_t size() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) fail();
    return status.st_size;
  }

  [[noreturn]] void fail() const {
    const std::string reason = system_reason();
    throw FileError{"cannot read '{}': {}", path_.string(), reason};
  }

 private:
  fs::path path_;
  int descriptor_;
};

// Makes a rename survive a power cut. Some file systems cannot sync a folder, and the file is whole anyway.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

Array<std::byte> read_file(const fs::path& path) {
  const InputFile file{path};
  Buffer<std::byte> bytes{file.size() + 1};
  std::size_t filled = 0;
  while (true) {
    if (filled == bytes.size()) {
      Buffer<std::byte> larger{2 * filled};
      std::ranges::copy(bytes, larger.begin());
      bytes = std::move(larger);
    }
    const ssize_t count = read(file.descriptor(), bytes.data() + filled, bytes.size() - filled);
    if (count == 0) return Array{std::move(bytes)}.slice(0, filled);
    if (count < 0 && errno != EINTR) file.fail();
    filled += std::max<ssize_t>(count, 0);
  }
}

Array<std::byte> map_file(const fs::path& path) {
  const InputFile file{path};
  const std::size_t size = file.size();
  if (size == 0) return {};
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) file.fail();
  return {{static_cast<const std::byte*>(start), size},
          std::shared_ptr<void>{start, [size](void* mapped) { munmap(mapped, size); }}};
}

AtomicFile::AtomicFile(const fs::path& path) : path_{path} {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  if (exists && fs::is_symlink(path)) path_ = fs::canonical(path);
  temporary_ = path_.parent_path() / fmt::format(".cauce-{:08x}.tmp", std::random_device{}());
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
  if (descriptor_ < 0) fail();
  if (exists) fchmod(descriptor_, existing.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail();
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0) fail();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  temporary_.clear();
  sync_folder(path_.parent_path());
}

void AtomicFile::fail() const {
  const std::string reason = system_reason();
  throw FileError{"cannot write '{}': {}", path_.string(), reason};
}

}  // namespace cauce
