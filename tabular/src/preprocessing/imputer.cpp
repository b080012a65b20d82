#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/tabular/imputer.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "cell_maps.hpp"
#include "column_statistics.hpp"

namespace cauce {
namespace {

constexpr std::string_view indicator_prefix = "missingindicator_";

bool is_blank(const Column& column) { return column.missing_count() == column.size(); }

/// A row that holds the column's most frequent value.
std::size_t row_of_mode(const Column& column, std::span<const double> weights) {
  const Column coded = categorize(column);
  const std::vector<double> totals = level_totals(coded, weights);
  return std::ranges::find(coded.codes(), std::ranges::max_element(totals) - totals.begin()) -
         coded.codes().begin();
}

double number_to_fill(const SimpleImputer& options, const NamedColumn& named,
                      std::span<const double> weights) {
  const auto& [name, column] = named;
  if (options.strategy == Impute::constant || is_blank(column)) {
    try {
      return options.fill_value.is_none() ? 0 : options.fill_value.as<double>();
    } catch (const OptionError&) {
      throw OptionError{"column '{}' holds numbers, which '{}' cannot fill", name,
                        to_string(options.fill_value)};
    }
  }
  if (options.strategy == Impute::mean) return moments_of(column, weights).mean;
  if (options.strategy == Impute::median) return quantiles_of(column, weights, {0.5})[0];
  return column.slice(row_of_mode(column, weights), 1).numbers()[0];
}

std::string text_to_fill(const SimpleImputer& options, const Column& column,
                         std::span<const double> weights) {
  if (options.strategy != Impute::constant && !is_blank(column))
    return column.text(row_of_mode(column, weights));
  return options.fill_value.is_none() ? "missing" : to_string(options.fill_value);
}

Column filled_with(const Column& column, const std::string& text) {
  Dictionary levels = column.levels();
  if (levels.find(text) == missing_code) {
    Names more{levels.levels().begin(), levels.levels().end()};
    more.push_back(text);
    levels = Dictionary{std::move(more)};
  }
  Buffer<Code> codes{column.size()};
  std::ranges::replace_copy(column.codes(), codes.begin(), missing_code, levels.find(text));
  return Column::of_codes(std::move(codes), std::move(levels));
}

/// The column with its cells missing wherever `flags` is not 0.
Column emptied_at(const Column& column, const Array<double>& flags) {
  Rows rows(column.size());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = flags[row] != 0 ? rows.size() : row;
  return concat(column, Column::of_missing(column.type(), 1)).take(rows);
}

}  // namespace

void SimpleImputer::declare(Options& options) {
  options.add("strategy", strategy, {"mean", "median", "most_frequent", "constant"},
              "What fills a missing cell");
  options.add("fill_value", fill_value, "The constant; none is 0 among numbers and 'missing' among texts");
  options.add("add_indicator", add_indicator, "Add a 0/1 column for each column that had a missing cell");
}

SimpleImputer::Learned SimpleImputer::learn(const Task& task) const {
  const std::span<const NamedColumn> columns = task.features().columns();
  std::vector<double> numbers(columns.size());
  Names texts(columns.size());
  parallel_for(columns.size(), columns.size() * task.rows(), [&](std::size_t i) {
    if (is_numeric(columns[i].column.type())) numbers[i] = number_to_fill(*this, columns[i], task.weights());
    if (columns[i].column.type() == ColumnType::category)
      texts[i] = text_to_fill(*this, columns[i].column, task.weights());
  });

  Names indicated;
  Names blank;
  for (const auto& [column_name, column] : columns) {
    if (add_indicator && column.missing_count() > 0) indicated.push_back(column_name);
    if (strategy != Impute::constant && is_blank(column)) blank.push_back(column_name);
  }
  if (!blank.empty())
    warn(fmt::format("every cell of {} is missing, so a constant fills them", quoted_list(blank)));
  return {std::move(numbers), std::move(texts), std::move(indicated)};
}

Table SimpleImputer::Learned::transform(const Table& table) const {
  const Table filled = table.map([this](const Column& column, std::size_t i) {
    if (column.type() == ColumnType::category) return filled_with(column, texts[i]);
    if (column.type() == ColumnType::one_hot ||
        (column.type() == ColumnType::number && column.missing_count() == 0)) {
      return column;
    }
    return with_missing_filled(column, numbers[i]);
  });
  const Table flags =
      table.select(indicated).map([](const Column& column, std::size_t) { return missing_flags(column); });
  std::vector<NamedColumn> columns{filled.columns().begin(), filled.columns().end()};
  for (const auto& [flagged, column] : flags.columns())
    columns.push_back({std::string{indicator_prefix} + flagged, column});
  return {std::move(columns), table.rows()};
}

Table SimpleImputer::Learned::inverse_transform(const Table& table, const Signature& signature) const {
  const Names names = signature.inputs.names();
  return table.select(names).map([&](const Column& column, std::size_t i) {
    const Column* flags = table.find(std::string{indicator_prefix} + names[i]);
    return flags == nullptr ? column : emptied_at(column, flags->numbers());
  });
}

void SimpleImputer::Learned::plan_row(RowPlan& plan) const {
  give_each(plan, plan.inputs(), [&](const CellRef& cell, std::size_t i) {
    if (cell.field->type == ColumnType::one_hot) return cell;
    if (cell.number != nullptr)
      return plan.derive(cell, [x = cell.number, fill = numbers[i]] { return std::isnan(*x) ? fill : *x; });
    const Dictionary& levels = plan.model().output_schema()[i].levels;
    const CellRef known = plan.recoded(cell, levels);
    CellRef filled = plan.derive(cell, [code = known.code, fill = levels.find(texts[i])] {
      return *code == missing_code ? fill : *code;
    });
    filled.text = known.text;
    return filled;
  });
  for (const std::string& column : indicated) {
    const CellRef& cell = plan.input(column);
    plan.give(plan.derive(cell, [cell] { return cell.is_missing() ? 1.0 : 0.0; }));
  }
}

Table SimpleImputer::Learned::statistics(const Signature& signature) const {
  std::vector<double> shown_numbers;
  std::vector<std::optional<std::string>> shown_texts;
  for (std::size_t i = 0; const Field& field : signature.inputs.fields()) {
    shown_numbers.push_back(is_numeric(field.type) ? numbers[i] : missing_number);
    shown_texts.push_back(field.type == ColumnType::category ? std::optional{texts[i]} : std::nullopt);
    ++i;
  }
  std::vector<NamedColumn> columns{{"feature", Column::of_names(signature.inputs.names())},
                                   {"fill", Column::of_numbers(std::move(shown_numbers))},
                                   {"fill_text", Column::of_texts(shown_texts)}};
  std::erase_if(columns, [](const NamedColumn& named) { return is_blank(named.column); });
  return Table{std::move(columns)};
}

void SimpleImputer::Learned::save(ArchiveWriter& archive) const {
  archive.put_array("numbers", numbers);
  archive.put("texts", texts);
  archive.put("indicated", indicated);
}

SimpleImputer::Learned SimpleImputer::Learned::load(const ArchiveReader& archive,
                                                    const Signature& signature) {
  Learned learned{archive.finite_array("numbers", signature.inputs.size()), archive.get<Names>("texts"),
                  archive.get<Names>("indicated")};
  archive.require(learned.texts.size() == signature.inputs.size(), "there is a text for each column");
  return learned;
}

}  // namespace cauce
