#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "imported/imported.hpp"
#include "kernels/sigmoid.hpp"
#include "svm/support_vectors.hpp"

namespace cauce {
namespace {

/// Wu, Lin and Weng's iteration for the p that minimises p'Qp. LIBSVM stops it early, and so must this.
class IteratedCoupling {
 public:
  explicit IteratedCoupling(const SVC::Learned& machine)
      : sigmoids_{machine.sigmoids},
        classes_{machine.support.counts.size()},
        pairs_{class_pairs(classes_)},
        matrix_(classes_ * classes_),
        shares_(classes_),
        votes_(classes_) {}

  /// Writes a row's marked probabilities, `stride` apart.
  void write(const DecisionBlock& block, std::size_t row, double* out, std::size_t stride) {
    fill_matrix(block, row);
    solve();
    count_votes(block, row, pairs_, votes_);
    const std::size_t winner = std::ranges::max_element(votes_) - votes_.begin();
    for (std::size_t k = 0; k < classes_; ++k)
      out[k * stride] =
          std::bit_cast<double>((std::bit_cast<std::uint64_t>(shares_[k]) & ~1ULL) | (k == winner ? 1 : 0));
  }

 private:
  double& at(std::size_t i, std::size_t j) { return matrix_[i * classes_ + j]; }
  double slope(std::size_t k) { return std::inner_product(shares_.begin(), shares_.end(), &at(k, 0), 0.0); }

  double objective() {
    double sum = 0;
    for (std::size_t k = 0; k < classes_; ++k) sum += shares_[k] * slope(k);
    return sum;
  }

  void fill_matrix(const DecisionBlock& block, std::size_t row) {
    std::ranges::fill(matrix_, 0);
    for (std::size_t pair = 0; const auto [i, j] : pairs_) {
      const Sigmoid sigmoid{sigmoids_[2 * pair], sigmoids_[2 * pair + 1]};
      const double j_wins = std::clamp(sigmoid(block.at(row, pair++)), 1e-7, 1 - 1e-7);
      at(i, i) += j_wins * j_wins;
      at(j, j) += (1 - j_wins) * (1 - j_wins);
      at(i, j) = at(j, i) = -j_wins * (1 - j_wins);
    }
  }

  void solve() {
    std::ranges::fill(shares_, 1.0 / classes_);
    for (std::size_t sweep = 0; sweep < std::max<std::size_t>(100, classes_); ++sweep) {
      const double level = objective();
      double worst = 0;
      for (std::size_t k = 0; k < classes_; ++k) worst = std::max(worst, std::abs(slope(k) - level));
      if (worst < 0.005 / classes_) return;
      for (std::size_t k = 0; k < classes_; ++k) {
        const double step = (objective() - slope(k)) / at(k, k);
        shares_[k] += step;
        for (double& share : shares_) share /= 1 + step;
      }
    }
  }

  std::span<const double> sigmoids_;
  std::size_t classes_;
  std::vector<ClassPair> pairs_;
  std::vector<double> matrix_;
  std::vector<double> shares_;
  std::vector<int> votes_;
};

/// Of a row's probabilities, `stride` apart, the marked one.
std::size_t marked_class(const double* shares, std::size_t classes, std::size_t stride) {
  std::size_t k = 0;
  while (k + 1 < classes && (std::bit_cast<std::uint64_t>(shares[k * stride]) & 1) == 0) ++k;
  return k;
}

double value_at(const ImportedCalibration& learned, std::size_t curve, double score) {
  const auto& [knots, values] = learned.curves[curve];
  return learned.is_isotonic ? interpolated(knots, values, score)
                             : Sigmoid{values[1] - values[0], values[0]}(score);
}

/// Adds one part's share of the mean to `out`. It overwrites `shares`, which are that part's probabilities.
void add_calibrated(const ImportedCalibration& learned, std::size_t part, std::span<double> shares,
                    double* out, std::size_t stride) {
  if (shares.size() == 2) {
    const auto log_of = [](double share) { return std::log(std::max(share, 1e-300)); };
    const double factor = learned.margin_per_log_odds;
    shares[1] =
        value_at(learned, part, factor > 0 ? factor * (log_of(shares[1]) - log_of(shares[0])) : shares[1]);
    shares[0] = 1 - shares[1];
  } else {
    for (std::size_t k = 0; k < shares.size(); ++k)
      shares[k] = value_at(learned, part * shares.size() + k, shares[k]);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share = total > 0 ? share / total : 1.0 / shares.size();
  }
  const bool is_last = part + 1 == learned.parts.size();
  for (std::size_t k = 0; k < shares.size(); ++k)
    out[k * stride] = ((part == 0 ? 0 : out[k * stride]) + shares[k]) / (is_last ? learned.parts.size() : 1);
}

std::string curve_key(std::size_t curve, std::size_t per_part) {
  return std::to_string(curve / per_part) + '.' + std::to_string(curve % per_part);
}

}  // namespace

Array<double> ImportedSVC::predict(const Table& table) const {
  Buffer<double> shares{machine.support.counts.size() * table.rows()};
  visit_decisions(machine.support, table, [&](const DecisionBlock& block) {
    IteratedCoupling coupling{machine};
    for (std::size_t row = 0; row < block.rows; ++row)
      coupling.write(block, row, &shares[block.first_row + row], table.rows());
  });
  return shares;
}

Rows ImportedSVC::choose(const Array<double>& outputs) const {
  const std::size_t classes = machine.support.counts.size();
  Rows chosen(outputs.size() / classes);
  for (std::size_t row = 0; row < chosen.size(); ++row)
    chosen[row] = marked_class(&outputs[row], classes, chosen.size());
  return chosen;
}

void ImportedSVC::plan_row(RowPlan& plan) const {
  const std::span<double> shares = plan.room(machine.support.counts.size());
  plan.add([shares, block = plan_decisions(machine.support, plan),
            coupling = IteratedCoupling{machine}]() mutable { coupling.write(block, 0, shares.data(), 1); });
  plan.give(shares);
  plan.choose_by(
      [](std::span<const double> outputs) { return marked_class(outputs.data(), outputs.size(), 1); });
}

ImportedSVC ImportedSVC::load(const ArchiveReader& archive, const Signature& signature) {
  ImportedSVC loaded{SVC::Learned::load(archive, signature)};
  archive.require(!loaded.machine.sigmoids.empty(), "each pair of classes has a sigmoid");
  return loaded;
}

Array<double> ImportedCalibration::predict(const Table& table) const {
  const std::size_t rows = table.rows();
  std::vector<double> shares(parts[0].model.classes().size());
  Buffer<double> means{shares.size() * rows};
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const Array<double> raw = parts[part].model.outputs(table);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t k = 0; k < shares.size(); ++k) shares[k] = raw[k * rows + row];
      add_calibrated(*this, part, shares, &means[row], rows);
    }
  }
  return means;
}

void ImportedCalibration::plan_row(RowPlan& plan) const {
  const std::span<double> means = plan.room(plan.model().classes().size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    plan.add([=, this, raw = plan.run(parts[part].model, plan.inputs()), shares = plan.room(means.size())] {
      read_numbers(raw, shares);
      add_calibrated(*this, part, shares, means.data(), 1);
    });
  }
  plan.give(means);
}

void ImportedCalibration::save(ArchiveWriter& archive) const {
  archive.put_parts(parts);
  archive.put("is_isotonic", is_isotonic);
  archive.put("margin_per_log_odds", margin_per_log_odds);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    ArchiveWriter curve = archive.child(curve_key(i, curves.size() / parts.size()));
    curve.put_array("knots", curves[i].knots);
    curve.put_array("values", curves[i].values);
  }
}

ImportedCalibration ImportedCalibration::load(const ArchiveReader& archive, const Signature& signature) {
  ImportedCalibration loaded{
      archive.parts(), archive.get<bool>("is_isotonic"), archive.get<double>("margin_per_log_odds"), {}};
  const auto has_its_classes = [&](const FittedPart& part) {
    return part.model.classes().names() == signature.classes.names();
  };
  archive.require(!loaded.parts.empty() && std::ranges::all_of(loaded.parts, has_its_classes),
                  "it holds classifiers with its classes");
  const std::size_t per_part = signature.classes.size() > 2 ? signature.classes.size() : 1;
  for (std::size_t i = 0; i < per_part * loaded.parts.size(); ++i) {
    const ArchiveReader curve = archive.child(curve_key(i, per_part));
    const Array<double> knots = curve.finite_array("knots");
    curve.require(knots.size() >= (loaded.is_isotonic ? 1 : 2) && std::ranges::is_sorted(knots),
                  "a curve has points, in order");
    loaded.curves.push_back({knots, curve.finite_array("values", knots.size())});
  }
  return loaded;
}

}  // namespace cauce
