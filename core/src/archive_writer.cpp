#include <cauce/core/archive.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/version.hpp>

#include <algorithm>

#include "archive_seal.hpp"
#include "json.hpp"
#include "model_state.hpp"

namespace cauce {
namespace {

struct Contents {
  Json root = Json::object();
  std::vector<Dictionary> dictionaries;
  TensorFile file;

  std::size_t dictionary_number(const Dictionary& levels) {
    const auto found = std::ranges::find(dictionaries, levels);
    if (found != dictionaries.end()) return found - dictionaries.begin();
    dictionaries.push_back(levels);
    return dictionaries.size() - 1;
  }
};

bool has_levels(ColumnType type) { return type == ColumnType::category || type == ColumnType::one_hot; }

void put_roles(ArchiveWriter archive, const Roles& roles) {
  archive.put("target", roles.target);
  archive.put("weight", roles.weight);
  archive.put("group", roles.group);
  archive.put("time", roles.time);
  archive.put("ids", roles.ids);
  archive.put("positive", roles.positive);
  archive.put("na_is_class", roles.na_is_class);
}

}  // namespace

struct ArchiveWriter::Node {
  std::shared_ptr<Contents> contents;
  Json* json;  // Stays valid because an object's members never move.
  std::string prefix;
};

ArchiveWriter::ArchiveWriter() {
  const auto contents = std::make_shared<Contents>();
  node_ = std::make_shared<Node>(Node{contents, &contents->root, ""});
}

ArchiveWriter ArchiveWriter::unprefixed_child(std::string_view key) {
  Json& json = node_->json->emplace(key, Json::object()).first.value();
  return ArchiveWriter{std::make_shared<Node>(Node{node_->contents, &json, node_->prefix})};
}

ArchiveWriter ArchiveWriter::child(std::string_view key) {
  ArchiveWriter inner = unprefixed_child(key);
  inner.node_->prefix.append(key).push_back('.');
  return inner;
}

void ArchiveWriter::put(std::string_view key, const Value& value) { (*node_->json)[key] = json_of(value); }

void ArchiveWriter::put_tensor(std::string_view key, StoredTensor tensor) {
  const std::string name = node_->prefix + std::string{key};
  if (!node_->contents->file.tensors.emplace(name, std::move(tensor)).second) {
    throw FileError{"two arrays would be saved as '{}'; rename the step or the key", name};
  }
}

void ArchiveWriter::put_levels(std::string_view key, const Dictionary& levels) {
  put(key, node_->contents->dictionary_number(levels));
}

void ArchiveWriter::put_column(std::string_view key, const Column& column) {
  ArchiveWriter description = child(key);
  description.put("type", to_string(column.type()));
  if (has_levels(column.type())) {
    description.put_levels("levels", column.levels());
    put_array(key, column.codes());
  } else if (column.type() == ColumnType::number) {
    put_array(key, column.numbers());
  } else {
    put_array(key, column.integers());
  }
}

void ArchiveWriter::put_schema(std::string_view key, const Schema& schema) {
  Json& fields = (*node_->json)[key] = Json::array();
  for (const auto& [name, type, levels] : schema.fields()) {
    Json& field = fields.emplace_back(Json{{"name", name}, {"type", to_string(type)}});
    if (has_levels(type)) field["levels"] = node_->contents->dictionary_number(levels);
  }
}

void ArchiveWriter::put_model(const Model& model) {
  put("step", model.name());
  put("kind", to_string(model.kind()));
  (*node_->json)["options"] = json_by_name(model.options());
  put_schema("inputs", model.input_schema());
  if (model.kind() != Kind::transformer) put_roles(child("roles"), model.signature().roles);
  if (model.kind() == Kind::classifier) put_column("classes", model.classes().values());
  put_input_record(*this, model);
  ArchiveWriter learned = unprefixed_child("learned");
  model.state().learned->save(learned);
}

void ArchiveWriter::put_parts(std::span<const FittedPart> parts) {
  Names order;
  for (const auto& [name, model] : parts) {
    order.push_back(name);
    unprefixed_child("parts").child(name).put_model(model);
  }
  put("order", order);
}

void ArchiveWriter::save(const std::filesystem::path& path, std::string_view contents) const {
  Json dictionaries = Json::array();
  for (const Dictionary& levels : node_->contents->dictionaries) dictionaries.push_back(levels.levels());
  const Json description{{"format_version", format_version},
                         {"contents", contents},
                         {"libraries", {{"cauce", version()}}},
                         {"dictionaries", std::move(dictionaries)},
                         {"root", node_->contents->root}};
  TensorFile file = node_->contents->file;
  file.metadata[description_key] = json_text(description);
  file.metadata[checksum_key] = checksum(file);
  file.write(path);
}

}  // namespace cauce
