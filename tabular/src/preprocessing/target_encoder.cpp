#include <cauce/core/categories.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/tabular/encoders.hpp>

#include <numeric>

#include "column_statistics.hpp"
#include "known_levels.hpp"
#include "per_column.hpp"

namespace cauce {
namespace {

/// One output's target on some rows.
struct Sample {
  Sample(const Column& target, const Array<double>& all_weights, std::span<const std::size_t> sample_rows)
      : rows{sample_rows},
        values{gather(target.numbers(), rows)},
        weights{all_weights.empty() ? all_weights : gather(all_weights, rows)},
        moments{moments_of(Column::of_numbers(values), weights)} {}

  std::span<const std::size_t> rows;
  Array<double> values;
  Array<double> weights;
  Moments moments;
};

/// The value of a missing cell and then of each level.
std::vector<double> shrunk_means(const Column& coded, const Sample& sample, std::optional<double> smooth) {
  struct Sums {
    double weight = 0;
    double first = 0;
    double second = 0;
  };
  // In units of the overall deviation, from the overall mean, the sums neither overflow nor cancel.
  const double mean = sample.moments.mean;
  const double unit = sample.moments.deviation > 0 ? sample.moments.deviation : 1;
  const Array<Code>& codes = coded.codes();
  std::vector<Sums> levels(coded.levels().size() + 1);
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const double weight = sample.weights.empty() ? 1 : sample.weights[i];
    const double distance = (sample.values[i] - mean) / unit;
    Sums& sums = levels[codes[sample.rows[i]] + 1];
    sums = {sums.weight + weight, sums.first + weight * distance, sums.second + weight * distance * distance};
  }
  std::vector<double> values(levels.size(), mean);
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const auto [weight, first, second] = levels[level];
    if (weight == 0) continue;
    // Micci-Barreca's estimate: the more a level's own targets vary, the more the overall mean counts.
    const double own_variance = std::max(0.0, second / weight - first / weight * (first / weight));
    values[level] += unit * first / (weight + smooth.value_or(own_variance));
  }
  return values;
}

/// The target as numbers: itself, the second of two classes, or a 0/1 column for each class.
Table outputs_of(const Task& task) {
  if (task.roles().problem != Problem::classification) return {{"", task.target()}};
  const auto& [classes, codes] = task.labels();
  const Table flags = expand_one_hot({{"", Column::of_one_hot(codes, classes.names())}});
  return classes.size() > 2 ? flags : Table{flags.columns().back()};
}

std::string output_name(const std::string& column, const Names& labels, std::size_t output) {
  return labels.empty() ? column : column + '_' + labels[output];
}

Table categorized(const Task& task) {
  return task.features().map([](const Column& column, std::size_t) { return categorize(column); });
}

TargetEncoder::Learned learn_from(const Table& coded, const Table& outputs, const Task& task,
                                  const TargetEncoder& options) {
  Rows all(task.rows());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Sample> samples;
  std::vector<double> means;
  for (const auto& [name, target] : outputs.columns())
    means.push_back(samples.emplace_back(target, task.weights(), all).moments.mean);
  const auto encode = [&](const NamedColumn& named) {
    std::vector<double> values;
    for (const Sample& sample : samples)
      std::ranges::copy(shrunk_means(named.column, sample, options.smooth), std::back_inserter(values));
    return TargetEncoder::Encoding{named.column.levels(), std::move(values)};
  };
  Names labels;
  if (means.size() > 1) std::ranges::copy(task.labels().classes.names().levels(), std::back_inserter(labels));
  return {per_column(coded, encode), std::move(labels), std::move(means), options.handle_unknown};
}

}  // namespace

void TargetEncoder::declare(Options& options) {
  options.add("smooth", smooth, at_least(0), "How many rows the overall mean counts as; none estimates it");
  folds.declare(options);
  declare_unknown(options, handle_unknown);
}

TargetEncoder::Learned TargetEncoder::learn(const Task& task) const {
  return learn_from(categorized(task), outputs_of(task), task, *this);
}

std::pair<TargetEncoder::Learned, Table> TargetEncoder::learn_transform(const Task& task) const {
  const Table coded = categorized(task);
  const Table outputs = outputs_of(task);
  Learned learned = learn_from(coded, outputs, task, *this);
  const std::size_t width = learned.means.size();

  // A row that no fold tests, such as the earliest, keeps the overall mean.
  std::vector<std::vector<double>> cells;
  for (std::size_t i = 0; i < coded.columns().size() * width; ++i)
    cells.emplace_back(task.rows(), learned.means[i % width]);
  for (const Fold& fold : folds.split(task)) {
    for (std::size_t output = 0; output < width; ++output) {
      const Sample sample{outputs[output], task.weights(), fold.train};
      parallel_for(coded.columns().size(), coded.columns().size() * task.rows(), [&](std::size_t i) {
        const std::vector<double> values = shrunk_means(coded[i], sample, smooth);
        const Array<Code>& codes = coded[i].codes();
        for (const std::size_t row : fold.test) cells[i * width + output][row] = values[codes[row] + 1];
      });
    }
  }
  std::vector<NamedColumn> columns;
  columns.reserve(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    columns.push_back({output_name(coded.columns()[i / width].name, learned.labels, i % width),
                       Column::of_numbers(std::move(cells[i]))});
  }
  return {std::move(learned), Table{std::move(columns)}};
}

Table TargetEncoder::Learned::transform(const Table& table) const {
  std::vector<NamedColumn> columns(encodings.size() * means.size());
  parallel_for(encodings.size(), columns.size() * table.rows(), [&](std::size_t i) {
    const auto& [known, values] = encodings[i];
    const Column recoded = with_known_levels(table.columns()[i], known, handle_unknown);
    for (std::size_t output = 0; output < means.size(); ++output) {
      const Array<double> own = values.slice(output * (known.size() + 1), known.size() + 1);
      columns[i * means.size() + output] = {
          output_name(table.columns()[i].name, labels, output),
          Column::of_numbers(looked_up<double>(recoded, own, means[output]))};
    }
  });
  return {std::move(columns), table.rows()};
}

void TargetEncoder::Learned::plan_row(RowPlan& plan) const {
  for (std::size_t i = 0; const auto& [known, values] : encodings) {
    const CellRef recoded = with_known_levels(plan, plan.inputs()[i++], known, handle_unknown);
    for (std::size_t output = 0; output < means.size(); ++output)
      plan.give(looked_up(plan, recoded, values.slice(output * (known.size() + 1), known.size() + 1),
                          means[output]));
  }
}

Table TargetEncoder::Learned::statistics(const Signature& signature) const {
  std::vector<Dictionary> all_known;
  all_known.reserve(encodings.size());
  for (const Encoding& encoding : encodings) all_known.push_back(encoding.known);
  Table table = level_rows(signature.inputs, all_known);
  for (std::size_t output = 0; output < means.size(); ++output) {
    std::vector<double> shown;
    for (const auto& [known, values] : encodings) {
      std::ranges::copy(values.slice(output * (known.size() + 1), known.size() + 1),
                        std::back_inserter(shown));
    }
    table = table.with(output_name("value", labels, output), Column::of_numbers(std::move(shown)));
  }
  return table;
}

void TargetEncoder::Learned::save(ArchiveWriter& archive) const {
  save_unknown(archive, handle_unknown);
  archive.put("labels", labels);
  archive.put_array("means", means);
  for (std::size_t i = 0; const auto& [known, values] : encodings) {
    ArchiveWriter column = archive.child(std::to_string(i++));
    column.put_levels("known", known);
    column.put_array("values", values);
  }
}

TargetEncoder::Learned TargetEncoder::Learned::load(const ArchiveReader& archive,
                                                    const Signature& signature) {
  Learned learned{{}, archive.get<Names>("labels"), {}, load_unknown(archive)};
  learned.means = archive.finite_array("means", std::max<std::size_t>(learned.labels.size(), 1));
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    const ArchiveReader column = archive.child(std::to_string(i));
    const Dictionary known = column.levels("known");
    learned.encodings.push_back(
        {known, column.finite_array("values", learned.means.size() * (known.size() + 1))});
  }
  return learned;
}

}  // namespace cauce
