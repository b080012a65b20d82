// A file's text in UTF-8: unpacked by Arrow and decoded by ICU, a piece at a time.
#pragma once

#include <cauce/core/array.hpp>

#include <functional>
#include <optional>

#include "input_file.hpp"

namespace cauce {

/// Fills a span with the next bytes, and says how many there were. Only at the end are there fewer.
using ByteReader = std::function<std::size_t(std::span<char>)>;

/// A stretch of a file's text.
struct TextBlock {
  Array<char> bytes;
  std::size_t offset = 0;

  std::string_view text() const { return {bytes.data(), bytes.size()}; }
  /// Where a part of `text()` starts in the file's text.
  std::size_t offset_of(std::string_view part) const { return offset + (part.data() - bytes.data()); }
};

/// Gives the next block of whole rows, or none at the end.
using BlockReader = std::function<std::optional<TextBlock>()>;

/// Cheap to copy.
class TextFile {
 public:
  /// Throws OptionError if ICU does not know the encoding.
  TextFile(std::shared_ptr<const InputFile> input, std::string encoding);

  const InputFile& input() const { return *input_; }
  const std::string& name() const { return input_->name(); }
  /// The text after any byte-order mark. Bytes that do not decode are left to `require_text`.
  ByteReader open() const;
  /// "'sales.csv', line 12" for an offset in the text.
  std::string place(std::size_t offset) const;
  /// Throws DataError, naming the line, if these whole lines did not decode.
  void require_text(const TextBlock& block) const;

 private:
  ByteReader unpacked() const;

  std::shared_ptr<const InputFile> input_;
  std::string encoding_;
  std::size_t mark_bytes_ = 0;
};

/// Moves through a file's text, and holds only what it is asked to look at.
class TextWindow {
 public:
  explicit TextWindow(const TextFile& file) : read_{file.open()} {}

  /// The next `size` bytes, or all that are left. They are valid until the next `peek`.
  std::string_view peek(std::size_t size);
  /// Moves past some of the bytes that were looked at, and returns them.
  TextBlock take(std::size_t size);
  /// Moves past `size` bytes.
  void skip(std::size_t size);
  /// Moves past any of these bytes.
  void skip_over(std::string_view bytes);
  std::size_t offset() const { return offset_; }

 private:
  ByteReader read_;
  Array<char> ahead_;
  std::size_t offset_ = 0;
  bool has_all_ = false;
};

}  // namespace cauce
