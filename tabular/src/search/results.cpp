#include "results.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "selection/scoring.hpp"

namespace cauce {
namespace search {
namespace {

std::span<const double> fold_scores(const Trial& trial, std::size_t position, std::size_t metric_count) {
  const std::size_t folds = trial.scores.size() / metric_count;
  return std::span{trial.scores}.subspan(position * folds, folds);
}

/// For each candidate, a number that is lower the better it did.
std::vector<double> badness_of(std::span<const Finished> finished, std::span<const Scorer> metrics) {
  std::vector<double> badness;
  for (const Finished& each : finished) {
    const double mean = mean_score(each.trial, 0, metrics.size());
    badness.push_back(std::isnan(mean) ? std::numeric_limits<double>::infinity() : metrics[0].lead(0, mean));
  }
  return badness;
}

Column ranks_of(const std::vector<double>& badness) {
  std::vector<double> sorted = badness;
  std::ranges::sort(sorted);
  std::vector<std::int64_t> ranks(badness.size());
  std::ranges::transform(badness, ranks.begin(), [&](double each) {
    return std::ranges::lower_bound(sorted, each) - sorted.begin() + 1;
  });
  return Column::of_integers(std::move(ranks));
}

std::vector<NamedColumn> choice_columns(std::span<const Finished> finished) {
  Names paths;
  std::vector<std::vector<std::optional<Value>>> values;
  for (std::size_t row = 0; row < finished.size(); ++row) {
    for (const Setting& setting : finished[row].candidate.settings) {
      const std::size_t column = std::ranges::find(paths, setting.name) - paths.begin();
      if (column == paths.size()) {
        paths.push_back(setting.name);
        values.emplace_back(finished.size());
      }
      values[column][row] = setting.value;
    }
  }
  std::vector<NamedColumn> columns(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) columns[i] = {"param_" + paths[i], column_of(values[i])};
  return columns;
}

Table table_of(std::span<const Finished> finished, std::span<const Scorer> metrics) {
  std::vector<NamedColumn> columns = choice_columns(finished);
  const auto add = [&](std::string name, const std::function<double(const Trial&)>& cell) {
    std::vector<double> cells(finished.size());
    std::ranges::transform(finished, cells.begin(), cell, &Finished::trial);
    columns.push_back({std::move(name), Column::of_numbers(std::move(cells))});
  };
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    add("mean_" + metrics[i].name(),
        [&](const Trial& trial) { return mean_score(trial, i, metrics.size()); });
    add("std_" + metrics[i].name(), [&](const Trial& trial) {
      return trial.error ? missing_number : deviation_of(fold_scores(trial, i, metrics.size()));
    });
  }
  columns.push_back({"rank", ranks_of(badness_of(finished, metrics))});
  add("seconds", [](const Trial& trial) { return trial.seconds; });
  std::vector<Failure> errors;
  for (const Finished& each : finished) errors.push_back(each.trial.error);
  columns.push_back({"error", Column::of_texts(errors)});
  for (std::size_t fold = 0; fold < finished.front().trial.scores.size() / metrics.size(); ++fold)
    add(fmt::format("fold_{}", fold + 1), [&](const Trial& trial) { return trial.scores[fold]; });
  return Table{std::move(columns)};
}

/// Each row's choices as one text, such as "forest max_depth=5".
Column choices_in_words(const Table& results) {
  constexpr std::string_view prefix = "param_";
  Names texts(results.rows());
  for (const auto& [name, column] : results.columns()) {
    if (!name.starts_with(prefix)) continue;
    std::string lead =
        name.substr(name.starts_with("param_model.") ? name.find('.') + 1 : prefix.size()) + '=';
    if (lead == "estimator=" || lead == "model=") lead.clear();
    for (std::size_t row = 0; row < texts.size(); ++row) {
      if (column.is_missing(row)) continue;
      const bool is_number = column.type() == ColumnType::number;
      texts[row] += (texts[row].empty() ? "" : " ") + lead +
                    (is_number ? fmt::format("{:g}", column.numbers()[row]) : column.text(row));
    }
  }
  return Column::of_names(texts);
}

}  // namespace

double mean_score(const Trial& trial, std::size_t position, std::size_t metric_count) {
  return trial.error ? missing_number : mean_of(fold_scores(trial, position, metric_count));
}

Rows ranking(std::span<const Finished> finished, std::span<const Scorer> metrics) {
  const std::vector<double> badness = badness_of(finished, metrics);
  Rows order(finished.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t position) { return badness[position]; });
  return order;
}

SearchResults results_of(std::span<const Finished> finished, std::span<const Scorer> metrics) {
  const std::size_t best = ranking(finished, metrics).front();
  const double score = mean_score(finished[best].trial, 0, metrics.size());
  const auto has_failed = [](const Finished& each) { return each.trial.error.has_value(); };
  const auto failed = std::ranges::find_if(finished, has_failed);
  if (std::isnan(score)) {
    throw DataError{"none of the {} candidates has a score: {}", finished.size(),
                    failed != finished.end() ? *failed->trial.error
                                             : fmt::format("{} is NaN in some fold", metrics[0].name())};
  }
  if (failed != finished.end()) {
    warn(fmt::format("{} of the {} candidates failed, the first because {}",
                     std::ranges::count_if(finished, has_failed), finished.size(), *failed->trial.error));
  }
  return {table_of(finished, metrics), metrics[0].name(), best, score, finished[best].candidate.settings};
}

}  // namespace search

Table SearchResults::leaders(std::size_t count) const {
  Rows order(table.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&ranks = table["rank"].integers()](std::size_t row) { return ranks[row]; });
  order.resize(std::min(count, order.size()));
  const Table best = table.take(order);
  std::vector<NamedColumn> shown{{"rank", best["rank"]}, {"candidate", search::choices_in_words(best)}};
  for (const NamedColumn& named : best.columns()) {
    const bool is_score = named.name.starts_with("mean_") || named.name.starts_with("std_");
    if (is_score || (named.name == "error" && named.column.missing_count() < best.rows()))
      shown.push_back(named);
  }
  return Table{std::move(shown)};
}

std::string format_as(const SearchResults& results) {
  const Table leaders = results.leaders();
  return fmt::format("The best {} of {} candidates, by {}:\n{}", leaders.rows(), results.table.rows(),
                     results.metric, leaders);
}

}  // namespace cauce
