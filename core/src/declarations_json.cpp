#include <cauce/core/declarations.hpp>
#include <cauce/core/error.hpp>

#include <algorithm>

#include "json.hpp"

namespace cauce {
namespace {

void require_object(const Json& json, const Names& keys) {
  if (!json.is_object())
    throw OptionError{"found a JSON {}; expected an object with {}", json.type_name(), quoted_list(keys)};
  for (const auto& [key, value] : json.items()) {
    if (std::ranges::count(keys, key) == 0)
      throw OptionError{"there is no key '{}'{}", key, suggestion(key, keys)};
  }
}

/// `words` are in the order of the enumeration.
template <class Enum>
Enum choice_of(const Json& json, const Names& words) {
  const auto word = value_of(json).as<std::string>();
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) throw OptionError{"there is no '{}'{}", word, suggestion(word, words)};
  return static_cast<Enum>(found - words.begin());
}

Names categories_in(const Json& json) {
  if (!json.is_array()) throw OptionError{"found a JSON {}; expected a list", json.type_name()};
  Names categories;
  for (const Json& item : json) categories.push_back(to_string(value_of(item)));
  return categories;
}

Declaration declaration_in(const Json& json) {
  require_object(json, {"name", "type", "unit", "min", "max", "categories", "may_be_missing", "known"});
  if (!json.contains("name")) throw OptionError{"a column has no 'name'"};
  Declaration declared{value_of(json["name"]).as<std::string>()};
  for (const auto& [key, value] : json.items()) {
    if (value.is_null()) continue;
    try {
      if (key == "type")
        declared.type =
            choice_of<ColumnType>(value, {"number", "integer", "category", "timestamp", "one_hot"});
      if (key == "unit") declared.unit = value_of(value).as<std::string>();
      if (key == "min") declared.min = value_of(value).as<double>();
      if (key == "max") declared.max = value_of(value).as<double>();
      if (key == "categories") declared.categories = categories_in(value);
      if (key == "may_be_missing") declared.may_be_missing = value_of(value).as<bool>();
      if (key == "known") declared.known = choice_of<Known>(value, {"at_prediction", "after_outcome"});
    } catch (const OptionError& error) {
      throw OptionError{"'{}' of column '{}': {}", key, declared.name, error.what()};
    }
  }
  return declared;
}

Json json_of(const Declaration& declared) {
  Json json{{"name", declared.name}};
  if (declared.type) json["type"] = to_string(*declared.type);
  if (!declared.unit.empty()) json["unit"] = declared.unit;
  if (declared.min) json["min"] = *declared.min;
  if (declared.max) json["max"] = *declared.max;
  if (!declared.categories.empty()) json["categories"] = declared.categories;
  if (!declared.may_be_missing) json["may_be_missing"] = false;
  if (declared.known == Known::after_outcome) json["known"] = "after_outcome";
  return json;
}

}  // namespace

std::string Declarations::to_json() const {
  Json list = Json::array();
  for (const Declaration& declared : columns()) list.push_back(json_of(declared));
  return json_text({{"columns", std::move(list)}}, 2);
}

Declarations Declarations::from_json(std::string_view json) try {
  const Json parsed = parse_json(json);
  require_object(parsed, {"columns"});
  if (!parsed.contains("columns") || !parsed["columns"].is_array())
    throw OptionError{"expected a list under 'columns'"};
  std::vector<Declaration> columns;
  for (const Json& column : parsed["columns"]) columns.push_back(declaration_in(column));
  return Declarations{std::move(columns)};
} catch (const Error& error) {
  throw OptionError{"cannot read the schema: {}", error.what()};
}

}  // namespace cauce
