#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/encoders.hpp>

#include <cmath>
#include <numeric>

#include "known_levels.hpp"
#include "per_column.hpp"

namespace cauce {
namespace {

/// The number of a missing cell, and then of each level.
std::vector<double> numbers_for(const Dictionary& levels) {
  std::vector<double> numbers(levels.size() + 1, missing_number);
  std::iota(numbers.begin() + 1, numbers.end(), 0);
  return numbers;
}

}  // namespace

void OrdinalEncoder::declare(Options& options) {
  options.add("order", order, "The levels of every column, lowest first; none sorts them");
  declare_unknown(options, handle_unknown);
}

OrdinalEncoder::Learned OrdinalEncoder::learn(const Task& task) const {
  Dictionary given{order};
  const auto levels_of = [&](const NamedColumn& named) {
    Dictionary found = categorize(named.column).levels();
    if (order.empty()) return found;
    for (const std::string& level : found.levels()) {
      if (given.find(level) != missing_code) continue;
      throw DataError{"column '{}' has '{}', which OrdinalEncoder's order lacks{}", named.name, level,
                      suggestion(level, order)};
    }
    return given;
  };
  return {per_column(task.features(), levels_of), handle_unknown};
}

Table OrdinalEncoder::Learned::transform(const Table& table) const {
  return table.map([&](const Column&, std::size_t i) {
    const Column recoded = with_known_levels(table.columns()[i], levels[i], handle_unknown);
    return Column::of_numbers(looked_up<double>(recoded, numbers_for(levels[i]), -1));
  });
}

Table OrdinalEncoder::Learned::inverse_transform(const Table& table, const Signature& signature) const {
  return table.map([&](const Column& column, std::size_t i) {
    Buffer<Code> codes{column.size()};
    std::ranges::transform(column.numbers(), codes.begin(), [&](double number) {
      const double nearest = std::round(number);
      return nearest >= 0 && nearest < levels[i].size() ? static_cast<Code>(nearest) : missing_code;
    });
    return decoded(std::move(codes), levels[i], signature.inputs[i].type);
  });
}

void OrdinalEncoder::Learned::plan_row(RowPlan& plan) const {
  give_each(plan, plan.inputs(), [&](const CellRef& cell, std::size_t i) {
    return looked_up<double>(plan, with_known_levels(plan, cell, levels[i], handle_unknown),
                             numbers_for(levels[i]), -1);
  });
}

Table OrdinalEncoder::Learned::statistics(const Signature& signature) const {
  std::vector<double> numbers;
  Rows of_levels;
  for (const Dictionary& each : levels) {
    for (const double number : numbers_for(each)) {
      if (!std::isnan(number)) of_levels.push_back(numbers.size());
      numbers.push_back(number);
    }
  }
  return level_rows(signature.inputs, levels).with("number", Column::of_numbers(numbers)).take(of_levels);
}

void OrdinalEncoder::Learned::save(ArchiveWriter& archive) const {
  save_unknown(archive, handle_unknown);
  for (std::size_t i = 0; i < levels.size(); ++i) archive.put_levels(std::to_string(i), levels[i]);
}

OrdinalEncoder::Learned OrdinalEncoder::Learned::load(const ArchiveReader& archive,
                                                      const Signature& signature) {
  Learned learned{{}, load_unknown(archive)};
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    learned.levels.push_back(archive.levels(std::to_string(i)));
  return learned;
}

}  // namespace cauce
