#include "input_file.hpp"

#include <cauce/core/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace cauce {
namespace {

constexpr std::string_view keeping = "write a temporary copy of";

/// The result of a system call, made again whenever a signal interrupts it.
template <class Call>
ssize_t uninterrupted(Call call) {
  ssize_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

InputFile::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

InputFile::InputFile(const std::filesystem::path& path) : name_{path.string()} {
  // Standard input may be a socket, which cannot be opened by name, or a file that is partly read.
  const bool is_standard_input = path == "/dev/stdin";
  file_.number = is_standard_input ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  if (file_.number < 0 || fstat(file_.number, &status) != 0) fail();
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(file_.number, 0, SEEK_CUR) == 0) {
    size_ = status.st_size;
    return;
  }

  is_complete_ = false;
  std::error_code no_folder;
  std::string pattern = std::filesystem::temp_directory_path(no_folder) / "cauce-XXXXXX";
  pipe_.number = std::exchange(file_.number, mkostemp(pattern.data(), O_CLOEXEC));
  if (file_.number < 0) fail(keeping);
  unlink(pattern.c_str());
}

void InputFile::fail(std::string_view action) const {
  const std::string reason = std::generic_category().message(errno);
  throw FileError{"cannot {} '{}': {}", action, name_, reason};
}

void InputFile::wait_for(std::size_t size) const {
  const std::scoped_lock lock{mutex_};
  while (!is_complete_ && size_ < size) {
    std::array<char, 1 << 16> bytes;
    const ssize_t count = uninterrupted([&] { return read(pipe_.number, bytes.data(), bytes.size()); });
    if (count < 0) fail();
    is_complete_ = count == 0;
    for (auto rest = std::span{bytes}.first(count); !rest.empty();) {
      const ssize_t written = uninterrupted([&] { return write(file_.number, rest.data(), rest.size()); });
      if (written < 0) fail(keeping);
      rest = rest.subspan(written);
    }
    size_ += count;
  }
}

std::size_t InputFile::known_size() const {
  const std::scoped_lock lock{mutex_};
  return size_;
}

std::size_t InputFile::read_at(std::size_t offset, std::span<char> bytes) const {
  wait_for(offset + bytes.size());
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count = uninterrupted(
        [&] { return pread(file_.number, bytes.data() + filled, bytes.size() - filled, offset + filled); });
    if (count < 0) fail();
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

bool InputFile::starts_with(std::string_view signature) const {
  std::string start(signature.size(), '\0');
  return read_at(0, start) == start.size() && start == signature;
}

int InputFile::open_whole() const {
  wait_for(SIZE_MAX);
  const int descriptor = fcntl(file_.number, F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) fail();
  return descriptor;
}

}  // namespace cauce
