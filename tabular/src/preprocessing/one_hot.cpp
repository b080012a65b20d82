#include <cauce/core/categories.hpp>
#include <cauce/tabular/encoders.hpp>

#include <numeric>

#include "known_levels.hpp"
#include "per_column.hpp"

namespace cauce {
namespace {

using Encoding = OneHotEncoder::Encoding;

std::string unlike_any(std::string name, const Dictionary& known) {
  while (known.find(name) != missing_code) name += '_';
  return name;
}

/// The weight of each level, and last that of the missing cells, if there are any.
std::vector<double> totals_with_missing(const Column& coded, std::span<const double> weights) {
  std::vector<double> totals = level_totals(coded, weights);
  if (coded.missing_count() == 0) return totals;
  double missing = 0;
  for (std::size_t row = 0; const Code code : coded.codes()) {
    if (code == missing_code) missing += weights.empty() ? 1 : weights[row];
    ++row;
  }
  totals.push_back(missing);
  return totals;
}

std::vector<bool> infrequent_among(const std::vector<double>& totals, const OneHotEncoder& options) {
  Rows rarest_first(totals.size());
  std::iota(rarest_first.begin(), rarest_first.end(), 0);
  std::ranges::stable_sort(rarest_first, {}, [&](std::size_t level) { return totals[level]; });
  std::size_t rare =
      std::ranges::count_if(totals, [&](double total) { return total < options.min_frequency; });
  if (options.max_categories && totals.size() - rare >= *options.max_categories) {
    rare = totals.size() - *options.max_categories + 1;
  }
  std::vector<bool> is_infrequent(totals.size());
  for (std::size_t i = 0; i < rare; ++i) is_infrequent[rarest_first[i]] = true;
  return is_infrequent;
}

Encoding encoding_of(const Column& column, std::span<const double> weights, const OneHotEncoder& options) {
  const Column coded = categorize(column);
  const Dictionary& known = coded.levels();
  const bool groups = options.min_frequency > 0 || options.max_categories;
  const std::vector<bool> is_infrequent =
      groups ? infrequent_among(totals_with_missing(coded, weights), options)
             : std::vector<bool>(known.size() + (coded.missing_count() > 0 ? 1 : 0));
  const auto infrequent_slot = static_cast<Code>(std::ranges::count(is_infrequent, false));
  Names features;
  std::vector<Code> slots(known.size() + 1, missing_code);
  for (std::size_t level = 0; level < is_infrequent.size(); ++level) {
    slots[(level + 1) % slots.size()] =
        is_infrequent[level] ? infrequent_slot : static_cast<Code>(features.size());
    if (!is_infrequent[level])
      features.push_back(level < known.size() ? known[level] : unlike_any("nan", known));
  }
  if (features.size() < is_infrequent.size()) features.push_back(unlike_any("infrequent", known));

  if (options.drop == DropLevel::first || (options.drop == DropLevel::if_binary && features.size() == 2)) {
    features.erase(features.begin());
    for (Code& slot : slots) slot = std::max(slot - 1, missing_code);
  }
  return {known, std::ranges::equal(features, known.levels()) ? known : Dictionary{std::move(features)},
          std::move(slots)};
}

/// For no feature and then for each feature, the one known level that gives it; otherwise `missing_code`.
std::vector<Code> levels_by_slot(const Encoding& encoding) {
  std::vector<Code> levels(encoding.features.size() + 1, missing_code);
  std::vector<bool> is_taken(levels.size());
  for (Code level = 0; std::cmp_less(level, encoding.known.size()); ++level) {
    const Code place = encoding.slots[level + 1] + 1;
    levels[place] = is_taken[place] ? missing_code : level;
    is_taken[place] = true;
  }
  return levels;
}

}  // namespace

void OneHotEncoder::declare(Options& options) {
  declare_unknown(options, handle_unknown);
  options.add("min_frequency", min_frequency, at_least(0), "Levels with fewer rows share one feature");
  options.add("max_categories", max_categories, at_least(1),
              "The most features a column; the rarest levels share one");
  options.add("drop", drop, {"none", "first", "if_binary"}, "Which level gets no feature");
}

OneHotEncoder::Learned OneHotEncoder::learn(const Task& task) const {
  const auto encode = [&](const NamedColumn& named) {
    if (named.column.type() != ColumnType::one_hot) return encoding_of(named.column, task.weights(), *this);
    return Encoding{.known = {}, .features = {}, .slots = std::vector{missing_code}};
  };
  return {per_column(task.features(), encode), handle_unknown};
}

Table OneHotEncoder::Learned::transform(const Table& table) const {
  return table.map([&](const Column& column, std::size_t i) {
    if (column.type() == ColumnType::one_hot) return column;
    const auto& [known, features, slots, unknown] = encodings[i];
    const Column recoded = with_known_levels(table.columns()[i], known, handle_unknown);
    const bool keeps_codes = slots[0] == missing_code && features == known && known == recoded.levels();
    return Column::of_one_hot(keeps_codes ? recoded.codes() : looked_up<Code>(recoded, slots, unknown),
                              features);
  });
}

Table OneHotEncoder::Learned::inverse_transform(const Table& table, const Signature& signature) const {
  return table.map([&](const Column& column, std::size_t i) {
    const ColumnType type = signature.inputs[i].type;
    if (type == ColumnType::one_hot) return column;
    return decoded(looked_up<Code>(column, levels_by_slot(encodings[i]), missing_code), encodings[i].known,
                   type);
  });
}

void OneHotEncoder::Learned::plan_row(RowPlan& plan) const {
  give_each(plan, plan.inputs(), [&](const CellRef& cell, std::size_t i) {
    if (cell.field->type == ColumnType::one_hot) return cell;
    return looked_up(plan, with_known_levels(plan, cell, encodings[i].known, handle_unknown),
                     encodings[i].slots, encodings[i].unknown);
  });
}

Table OneHotEncoder::Learned::statistics(const Signature& signature) const {
  std::vector<Dictionary> all_known;
  std::vector<std::optional<std::string>> outputs;
  for (const auto& [known, features, slots, unknown] : encodings) {
    const std::string prefix = signature.inputs[all_known.size()].name + '_';
    all_known.push_back(known);
    for (const Code slot : slots)
      outputs.push_back(slot == missing_code ? std::nullopt : std::optional{prefix + features[slot]});
  }
  const Table all = level_rows(signature.inputs, all_known).with("output", Column::of_texts(outputs));
  Rows telling;
  for (std::size_t row = 0; row < all.rows(); ++row) {
    if (outputs[row] || !all["level"].is_missing(row)) telling.push_back(row);
  }
  return all.take(telling);
}

void OneHotEncoder::Learned::save(ArchiveWriter& archive) const {
  save_unknown(archive, handle_unknown);
  for (std::size_t i = 0; const auto& [known, features, slots, unknown] : encodings) {
    ArchiveWriter column = archive.child(std::to_string(i++));
    column.put_levels("known", known);
    column.put_levels("features", features);
    column.put_array("slots", slots);
    if (unknown != missing_code) column.put("unknown", unknown);
  }
}

OneHotEncoder::Learned OneHotEncoder::Learned::load(const ArchiveReader& archive,
                                                    const Signature& signature) {
  Learned learned{{}, load_unknown(archive)};
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    const ArchiveReader column = archive.child(std::to_string(i));
    Encoding encoding{column.levels("known"), column.levels("features"), {}};
    encoding.slots = column.array<Code>("slots", encoding.known.size() + 1);
    if (column.has("unknown")) encoding.unknown = column.get<Code>("unknown");
    const auto is_feature = [&](Code slot) {
      return slot >= missing_code && std::cmp_less(slot, encoding.features.size());
    };
    column.require(std::ranges::all_of(encoding.slots, is_feature) && is_feature(encoding.unknown),
                   "each slot is a feature");
    learned.encodings.push_back(std::move(encoding));
  }
  return learned;
}

}  // namespace cauce
