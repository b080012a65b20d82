#include "training/identity.hpp"

#include <cauce/data/dataset_info.hpp>

#include <fmt/format.h>

namespace cauce {
namespace {

void add_schema(Fingerprint& fingerprint, const Schema& schema) {
  fingerprint.add(schema.feature_names());
  for (const Field& field : schema.fields()) {
    for (const std::string& level : field.levels.levels()) fingerprint.add(level);
  }
}

}  // namespace

void identify(const Model& model, const std::string& name, Identity& identity) {
  Fingerprint fingerprint;
  for (const Setting& setting : model.options()) {
    identity[fmt::format("{}.{}", name, setting.name)] = to_string(setting.value);
  }
  add_schema(fingerprint, model.input_schema());
  add_schema(fingerprint, model.output_schema());
  const Table statistics = model.statistics();
  for (const auto& [statistic, column] : statistics.columns()) {
    for (std::size_t row = 0; row < column.size(); ++row) fingerprint.add(column.text(row));
  }
  identity[name] = fmt::format("{} with the fingerprint {}", model.name(), fingerprint.hex());
  for (const FittedPart& part : model.parts())
    identify(part.model, fmt::format("{}.{}", name, part.name), identity);
}

void put_identity(ArchiveWriter archive, const Identity& identity) {
  Names names;
  Names descriptions;
  for (const auto& [name, description] : identity) {
    names.push_back(name);
    descriptions.push_back(description);
  }
  archive.put("names", names);
  archive.put("descriptions", descriptions);
}

Names differences(const ArchiveReader& archive, const Identity& identity) {
  const auto names = archive.get<Names>("names");
  const auto descriptions = archive.get<Names>("descriptions");
  archive.require(names.size() == descriptions.size(), "each part of the run has a description");
  std::map<std::string, std::pair<std::string, std::string>> then_and_now;
  for (std::size_t i = 0; i < names.size(); ++i) then_and_now[names[i]].first = descriptions[i];
  for (const auto& [name, description] : identity) then_and_now[name].second = description;

  const auto shown = [](const std::string& text) { return text.empty() ? "absent" : '\'' + text + '\''; };
  Names sentences;
  for (const auto& [name, pair] : then_and_now) {
    if (pair.first != pair.second)
      sentences.push_back(
          fmt::format("{} was {} and is now {}", name, shown(pair.first), shown(pair.second)));
  }
  return sentences;
}

}  // namespace cauce
