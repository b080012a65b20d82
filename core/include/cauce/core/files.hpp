/// Reading files whole, and writing them so that a failure loses nothing.
///
///     AtomicFile file{"scores.txt"};
///     file.write("0.93\n");
///     file.commit();
#pragma once

#include <cauce/core/array.hpp>

#include <filesystem>
#include <span>
#include <string_view>

namespace cauce {

/// The bytes of a file or pipe. Throws FileError with the system's reason.
Array<std::byte> read_file(const std::filesystem::path& path);

/// The bytes of a file, mapped into memory. The file must not shrink while they are in use.
Array<std::byte> map_file(const std::filesystem::path& path);

/// A file that appears whole or not at all: it is written beside `path`, synced, and renamed over it.
/// A symbolic link is followed, and an existing file's permissions are kept. A device or pipe, which cannot
/// be replaced, is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  /// Discards what was written, unless it was committed.
  ~AtomicFile();

  /// Appends bytes, without buffering.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span{text})); }
  /// Puts the file in place.
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

}  // namespace cauce
