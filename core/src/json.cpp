#include "json.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/json_depth.hpp>

#include <cmath>

namespace cauce {

std::optional<std::size_t> too_deep_at(std::string_view json) {
  std::size_t depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      i += json[i] == '\\' ? 1 : 0;
    } else if (json[i] == '}' || json[i] == ']') {
      depth -= depth > 0 ? 1 : 0;
    } else if ((json[i] == '{' || json[i] == '[') && ++depth > max_json_depth) {
      return i;
    }
  }
  return std::nullopt;
}

Json parse_json(std::string_view text) {
  if (too_deep_at(text)) throw FileError{"its JSON nests more than {} deep", max_json_depth};
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    throw FileError{"its JSON does not parse: {:.200}", error.what()};
  }
}

std::string json_text(const Json& json, int indent) {
  try {
    return json.dump(indent);
  } catch (const Json::type_error& error) {
    throw DataError{"a name or level is not UTF-8, so it cannot be saved: {}", error.what()};
  }
}

Json json_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::same_as<T, std::monostate>) {
          return nullptr;
        } else if constexpr (std::same_as<T, Value::List>) {
          Json items = Json::array();
          for (const Value& item : held) items.push_back(json_of(item));
          return items;
        } else {
          if constexpr (std::same_as<T, double>) {
            if (!std::isfinite(held))
              throw DataError{"{} cannot be written as JSON; store it in an array", held};
          }
          return held;
        }
      },
      value.variant());
}

Value value_of(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_object()) throw OptionError{"found a JSON object; expected a number, a text or a list"};
  Value::List items;
  for (const Json& item : json) items.push_back(value_of(item));
  return items;
}

Json json_by_name(std::span<const Setting> settings) {
  Json object = Json::object();
  for (const Setting& setting : settings) object[setting.name] = json_of(setting.value);
  return object;
}

}  // namespace cauce
