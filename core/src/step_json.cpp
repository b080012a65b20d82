#include <cauce/core/error.hpp>
#include <cauce/core/registry.hpp>

#include <algorithm>

#include "json.hpp"

namespace cauce {
namespace {

// In the order of ColumnsOfType.
const Names& type_names() {
  static const Names names{"all", "numeric", "category", "timestamp"};
  return names;
}

Json describe(const ColumnSelector& selector) {
  if (const auto* names = std::get_if<Names>(&selector.choice())) return *names;
  return type_names()[std::get<ColumnsOfType>(selector.choice())];
}

Json describe(const Step& step) {
  Json json{{"step", step.name()}};
  step.edited([&](const Options& options) {
    if (const std::vector<Setting> settings = options.settings(); !settings.empty())
      json["options"] = json_by_name(settings);
    if (options.parts() == nullptr) return;
    for (const Part& part : *options.parts()) {
      Json& entry = json["parts"].emplace_back(describe(part.step));
      entry["name"] = part.name;
      entry["columns"] = describe(part.columns);
    }
  });
  return json;
}

ColumnSelector selector_from(const Json& json) {
  if (json.is_array()) return json.get<Names>();
  const auto word = json.get<std::string>();
  const auto found = std::ranges::find(type_names(), word);
  if (found == type_names().end()) {
    throw OptionError{"'columns' is '{}'; expected a list of names, or one of {}", word,
                      quoted_list(type_names())};
  }
  return static_cast<ColumnsOfType>(found - type_names().begin());
}

Step step_from(const Json& json, const Registry& registry, const Names& keys) {
  if (!json.is_object())
    throw OptionError{"found a JSON {}; expected an object that describes a step", json.type_name()};
  for (const auto& [key, value] : json.items()) {
    if (std::ranges::count(keys, key) == 0)
      throw OptionError{"a step has no key '{}'{}", key, suggestion(key, keys)};
  }
  const Step& step = registry.step(json.at("step").get<std::string>());
  return step.edited([&](Options& options) {
    for (const auto& [name, value] : json.value("options", Json::object_t{}))
      options.set(name, value_of(value));
    if (!json.contains("parts")) return;
    if (options.parts() == nullptr) throw OptionError{"{} is not made of parts", step.name()};
    std::vector<Part> parts;
    for (const Json& part : json["parts"]) {
      Step inner = step_from(part, registry, {"step", "options", "parts", "name", "columns"});
      parts.emplace_back(part.value("name", ""), selector_from(part.value("columns", Json("all"))),
                         std::move(inner));
    }
    *options.parts() = with_names(std::move(parts));
  });
}

}  // namespace

std::string Step::to_json() const { return json_text(describe(*this), 2); }

Step Step::from_json(std::string_view json, const Registry& registry) {
  const auto unreadable = [](const std::exception& cause) {
    return OptionError{"cannot read the description of the step: {}", cause.what()};
  };
  try {
    Step step = step_from(parse_json(json), registry, {"step", "options", "parts"});
    step.validate();
    return step;
  } catch (const FileError& error) {
    throw unreadable(error);
  } catch (const Json::exception& error) {
    throw unreadable(error);
  }
}

}  // namespace cauce
