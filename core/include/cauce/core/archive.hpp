/// How a fitted step writes what it learned to the model file, and reads it back.
///
///     void save(ArchiveWriter& archive) const { archive.put_array("means", means); }
///     static Learned load(const ArchiveReader& archive, const Signature& signature) {
///       return {archive.array<double>("means", signature.inputs.size())};
///     }
#pragma once

#include <cauce/core/model.hpp>
#include <cauce/core/tensor_file.hpp>

namespace cauce {

/// The version of the file format that this library writes, and the newest that it reads.
inline constexpr int format_version = 1;

/// One node in a tree of named values and arrays that is being written. Copies write to the same node.
class ArchiveWriter {
 public:
  /// The root of a new archive.
  ArchiveWriter();

  /// The node under `key`. The names of its arrays start with `<key>.`.
  ArchiveWriter child(std::string_view key);
  /// Stores a small value, whose numbers must be finite.
  void put(std::string_view key, const Value& value);
  /// Stores an array of numbers, by default with one dimension.
  template <class T>
  void put_array(std::string_view key, const Array<T>& items, std::vector<std::int64_t> shape = {}) {
    put_tensor(key, StoredTensor::of(items, std::move(shape)));
  }
  /// Stores an array of any element type.
  void put_tensor(std::string_view key, StoredTensor tensor);
  /// Stores a dictionary. Equal ones are written once.
  void put_levels(std::string_view key, const Dictionary& levels);
  /// Stores a column.
  void put_column(std::string_view key, const Column& column);
  /// Stores a schema.
  void put_schema(std::string_view key, const Schema& schema);
  /// Makes this node a fitted step.
  void put_model(const Model& model);
  /// Stores the fitted parts of a step.
  void put_parts(std::span<const FittedPart> parts);

  /// Writes the whole archive atomically, with a checksum. `contents` says what it is, such as "model".
  void save(const std::filesystem::path& path, std::string_view contents) const;

 private:
  struct Node;
  explicit ArchiveWriter(std::shared_ptr<Node> node) : node_{std::move(node)} {}
  ArchiveWriter unprefixed_child(std::string_view key);

  std::shared_ptr<Node> node_;
};

/// One node of an archive that is being read. Each method throws FileError, naming the file and the key, if
/// what it finds is not what was asked for. A step must still check each index that it reads.
class ArchiveReader {
 public:
  /// Reads a file and verifies its version, its checksum and that it holds `contents`.
  static ArchiveReader open(const std::filesystem::path& path, std::string_view contents,
                            const Registry& registry);

  /// Whether anything is stored under `key`.
  bool has(std::string_view key) const;
  /// The node under `key`.
  ArchiveReader child(std::string_view key) const;
  /// The small value under `key`.
  template <class T>
  T get(std::string_view key) const {
    T result{};
    explaining(key, [&] { result = value(key).as<T>(); });
    return result;
  }
  /// The array under `key`, which must have `size` items if that is given.
  template <class T>
  Array<T> array(std::string_view key, std::optional<std::size_t> size = {}) const {
    return checked_tensor(key, dtype_of<T>(), size).template items<T>();
  }
  /// As `array`, and each item must be finite.
  Array<double> finite_array(std::string_view key, std::optional<std::size_t> size = {}) const;
  /// The array under `key`, of any element type.
  const StoredTensor& tensor(std::string_view key) const;
  /// The dictionary under `key`.
  Dictionary levels(std::string_view key) const;
  /// The column under `key`.
  Column column(std::string_view key) const;
  /// The schema under `key`.
  Schema schema(std::string_view key) const;
  /// The fitted step that this node is.
  Model model() const;
  /// The fitted parts of a step.
  std::vector<FittedPart> parts() const;

  /// Throws FileError, saying that the file is damaged, unless `condition` holds.
  void require(bool condition, std::string_view expectation) const;

 private:
  struct Node;
  explicit ArchiveReader(std::shared_ptr<const Node> node) : node_{std::move(node)} {}
  ArchiveReader unprefixed_child(std::string_view key) const;
  Value value(std::string_view key) const;
  const StoredTensor& checked_tensor(std::string_view key, DType dtype,
                                     std::optional<std::size_t> size) const;
  void explaining(std::string_view key, const std::function<void()>& read) const;

  std::shared_ptr<const Node> node_;
};

}  // namespace cauce
