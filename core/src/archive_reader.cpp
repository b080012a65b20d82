#include <cauce/core/archive.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/registry.hpp>

#include "archive_seal.hpp"
#include "input_checks.hpp"
#include "json.hpp"
#include "model_state.hpp"
#include "non_finite.hpp"

namespace cauce {
namespace {

struct Contents {  // NOLINT(bugprone-exception-escape): Json's destructor allocates.
  std::string path;
  Registry registry;
  TensorFile file;
  Json root = {};
  std::vector<Dictionary> dictionaries = {};
};

template <class Enum>
Enum named(std::string_view name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (to_string(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  throw DataError{"'{}' is unknown", name};
}

/// Checks the file's seal, and fills in what its description holds.
void unseal(Contents& contents, std::string_view expected) {
  const auto& metadata = contents.file.metadata;
  if (!metadata.contains(description_key))
    throw FileError{"it is a safetensors file, but cauce did not write it"};
  Json description = parse_json(metadata.at(description_key));
  // The version comes first, because a newer format may be sealed in another way.
  if (const auto found = description.at("format_version").get<std::int64_t>();
      found < 1 || found > format_version) {
    throw FileError{"it has format version {}, and this cauce reads up to version {}", found, format_version};
  }
  if (!metadata.contains(checksum_key) || metadata.at(checksum_key) != checksum(contents.file)) {
    throw FileError{"it is damaged: its checksum does not match its contents"};
  }
  if (const auto found = description.at("contents").get<std::string>(); found != expected) {
    throw FileError{"it holds a {}; expected a {}", found, expected};
  }
  for (const Json& levels : description.at("dictionaries"))
    contents.dictionaries.emplace_back(levels.get<Names>());
  contents.root = std::move(description.at("root"));
}

Roles roles_in(const ArchiveReader& archive, Kind kind) {
  return {.target = archive.get<std::string>("target"),
          .weight = archive.get<std::string>("weight"),
          .group = archive.get<std::string>("group"),
          .time = archive.get<std::string>("time"),
          .ids = archive.get<Names>("ids"),
          .positive = archive.get<std::string>("positive"),
          .problem = kind == Kind::classifier ? Problem::classification : Problem::regression,
          .na_is_class = archive.get<bool>("na_is_class")};
}

Signature signature_in(const ArchiveReader& archive) {
  Signature signature{named(archive.get<std::string>("kind"), Kind::regressor), archive.schema("inputs")};
  if (signature.kind != Kind::transformer) signature.roles = roles_in(archive.child("roles"), signature.kind);
  if (signature.kind == Kind::classifier) {
    signature.classes = Classes{archive.column("classes")};
    archive.require(signature.classes.size() >= 2, "a classifier has two classes or more");
  }
  return signature;
}

}  // namespace

struct ArchiveReader::Node {
  std::shared_ptr<const Contents> contents;
  const Json* json;
  std::string prefix;

  [[noreturn]] void fail(std::string_view key, std::string_view cause) const {
    throw FileError{"cannot load '{}': at '{}{}': {}", contents->path, prefix, key, cause};
  }

  const Json& at(std::string_view key) const {
    if (!json->contains(key)) fail(key, "it is absent, so the file is damaged");
    return (*json)[key];
  }

  const Dictionary& dictionary(std::size_t number) const {
    if (number >= contents->dictionaries.size()) throw DataError{"there is no dictionary {}", number};
    return contents->dictionaries[number];
  }
};

ArchiveReader ArchiveReader::open(const std::filesystem::path& path, std::string_view contents,
                                  const Registry& registry) {
  const auto opened = std::make_shared<Contents>(Contents{path.string(), registry, TensorFile::read(path)});
  try {
    unseal(*opened, contents);
  } catch (const Error& error) {
    throw FileError{"cannot load '{}': {}", opened->path, error.what()};
  } catch (const Json::exception& error) {
    throw FileError{"cannot load '{}': its description is damaged: {}", opened->path, error.what()};
  }
  return ArchiveReader{std::make_shared<const Node>(Node{opened, &opened->root, ""})};
}

void ArchiveReader::explaining(std::string_view key, const std::function<void()>& read) const {
  try {
    read();
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    node_->fail(key, error.what());
  } catch (const Json::exception& error) {
    node_->fail(key, error.what());
  }
}

void ArchiveReader::require(bool condition, std::string_view expectation) const {
  if (!condition) node_->fail("", fmt::format("the file is damaged; expected that {}", expectation));
}

bool ArchiveReader::has(std::string_view key) const {
  return node_->json->contains(key) ||
         node_->contents->file.tensors.contains(node_->prefix + std::string{key});
}

ArchiveReader ArchiveReader::unprefixed_child(std::string_view key) const {
  return ArchiveReader{std::make_shared<const Node>(Node{node_->contents, &node_->at(key), node_->prefix})};
}

ArchiveReader ArchiveReader::child(std::string_view key) const {
  const std::string prefix = fmt::format("{}{}.", node_->prefix, key);
  return ArchiveReader{std::make_shared<const Node>(Node{node_->contents, &node_->at(key), prefix})};
}

Value ArchiveReader::value(std::string_view key) const { return value_of(node_->at(key)); }

const StoredTensor& ArchiveReader::tensor(std::string_view key) const {
  const auto& tensors = node_->contents->file.tensors;
  const auto found = tensors.find(node_->prefix + std::string{key});
  if (found == tensors.end()) node_->fail(key, "the array is absent, so the file is damaged");
  return found->second;
}

const StoredTensor& ArchiveReader::checked_tensor(std::string_view key, DType dtype,
                                                  std::optional<std::size_t> size) const {
  const StoredTensor& found = tensor(key);
  if (found.dtype != dtype) {
    node_->fail(key,
                fmt::format("the array holds {}; expected {}", to_string(found.dtype), to_string(dtype)));
  }
  if (const std::size_t count = found.bytes.size() / element_size(dtype); size && count != *size) {
    node_->fail(key, fmt::format("the array has {} items; expected {}", count, *size));
  }
  return found;
}

Array<double> ArchiveReader::finite_array(std::string_view key, std::optional<std::size_t> size) const {
  Array<double> items = array<double>(key, size);
  const auto [nans, infinities] = count_non_finite(std::span{items});
  if (nans + infinities > 0) node_->fail(key, "the array holds NaN or infinity; expected finite numbers");
  return items;
}

Dictionary ArchiveReader::levels(std::string_view key) const {
  Dictionary found;
  explaining(key, [&] { found = node_->dictionary(get<std::size_t>(key)); });
  return found;
}

Column ArchiveReader::column(std::string_view key) const {
  const ArchiveReader description = child(key);
  const auto read = [&] {
    switch (named(description.get<std::string>("type"), ColumnType::one_hot)) {
      case ColumnType::number:
        return Column::of_numbers(array<double>(key));
      case ColumnType::integer:
        return Column::of_integers(array<std::int64_t>(key));
      case ColumnType::timestamp:
        return Column::of_timestamps(array<std::int64_t>(key));
      case ColumnType::category:
        return Column::of_codes(array<Code>(key), description.levels("levels"));
      default:
        return Column::of_one_hot(array<Code>(key), description.levels("levels"));
    }
  };
  Column found;
  explaining(key, [&] { found = read(); });
  return found;
}

Schema ArchiveReader::schema(std::string_view key) const {
  std::vector<Field> fields;
  explaining(key, [&] {
    for (const Json& json : node_->at(key)) {
      Field field{json.at("name"), named(json.at("type").get<std::string>(), ColumnType::one_hot)};
      if (json.contains("levels")) field.levels = node_->dictionary(json["levels"]);
      fields.push_back(std::move(field));
    }
  });
  return Schema{std::move(fields)};
}

Model ArchiveReader::model() const {
  std::optional<Model> loaded;
  explaining("step", [&] {
    const auto name = get<std::string>("step");
    const auto& [traits, load] = node_->contents->registry.loader(name);
    Signature signature = signature_in(*this);
    require(traits.kind_varies || signature.kind == traits.kind, "the step is of its own kind");
    require_types(signature.inputs.empty_table(), traits, name);

    std::vector<Setting> options;
    for (const auto& [option, json] : node_->at("options").items())
      options.push_back({option, value_of(json)});
    detail::LearnedPointer learned = load(unprefixed_child("learned"), signature);
    ProfileMaker profile = profile_in(*this, signature.inputs);
    loaded = detail::make_model({name, std::move(options), traits, std::move(signature), std::move(learned),
                                 declarations_in(*this), std::move(profile)});
  });
  return *std::move(loaded);
}

std::vector<FittedPart> ArchiveReader::parts() const {
  const auto order = get<Names>("order");
  // A name that repeated at every depth would make a small file take exponential time.
  explaining("order", [&] { const Dictionary distinct{order}; });
  std::vector<FittedPart> loaded;
  loaded.reserve(order.size());
  for (const std::string& name : order)
    loaded.push_back({name, unprefixed_child("parts").child(name).model()});
  return loaded;
}

}  // namespace cauce
