// JSON that comes from outside.
#pragma once

#include <cauce/core/options.hpp>

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace cauce {

using Json = nlohmann::json;

/// Parses `text`. Throws FileError if it is not JSON or nests too deep.
Json parse_json(std::string_view text);

/// Writes `json` on one line, or indented. Throws DataError if a text in it is not UTF-8.
std::string json_text(const Json& json, int indent = -1);

/// The value as JSON. Throws DataError if it holds NaN or infinity, which JSON cannot.
Json json_of(const Value& value);

/// The value that `json` is. Throws OptionError if it is an object.
Value value_of(const Json& json);

/// The options as one object, by name.
Json json_by_name(std::span<const Setting> settings);

}  // namespace cauce
