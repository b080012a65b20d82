#include "training/ledger.hpp"

#include <cauce/core/error.hpp>

#include <cmath>
#include <numeric>

namespace cauce {
namespace {

const std::string training_loss = "loss";

bool is_maximized(const std::string& figure, const TrainerOptions& options, bool has_validation) {
  if (options.maximize) return *options.maximize;
  std::map<std::string, bool> known{{training_loss, false}};
  if (has_validation) known["validation_loss"] = false;
  for (const Metric& metric : options.metrics) known["validation_" + metric.name] = metric.maximize;
  if (known.contains(figure)) return known[figure];
  if (options.callbacks.on_epoch_end)
    throw OptionError{"to monitor a callback's figure, '{}', set maximize to say whether more is better",
                      figure};
  Names names;
  for (const auto& [name, maximize] : known) names.push_back(name);
  throw OptionError{"there is no figure '{}' to monitor{}", figure, suggestion(figure, names)};
}

}  // namespace

Ledger::Ledger(const TrainerOptions& options, bool has_validation)
    : options_{options}, monitor_{options.monitor} {
  if (!has_validation && !options.metrics.empty())
    throw OptionError{"metrics are computed on the validation rows, but fit was given no validation loader"};
  if (monitor_.empty() && has_validation) monitor_ = "validation_loss";
  if (monitor_.empty() && options.patience) monitor_ = training_loss;
  maximize_ = is_maximized(judged_figure(), options, has_validation);
}

const std::string& Ledger::judged_figure() const { return monitor_.empty() ? training_loss : monitor_; }

std::string Ledger::monitor() const {
  return monitor_.empty() ? "" : (maximize_ ? "the highest " : "the lowest ") + monitor_;
}

void Ledger::add(const Figures& figures) {
  const auto judged = figures.find(judged_figure());
  if (judged == figures.end())
    throw OptionError{"epoch {} has no figure '{}' to monitor", epochs() + 1, judged_figure()};
  if (figures.contains("epoch")) throw OptionError{"a figure cannot be named 'epoch'"};
  const double score = maximize_ ? -judged->second : judged->second;
  scores_.push_back(score);
  for (const auto& [name, figure] : figures) columns_.try_emplace(name);
  for (auto& [name, column] : columns_) {
    column.resize(epochs(), missing_number);
    if (figures.contains(name)) column.back() = figures.at(name);
  }

  const bool is_finite = std::isfinite(score);
  if (monitor_.empty() || (is_finite && (best_epoch_ == 0 || score < scores_[best_epoch_ - 1])))
    best_epoch_ = epochs();
  const bool improves = is_finite && score < score_to_beat_;
  if (improves) score_to_beat_ = score - options_.min_delta;
  stalled_ = improves ? 0 : stalled_ + 1;
}

History Ledger::history() const {
  if (best_epoch_ == 0) throw DataError{"{} was not finite in any of {} epochs", monitor_, epochs()};
  std::vector<std::int64_t> numbers(epochs());
  std::iota(numbers.begin(), numbers.end(), 1);
  std::vector<NamedColumn> columns{{"epoch", Column::of_integers(std::move(numbers))}};
  for (const auto& [name, column] : columns_) columns.push_back({name, Column::of_numbers(column)});
  return {Table{std::move(columns)}, best_epoch_, columns_.at(judged_figure())[best_epoch_ - 1]};
}

void Ledger::save(ArchiveWriter archive) const {
  Names names;
  for (const auto& [name, column] : columns_) {
    names.push_back(name);
    archive.put_array(name, Array{column});
  }
  archive.put("names", names);
  archive.put("epochs", epochs());
  archive.put("best_epoch", best_epoch_);
}

void Ledger::load(const ArchiveReader& archive) {
  const auto count = archive.get<std::size_t>("epochs");
  std::map<std::string, Array<double>> columns;
  for (const std::string& name : archive.get<Names>("names"))
    columns[name] = archive.array<double>(name, count);
  for (std::size_t epoch = 0; epoch < count; ++epoch) {
    Figures figures;
    for (const auto& [name, column] : columns) figures[name] = column[epoch];
    add(figures);
  }
}

}  // namespace cauce
