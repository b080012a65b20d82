#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/core/tensor_file.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "json.hpp"

namespace cauce {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

struct DTypeFacts {
  std::string_view name;
  std::size_t size;
};

// In the order of the enumeration.
constexpr std::array<DTypeFacts, 13> dtypes{{{"BOOL", 1},
                                             {"U8", 1},
                                             {"I8", 1},
                                             {"U16", 2},
                                             {"I16", 2},
                                             {"U32", 4},
                                             {"I32", 4},
                                             {"U64", 8},
                                             {"I64", 8},
                                             {"F16", 2},
                                             {"BF16", 2},
                                             {"F32", 4},
                                             {"F64", 8}}};

constexpr std::string_view metadata_key = "__metadata__";
// The limit of the reference implementation.
constexpr std::uint64_t max_header_bytes = 100'000'000;

DType dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(dtypes, name, &DTypeFacts::name);
  if (found == dtypes.end()) throw FileError{"it has the unknown element type '{}'", name};
  return static_cast<DType>(found - dtypes.begin());
}

void require_matching_size(std::string_view name, const StoredTensor& tensor) {
  std::size_t expected = element_size(tensor.dtype);
  for (const std::int64_t extent : tensor.shape) {
    if (extent < 0 || __builtin_mul_overflow(expected, extent, &expected)) {
      throw FileError{"the array '{}' has the impossible extent {}", name, extent};
    }
  }
  if (expected == tensor.bytes.size()) return;
  throw FileError{"the array '{}' has {} bytes, but its shape needs {}", name, tensor.bytes.size(), expected};
}

Array<std::byte> aligned(Array<std::byte> bytes, std::size_t alignment) {
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % alignment == 0) return bytes;
  Buffer<std::byte> copy{bytes.size()};
  std::ranges::copy(bytes, copy.begin());
  return copy;
}

using ByteRange = std::array<std::uint64_t, 2>;

void require_full_cover(std::vector<ByteRange> ranges, std::size_t data_size) {
  std::ranges::sort(ranges);
  std::uint64_t covered = 0;
  for (const auto [begin, end] : ranges) {
    if (begin != covered || end < begin)
      throw FileError{"its arrays overlap or leave a gap at byte {}", begin};
    covered = end;
  }
  if (covered != data_size)
    throw FileError{"it holds {} bytes of arrays, but its header lists {}", data_size, covered};
}

TensorFile parse(const Array<std::byte>& bytes) {
  std::uint64_t header_size = 0;
  if (bytes.size() < sizeof header_size) throw FileError{"it has only {} bytes", bytes.size()};
  std::memcpy(&header_size, bytes.data(), sizeof header_size);
  const std::size_t after_size = bytes.size() - sizeof header_size;
  if (header_size > std::min<std::uint64_t>(after_size, max_header_bytes)) {
    throw FileError{"it claims a header of {} bytes, and has {}", header_size, after_size};
  }
  Json header = parse_json({reinterpret_cast<const char*>(bytes.data()) + sizeof header_size, header_size});
  if (!header.is_object()) throw FileError{"its header is not a JSON object"};
  const Array<std::byte> data = bytes.slice(sizeof header_size + header_size, after_size - header_size);

  TensorFile file;
  if (const Json& metadata = header[metadata_key]; !metadata.is_null()) metadata.get_to(file.metadata);
  header.erase(metadata_key);

  std::vector<ByteRange> ranges;
  for (const Json& entry : header) ranges.push_back(entry.at("data_offsets").get<ByteRange>());
  require_full_cover(ranges, data.size());

  for (auto range = ranges.begin(); const auto& [name, entry] : header.items()) {
    const auto [begin, end] = *range++;
    const DType dtype = dtype_named(entry.at("dtype").get<std::string>());
    StoredTensor tensor{dtype, entry.at("shape"),
                        aligned(data.slice(begin, end - begin), element_size(dtype))};
    require_matching_size(name, tensor);
    file.tensors.emplace(name, std::move(tensor));
  }
  return file;
}

TensorFile parse_named(const std::filesystem::path& path, const Array<std::byte>& bytes) {
  const auto damaged = [&](const std::exception& cause) {
    return FileError{"'{}' is damaged, or is not a safetensors file: {}", path.string(), cause.what()};
  };
  try {
    return parse(bytes);
  } catch (const FileError& error) {
    throw damaged(error);
  } catch (const Json::exception& error) {
    throw damaged(error);
  }
}

}  // namespace

std::string_view to_string(DType type) { return dtypes.at(static_cast<std::size_t>(type)).name; }

std::size_t element_size(DType type) { return dtypes.at(static_cast<std::size_t>(type)).size; }

void StoredTensor::require_dtype(DType expected) const {
  if (dtype != expected)
    throw FileError{"an array holds {}; expected {}", to_string(dtype), to_string(expected)};
}

TensorFile TensorFile::read(const std::filesystem::path& path) { return parse_named(path, read_file(path)); }

TensorFile TensorFile::map(const std::filesystem::path& path) { return parse_named(path, map_file(path)); }

void TensorFile::write(const std::filesystem::path& path) const {
  // The widest elements go first, so that every array is aligned without padding.
  std::vector<const decltype(tensors)::value_type*> order;
  order.reserve(tensors.size());
  for (const auto& entry : tensors) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater{},
                           [](const auto* entry) { return element_size(entry->second.dtype); });

  Json header = Json::object();
  if (!metadata.empty()) header[metadata_key] = metadata;
  std::size_t offset = 0;
  for (const auto* entry : order) {
    const auto& [name, tensor] = *entry;
    if (name == metadata_key) throw FileError{"an array cannot be named '{}'", name};
    require_matching_size(name, tensor);
    const ByteRange range{offset, offset + tensor.bytes.size()};
    header[name] = {{"dtype", to_string(tensor.dtype)}, {"shape", tensor.shape}, {"data_offsets", range}};
    offset = range[1];
  }
  std::string text = json_text(header);
  text.append((8 - text.size() % 8) % 8, ' ');
  const std::uint64_t header_size = text.size();
  if (header_size > max_header_bytes) {
    throw FileError{"cannot write '{}': its header has {} bytes; the limit is {}", path.string(), header_size,
                    max_header_bytes};
  }

  AtomicFile file{path};
  file.write(std::as_bytes(std::span{&header_size, 1}));
  file.write(text);
  for (const auto* entry : order) file.write(entry->second.bytes);
  file.commit();
}

}  // namespace cauce
