#include "scoring.hpp"

#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/sha256.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cauce {
namespace {

void add_text(Sha256& sum, std::string_view text) { sum.add(fmt::format("{}:", text.size())).add(text); }

void add_cells(Sha256& sum, const Column& column) {
  if (column.type() == ColumnType::number) {
    sum.add(std::as_bytes(std::span{column.numbers()}));
  } else if (column.type() == ColumnType::integer || column.type() == ColumnType::timestamp) {
    sum.add(std::as_bytes(std::span{column.integers()}));
  } else {
    const Column sorted = categorize(column);
    for (const std::string& level : sorted.levels().levels()) add_text(sum, level);
    sum.add(std::as_bytes(std::span{sorted.codes()}));
  }
}

}  // namespace

Kind estimator_kind(const Step& estimator) {
  estimator.validate();
  const Kind kind = estimator.traits().kind;
  if (kind == Kind::transformer)
    throw OptionError{"{} is a transformer; only a classifier or regressor can be scored", estimator.name()};
  return kind;
}

void require_suited(std::span<const Scorer> metrics, Kind kind, const Task& task) {
  for (const Scorer& metric : metrics) {
    metric.require_suits(kind, task.roles());
    if (std::ranges::count(metrics, metric.name(), &Scorer::name) > 1)
      throw OptionError{"the metric '{}' is listed twice", metric.name()};
  }
  if (kind == Kind::regressor && !is_numeric(task.target().type())) {
    throw DataError{"the target '{}' has the type {}, but a regressor predicts numbers", task.roles().target,
                    to_string(task.target().type())};
  }
}

AnswerKey key_for(const Task& task, const Rows& rows, Kind kind) {
  const Dictionary labels = kind == Kind::classifier ? task.labels().classes.names() : Dictionary{};
  return {task.with_features({{}, task.rows()}).take(rows), kind, labels, task.roles().positive};
}

double mean_of(std::span<const double> scores) {
  return std::accumulate(scores.begin(), scores.end(), 0.0) / scores.size();
}

double deviation_of(std::span<const double> scores) {
  const double mean = mean_of(scores);
  double length = 0;
  for (const double score : scores) length = std::hypot(length, score - mean);
  return length / std::sqrt(scores.size());
}

Column column_of(const std::vector<std::optional<Value>>& values) {
  const auto is_number = [](const std::optional<Value>& value) {
    return !value || std::holds_alternative<double>(value->variant()) ||
           std::holds_alternative<std::int64_t>(value->variant());
  };
  if (std::ranges::all_of(values, is_number)) {
    std::vector<double> numbers(values.size());
    std::ranges::transform(values, numbers.begin(), [](const std::optional<Value>& value) {
      return value ? value->as<double>() : missing_number;
    });
    return Column::of_numbers(std::move(numbers));
  }
  std::vector<std::optional<std::string>> texts(values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row]) texts[row] = to_string(*values[row]);
  }
  return Column::of_texts(texts);
}

std::string data_hash(const Task& task) {
  Sha256 sum;
  for (const Table table = task.table(); const auto& [name, column] : table.columns()) {
    add_text(sum, name);
    add_text(sum, to_string(column.type()));
    add_cells(sum, column);
  }
  return sum.hex();
}

}  // namespace cauce
