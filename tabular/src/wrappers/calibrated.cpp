#include <cauce/core/parallel.hpp>

#include <algorithm>

#include "wrapped.hpp"

namespace cauce {
namespace {

using Curve = CalibratedClassifier::Curve;

/// Forests and neighbours give probabilities of exactly 0 and 1, whose log-odds must stay finite.
double log_odds_of(double probability) {
  const double kept = std::clamp(probability, 1e-6, 1 - 1e-6);
  return std::log(kept / (1 - kept));
}

Curve sigmoid_curve(std::span<const ScoredRow> rows) {
  const auto [slope, intercept] = fit_sigmoid(rows);
  return {std::vector{0.0, 1.0}, std::vector{intercept, intercept + slope}};
}

/// Pools adjacent violators: neighbouring rows share one value until the values rise.
Curve isotonic_curve(std::span<ScoredRow> rows) {
  struct Pool {
    double low;
    double high;
    double weight;
    double positive;

    double share() const { return positive / weight; }
  };
  // With positives first, rows of equal score always end in one pool.
  std::ranges::sort(rows, {}, [](const ScoredRow& row) { return std::pair{row.score, !row.is_positive}; });
  std::vector<Pool> pools;
  for (const auto& [score, is_positive, weight] : rows) {
    Pool pool{score, score, weight, is_positive ? weight : 0};
    for (; !pools.empty() && (pools.back().share() >= pool.share() || pools.back().high == pool.low);
         pools.pop_back()) {
      pool = {pools.back().low, pool.high, pools.back().weight + pool.weight,
              pools.back().positive + pool.positive};
    }
    pools.push_back(pool);
  }
  std::vector<double> log_odds;
  std::vector<double> values;
  for (const Pool& pool : pools) {
    log_odds.insert(log_odds.end(), {pool.low, pool.high});
    values.insert(values.end(), 2, pool.share());
  }
  return {std::move(log_odds), std::move(values)};
}

double corrected(const Curve& curve, bool is_isotonic, double probability) {
  const auto& [knots, values] = curve;
  const double score = log_odds_of(probability);
  return is_isotonic ? interpolated(knots, values, score) : Sigmoid{values[1] - values[0], values[0]}(score);
}

/// Corrects one row, whose classes are `stride` apart. `raw` and `out` may be the same memory.
void correct_row(const CalibratedClassifier::Learned& learned, const double* raw, double* out,
                 std::size_t stride) {
  const std::vector<Curve>& curves = learned.curves;
  if (curves.size() == 1) {
    out[stride] = corrected(curves[0], learned.is_isotonic, raw[stride]);
    out[0] = 1 - out[stride];
    return;
  }
  double total = 0;
  for (std::size_t k = 0; k < curves.size(); ++k)
    total += out[k * stride] = corrected(curves[k], learned.is_isotonic, raw[k * stride]);
  for (std::size_t k = 0; k < curves.size(); ++k)
    out[k * stride] = total > 0 ? out[k * stride] / total : 1.0 / curves.size();
}

}  // namespace

Traits CalibratedClassifier::traits() const { return wrapper_traits(estimator, true); }

void CalibratedClassifier::declare(Options& options) {
  options.add("method", method, {"sigmoid", "isotonic"}, "How the probabilities are corrected");
  folds.declare(options);
  options.add_parts(estimator.parts);
}

Names CalibratedClassifier::inputs(const Table& features) const {
  return classifier_in(estimator, name).inputs(features);
}

CalibratedClassifier::Learned CalibratedClassifier::learn(const Task& task) const {
  const Part& part = classifier_in(estimator, name);
  std::vector<std::vector<ScoredRow>> scored = held_out_scores(part, task, folds);
  if (scored.size() == 2) scored.erase(scored.begin());
  std::vector<Curve> curves(scored.size());
  parallel_for(scored.size(), [&](std::size_t label) {
    for (ScoredRow& row : scored[label]) row.score = log_odds_of(row.score);
    curves[label] =
        method == Calibration::isotonic ? isotonic_curve(scored[label]) : sigmoid_curve(scored[label]);
  });
  return {
      {{part.name, part.step.fit(part.select(task))}}, method == Calibration::isotonic, std::move(curves)};
}

Array<double> CalibratedClassifier::Learned::predict(const Table& table) const {
  const Array<double> raw = parts.front().model.outputs(table);
  const std::size_t rows = table.rows();
  Buffer<double> outputs{raw.size()};
  parallel_blocks(rows, 8192, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) correct_row(*this, &raw[row], &outputs[row], rows);
  });
  return outputs;
}

void CalibratedClassifier::Learned::plan_row(RowPlan& plan) const {
  const CellRefs raw = plan.run(parts.front().model, plan.inputs());
  const std::span<double> outputs = plan.room(raw.size());
  plan.add([this, raw, outputs] {
    read_numbers(raw, outputs);
    correct_row(*this, outputs.data(), outputs.data(), 1);
  });
  plan.give(outputs);
}

void CalibratedClassifier::Learned::save(ArchiveWriter& archive) const {
  archive.put_parts(parts);
  archive.put("is_isotonic", is_isotonic);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    archive.put_array("log_odds." + std::to_string(i), curves[i].log_odds);
    archive.put_array("values." + std::to_string(i), curves[i].values);
  }
}

CalibratedClassifier::Learned CalibratedClassifier::Learned::load(const ArchiveReader& archive,
                                                                  const Signature& signature) {
  Learned learned{load_classifier(archive, signature), archive.get<bool>("is_isotonic"),
                  std::vector<Curve>(signature.classes.size() > 2 ? signature.classes.size() : 1)};
  for (std::size_t i = 0; auto& [log_odds, values] : learned.curves) {
    log_odds = archive.finite_array("log_odds." + std::to_string(i));
    values = archive.finite_array("values." + std::to_string(i++), log_odds.size());
    archive.require(log_odds.size() >= 2 && std::ranges::is_sorted(log_odds), "a curve has points, in order");
  }
  return learned;
}

}  // namespace cauce
