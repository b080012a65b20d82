// A file or a pipe, as bytes that can be read more than once.
#pragma once

#include <filesystem>
#include <mutex>
#include <span>

namespace cauce {

/// What has come from a pipe is kept in a temporary file with no name. Safe to share between threads.
class InputFile {
 public:
  /// Throws FileError, as the methods do, with the system's reason.
  explicit InputFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// Its size; for a pipe, what has come so far.
  std::size_t known_size() const;
  /// Fills `bytes` from `offset` on, and says how many there were.
  std::size_t read_at(std::size_t offset, std::span<char> bytes) const;
  bool starts_with(std::string_view signature) const;
  /// A descriptor of the whole contents, which the caller must close.
  int open_whole() const;

 private:
  struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number = -1;
  };

  void wait_for(std::size_t size) const;
  [[noreturn]] void fail(std::string_view action = "read") const;

  std::string name_;
  Descriptor file_;
  Descriptor pipe_;
  mutable std::mutex mutex_;
  mutable std::size_t size_ = 0;
  mutable bool is_complete_ = true;
};

}  // namespace cauce
