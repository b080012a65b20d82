#include "svm/support_vectors.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <cmath>
#include <numeric>

#include "kernels/split_features.hpp"
#include "kernels/stored.hpp"
#include "svm/kernel_values.hpp"
#include "svm/linear_rows.hpp"

namespace cauce {

struct SupportVectors::Prepared {
  KernelPoints points;          ///< None for the linear kernel, which needs only its space.
  Indices rows;                 ///< All of the points.
  std::vector<double> weights;  ///< `coef`, with the features in the order of the points.
};

namespace {

/// For each feature of a point, its position among the table's features.
Indices table_positions(const Table& table) {
  Indices dense;
  Indices coded;
  for (const auto& [name, column] : table.columns()) {
    Indices& group = column.feature_count() > most_dense_levels ? coded : dense;
    for (std::size_t level = 0; level < column.feature_count(); ++level)
      group.push_back(dense.size() + coded.size());
  }
  dense.insert(dense.end(), coded.begin(), coded.end());
  return dense;
}

SupportVectors prepared(SupportVectors support) {
  const Table vectors = support.kernel.kind == Kernel::linear ? support.vectors.slice(0, 0) : support.vectors;
  std::vector<double> weights;
  const Indices positions = support.coef.empty() ? Indices{} : table_positions(vectors);
  for (std::size_t first = 0; first < support.coef.size(); first += positions.size()) {
    for (const Index position : positions) weights.push_back(support.coef[first + position]);
  }
  support.prepared = std::make_shared<const SupportVectors::Prepared>(SupportVectors::Prepared{
      {KernelSpace{support.kernel, vectors}, vectors}, indices(0, vectors.rows()), std::move(weights)});
  return support;
}

/// Sets the intercepts and the linear kernel's weights, for features that are not centred.
void collect_planes(const TrainingSet& set, std::span<const Solution> solutions, SupportVectors& support) {
  const Indices positions = set.kernel.kind == Kernel::linear ? table_positions(set.features) : Indices{};
  const std::vector<double>& centre = set.points.space.centre;
  std::vector<double> intercepts;
  std::vector<double> coef(solutions.size() * positions.size());
  for (const Solution& solution : solutions) {
    double shift = 0;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      coef[intercepts.size() * positions.size() + positions[i]] = solution.weights[i];
      if (i < centre.size()) shift += centre[i] * solution.weights[i];
    }
    intercepts.push_back(solution.intercept - shift);
  }
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (!std::ranges::all_of(intercepts, is_finite) || !std::ranges::all_of(coef, is_finite)) {
    throw DataError{"the SVM's solution overflowed; scale the features and the target, or lower C"};
  }
  support.intercepts = std::move(intercepts);
  support.coef = std::move(coef);
}

std::size_t other_class_count(std::size_t class_count) { return std::max<std::size_t>(class_count - 1, 1); }

/// Which row of `dual_coef` holds the factors of the class `own` in a pair.
std::size_t coef_row(ClassPair pair, std::size_t own) {
  return own == pair.second ? pair.first : pair.second - 1;
}

/// The pair that a row of `dual_coef` serves for the class `own`.
std::size_t pair_position(std::size_t class_count, std::size_t own, std::size_t row) {
  const auto [first, second] = row < own ? ClassPair{row, own} : ClassPair{own, row + 1};
  return first * (2 * class_count - first - 1) / 2 + second - first - 1;
}

/// Works out the decision values of some rows of `queries`. Only its constructor allocates.
class Decider {
 public:
  Decider(const SupportVectors& support, const KernelPoints& queries, Indices rows)
      : support_{support},
        queries_{queries},
        rows_{std::move(rows)},
        packed_{queries, is_linear() ? Indices{} : rows_},
        values_{support.intercepts.size() * padded(rows_.size())},
        totals_(other_class_count(support.counts.size())) {}

  DecisionBlock block() const { return {rows_[0], rows_.size(), values_.data()}; }

  /// Call it after the queries have changed.
  void pack_again() {
    if (!is_linear()) packed_.pack(queries_, rows_);
  }

  void decide() {
    const std::size_t stride = padded(rows_.size());
    for (std::size_t pair = 0; pair < support_.intercepts.size(); ++pair) {
      std::fill_n(&values_[pair * stride], stride, support_.intercepts[pair]);
      if (!is_linear()) continue;
      multiply_points(queries_, rows_, support_.prepared->weights.data() + pair * queries_.feature_count(),
                      support_.intercepts[pair], &values_[pair * stride]);
    }
    if (!is_linear()) add_kernel_decisions();
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (std::isfinite(values_[i]) || i % stride >= rows_.size()) continue;
      throw DataError{"row index {} is too large for the SVM's kernel to be computed", rows_[i % stride]};
    }
  }

 private:
  bool is_linear() const { return support_.kernel.kind == Kernel::linear; }

  void add_kernel_decisions() {
    const std::size_t class_count = support_.counts.size();
    for (std::size_t own = 0, first = 0; own < class_count; first += support_.counts[own++]) {
      for (std::size_t row = 0; row < totals_.size(); ++row)
        totals_[row] = &values_[pair_position(class_count, own, row) * packed_.padded_size()];
      add_kernel_values(support_.prepared->points,
                        std::span{support_.prepared->rows}.subspan(first, support_.counts[own]), packed_,
                        {0, packed_.padded_size()},
                        {support_.dual_coef.data() + first, support_.vectors.rows(), totals_});
    }
  }

  const SupportVectors& support_;
  const KernelPoints& queries_;
  Indices rows_;
  PackedPoints packed_;
  Buffer<double> values_;
  std::vector<double*> totals_;
};

/// One row of zeros with these columns.
Table zero_row(const Schema& schema) {
  std::vector<NamedColumn> columns;
  for (const auto& [name, type, levels] : schema.fields())
    columns.push_back(
        {name, is_numeric(type) ? Column::of_numbers({0.0}) : Column::of_missing(type, 1, levels)});
  return Table{std::move(columns)};
}

}  // namespace

std::vector<ClassPair> class_pairs(std::size_t class_count) {
  if (class_count == 1) return {{0, 0}};
  std::vector<ClassPair> pairs;
  for (std::size_t first = 0; first < class_count; ++first) {
    for (std::size_t second = first + 1; second < class_count; ++second) pairs.push_back({first, second});
  }
  return pairs;
}

SupportVectors collect_support(const TrainingSet& set, std::span<const Code> labels, std::size_t class_count,
                               std::span<const Solution> solutions) {
  const auto class_of = [&](std::size_t row) -> std::size_t { return labels.empty() ? 0 : labels[row]; };
  std::vector<bool> is_support(set.size());
  for (const Solution& solution : solutions) {
    for (const Index row : solution.rows) is_support[row] = true;
  }
  std::vector<Rows> members(class_count);
  for (std::size_t row = 0; row < set.size(); ++row) {
    if (is_support[row]) members[class_of(row)].push_back(row);
  }
  Rows rows;
  Rows counts;
  for (const Rows& of_class : members) {
    rows.insert(rows.end(), of_class.begin(), of_class.end());
    counts.push_back(of_class.size());
  }

  Indices places(set.size());
  for (std::size_t place = 0; place < rows.size(); ++place) places[rows[place]] = place;
  std::vector<double> dual_coef(other_class_count(class_count) * rows.size());
  for (const Solution* solution = solutions.data(); const ClassPair pair : class_pairs(class_count)) {
    for (std::size_t i = 0; const Index row : solution->rows) {
      dual_coef[coef_row(pair, class_of(row)) * rows.size() + places[row]] = solution->factors[i++];
    }
    ++solution;
  }
  SupportVectors support{set.kernel,
                         set.features.take(rows),
                         gather(set.source_rows, rows),
                         std::move(counts),
                         std::move(dual_coef),
                         {},
                         {},
                         {}};
  collect_planes(set, solutions, support);
  return prepared(std::move(support));
}

void visit_decisions(const SupportVectors& support, const Table& table,
                     const std::function<void(const DecisionBlock&)>& visit) {
  const KernelPoints queries{support.prepared->points.space, table};
  parallel_blocks(table.rows(), 64, [&](std::size_t begin, std::size_t end) {
    throw_if_cancelled();
    Decider decider{support, queries, indices(begin, end)};
    decider.decide();
    visit(decider.block());
  });
}

DecisionBlock plan_decisions(const SupportVectors& support, RowPlan& plan) {
  const SplitRow row = SplitRow::of(plan);
  KernelPoints& query =
      plan.keep(KernelPoints{support.prepared->points.space, zero_row(plan.model().input_schema())});
  query.codes = {row.codes, nullptr};
  Decider& decider = plan.keep(Decider{support, query, {0}});
  plan.add([row, &query, &decider] {
    std::ranges::copy(row.numbers, query.numbers.begin());
    query.place(0);
    decider.pack_again();
    decider.decide();
  });
  return decider.block();
}

void count_votes(const DecisionBlock& block, std::size_t row, std::span<const ClassPair> pairs,
                 std::vector<int>& votes) {
  std::ranges::fill(votes, 0);
  for (std::size_t pair = 0; pair < pairs.size(); ++pair)
    ++votes[block.at(row, pair) > 0 ? pairs[pair].second : pairs[pair].first];
}

Table linear_statistics(const SupportVectors& support, const Names& names) {
  Names features = support.vectors.feature_names();
  const std::size_t count = features.size();
  features.emplace_back("(intercept)");
  std::vector<NamedColumn> columns{{"feature", Column::of_names(features)}};
  for (std::size_t pair = 0; pair < names.size(); ++pair) {
    std::vector<double> cells(support.coef.begin() + pair * count, support.coef.begin() + (pair + 1) * count);
    cells.push_back(support.intercepts[pair]);
    columns.push_back({names[pair], Column::of_numbers(std::move(cells))});
  }
  return Table{std::move(columns)};
}

void save_support(const SupportVectors& support, ArchiveWriter& archive) {
  archive.put("kernel", static_cast<int>(support.kernel.kind));
  archive.put("gamma", support.kernel.gamma);
  archive.put("coef0", support.kernel.coef0);
  archive.put("degree", support.kernel.degree);
  put_table(archive.child("vectors"), support.vectors);
  archive.put_array("source_rows", support.source_rows);
  archive.put_array("counts", support.counts);
  archive.put_array("dual_coef", support.dual_coef);
  archive.put_array("intercepts", support.intercepts);
  archive.put_array("coef", support.coef);
}

SupportVectors load_support(const ArchiveReader& archive, const Signature& signature) {
  SupportVectors support;
  support.kernel = {get_choice(archive, "kernel", Kernel::poly), archive.get<double>("gamma"),
                    archive.get<double>("coef0"), archive.get<int>("degree")};
  archive.require(support.kernel.gamma > 0 && support.kernel.degree >= 1 && support.kernel.degree <= 100,
                  "gamma is above 0 and the degree is from 1 to 100");
  support.source_rows = archive.array<std::size_t>("source_rows");
  const std::size_t rows = support.source_rows.size();
  support.vectors = get_table(archive.child("vectors"), rows);
  archive.require(Schema::of(support.vectors) == signature.inputs,
                  "the support vectors have the model's columns");
  for (const auto& [name, column] : support.vectors.columns()) {
    archive.require(column.missing_count() == 0 && !column.has_infinity(), "the support vectors are finite");
  }

  const std::size_t class_count = signature.output_count();
  support.counts = archive.array<std::size_t>("counts", class_count);
  archive.require(class_count > 0 && std::ranges::max(support.counts) <= rows &&
                      std::reduce(support.counts.begin(), support.counts.end()) == rows,
                  "the counts add up to the number of support vectors");
  support.dual_coef = archive.finite_array("dual_coef", other_class_count(class_count) * rows);
  support.intercepts =
      archive.finite_array("intercepts", std::max<std::size_t>(class_count * (class_count - 1) / 2, 1));
  const std::size_t weights = support.kernel.kind == Kernel::linear ? support.vectors.feature_count() : 0;
  support.coef = archive.finite_array("coef", support.intercepts.size() * weights);
  return prepared(std::move(support));
}

}  // namespace cauce
