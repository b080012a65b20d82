#include "text_file.hpp"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <arrow/util/utf8.h>

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include <algorithm>
#include <array>

#include "arrow_status.hpp"

namespace cauce {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;

/// A ByteReader as Arrow takes one.
class ByteStream : public arrow::io::InputStream {
 public:
  explicit ByteStream(ByteReader read) : read_{std::move(read)} {}

  arrow::Result<std::int64_t> Read(std::int64_t size, void* bytes) override {
    return read_({static_cast<char*>(bytes), static_cast<std::size_t>(size)});
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    std::string bytes(size, '\0');
    bytes.resize(read_(bytes));
    return arrow::Buffer::FromString(std::move(bytes));
  }
  arrow::Result<std::int64_t> Tell() const override { return arrow::Status::NotImplemented("Tell"); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  ByteReader read_;
};

ByteReader gunzipped(ByteReader packed, const std::string& name) {
  const auto codec = checked(arrow::util::Codec::Create(arrow::Compression::GZIP));
  const auto stream = checked(arrow::io::CompressedInputStream::Make(
      codec.get(), std::make_shared<ByteStream>(std::move(packed)), arrow::system_memory_pool()));
  return [stream, name](std::span<char> bytes) -> std::size_t {
    const arrow::Result<std::int64_t> count = stream->Read(bytes.size(), bytes.data());
    if (!count.ok()) throw FileError{"cannot unpack '{}': {}", name, count.status().message()};
    return *count;
  };
}

icu::LocalUConverterPointer converter_for(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter{ucnv_open(encoding.c_str(), &status)};
  if (U_FAILURE(status) || encoding.empty())
    throw OptionError{"the option 'encoding' is '{}'; expected a name such as windows-1252 or UTF-16",
                      encoding};
  return converter;
}

/// Turns bytes that do not decode into a NUL, which no text has, so that they are refused with their line.
void write_nul(const void* /*context*/, UConverterToUnicodeArgs* arguments, const char* /*bytes*/,
               std::int32_t /*size*/, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, u"", 1, 0, status);
}

class Decoder {
 public:
  Decoder(ByteReader encoded, icu::LocalUConverterPointer from)
      : encoded_{std::move(encoded)}, from_{std::move(from)} {
    UErrorCode status = U_ZERO_ERROR;
    ucnv_setToUCallBack(from_.getAlias(), write_nul, nullptr, nullptr, nullptr, &status);
  }

  std::size_t read(std::span<char> text) {
    char* next = text.data();
    char* const end = next + text.size();
    while (next != end && !is_done_) {
      if (unread_ == bytes_end_ && !has_all_) {
        const std::size_t count = encoded_(bytes_);
        unread_ = bytes_.data();
        bytes_end_ = unread_ + count;
        has_all_ = count < bytes_.size();
      }
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &next, end, &unread_, bytes_end_, pivot_.data(),
                     &pivot_unread_, &pivot_end_, pivot_.data() + pivot_.size(), false, has_all_, &status);
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status)) throw DataError{"cannot decode the text: {}", u_errorName(status)};
      is_done_ = has_all_;
    }
    return next - text.data();
  }

 private:
  ByteReader encoded_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_ = converter_for("UTF-8");
  std::array<char, piece_bytes> bytes_{};
  const char* unread_ = bytes_.data();
  const char* bytes_end_ = bytes_.data();
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_unread_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
  bool has_all_ = false;
  bool is_done_ = false;
};

}  // namespace

TextFile::TextFile(std::shared_ptr<const InputFile> input, std::string encoding)
    : input_{std::move(input)}, encoding_{std::move(encoding)} {
  converter_for(encoding_);
  std::array<char, 4> start{};
  const std::size_t count = unpacked()(start);
  std::int32_t mark_bytes = 0;
  UErrorCode status = U_ZERO_ERROR;
  if (const char* marked = ucnv_detectUnicodeSignature(start.data(), count, &mark_bytes, &status))
    encoding_ = marked;
  mark_bytes_ = mark_bytes;
}

ByteReader TextFile::unpacked() const {
  ByteReader raw = [input = input_, offset = std::size_t{0}](std::span<char> bytes) mutable {
    const std::size_t count = input->read_at(offset, bytes);
    offset += count;
    return count;
  };
  return input_->starts_with("\x1f\x8b") ? gunzipped(std::move(raw), name()) : raw;
}

ByteReader TextFile::open() const {
  ByteReader bytes = unpacked();
  std::string mark(mark_bytes_, '\0');
  bytes(mark);
  icu::LocalUConverterPointer converter = converter_for(encoding_);
  if (ucnv_getType(converter.getAlias()) == UCNV_UTF8) return bytes;
  return std::bind_front(&Decoder::read, std::make_shared<Decoder>(std::move(bytes), std::move(converter)));
}

std::string TextFile::place(std::size_t offset) const {
  TextWindow window{*this};
  std::size_t line = 1;
  char previous = 0;
  while (window.offset() < offset && !window.peek(piece_bytes).empty()) {
    const std::size_t size = window.peek(std::min(piece_bytes, offset - window.offset())).size();
    const TextBlock block = window.take(size);
    for (const char byte : block.text()) {
      line += byte == '\r' || (byte == '\n' && previous != '\r');
      previous = byte;
    }
  }
  return fmt::format("'{}', line {}", name(), line);
}

void TextFile::require_text(const TextBlock& block) const {
  arrow::util::InitializeUTF8();
  const auto is_text = [](std::string_view part) {
    return part.find('\0') == std::string_view::npos && arrow::util::ValidateUTF8(part);
  };
  if (is_text(block.text())) return;

  std::string_view rest = block.text();
  const auto next_line = [&] {
    return rest.substr(0, std::min(rest.find_first_of("\r\n"), rest.size()) + 1);
  };
  while (is_text(next_line())) rest.remove_prefix(next_line().size());
  if (encoding_ == "UTF-8" && arrow::util::ValidateUTF8(next_line())) {
    throw DataError{
        "{}: found a NUL byte, which is no text; if the file is UTF-16, set the option 'encoding'",
        place(block.offset_of(rest))};
  }
  throw DataError{
      "{}: the bytes are not {} text; set the option 'encoding' to the file's, such as windows-1252",
      place(block.offset_of(rest)), encoding_};
}

std::string_view TextWindow::peek(std::size_t size) {
  if (ahead_.size() < size && !has_all_) {
    constexpr std::size_t least_read = 1 << 13;
    Buffer<char> more{std::max(size, ahead_.size() + least_read)};
    const std::span<char> room{std::ranges::copy(ahead_, more.begin()).out, more.end()};
    const std::size_t count = read_(room);
    has_all_ = count < room.size();
    ahead_ = Array{std::move(more)}.slice(0, ahead_.size() + count);
  }
  return {ahead_.data(), std::min(size, ahead_.size())};
}

TextBlock TextWindow::take(std::size_t size) {
  TextBlock block{ahead_.slice(0, size), offset_};
  ahead_ = ahead_.slice(size, ahead_.size() - size);
  offset_ += size;
  return block;
}

void TextWindow::skip(std::size_t size) {
  while (const std::size_t count = peek(std::min(size, piece_bytes)).size()) size -= take(count).bytes.size();
}

void TextWindow::skip_over(std::string_view bytes) {
  for (std::size_t count = 1; count > 0;) {
    const std::string_view text = peek(64);
    count = std::min(text.find_first_not_of(bytes), text.size());
    take(count);
  }
}

}  // namespace cauce
