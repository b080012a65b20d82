// Solves a dual problem by parts. A working set is small enough for its square of kernel values to stay in
// the CPU's cache. Factors that look settled are set aside, and checked again before the end.
#include <cauce/core/observer.hpp>

#include "svm/factors.hpp"
#include "svm/kernel_matrix.hpp"

namespace cauce {
namespace {

constexpr std::size_t working_size = 256;
// With fewer features, computing a kernel value again is about as fast as fetching it from memory.
constexpr std::size_t least_cached_depth = 48;

/// Adds to `chosen` the `count` positions not yet in it with the highest score above `floor`.
template <class Score>
void choose_highest(std::size_t count, double floor, const Score& score, std::vector<char>& is_chosen,
                    Indices& chosen) {
  if (count == 0) return;
  std::vector<std::pair<double, Index>> best;
  best.reserve(2 * count);
  const auto trim = [&] {
    std::ranges::nth_element(best, best.begin() + count - 1, std::greater{},
                             &std::pair<double, Index>::first);
    best.resize(count);
    floor = best.back().first;
  };
  for (Index i = 0; i < is_chosen.size(); ++i) {
    if (!(score(i) > floor) || is_chosen[i] != 0) continue;
    best.emplace_back(score(i), i);
    if (best.size() == 2 * count) trim();
  }
  if (best.size() > count) trim();
  for (const auto& [value, i] : best) {
    is_chosen[i] = 1;
    chosen.push_back(i);
  }
}

/// Those that were kept, then the worst violators in each direction.
Indices working_set(const Factors& factors, Extremes extremes, Indices chosen) {
  if (factors.size() <= working_size) return indices(0, factors.size());
  std::vector<char> is_chosen(factors.size());
  for (const Index i : chosen) is_chosen[i] = 1;
  choose_highest((working_size - chosen.size()) / 2, extremes.cheapest_fall,
                 [&](Index i) { return factors.rise(i); }, is_chosen, chosen);
  choose_highest(
      working_size - chosen.size(), -extremes.best_rise, [&](Index i) { return -factors.fall(i); }, is_chosen,
      chosen);
  return chosen;
}

/// The newest free factors of a working set. Keeping them stops the next set from undoing this one's work.
Indices worth_keeping(const Factors& factors, const Indices& working) {
  Indices kept;
  std::ranges::copy_if(working, std::back_inserter(kept), [&](Index i) { return factors.is_free(i); });
  kept.erase(kept.begin(), kept.end() - std::min(kept.size(), working_size / 2));
  return kept;
}

/// Which factors moved, and minus how far: what their rows of the kernel are multiplied by in the residuals.
struct Moves {
  Indices positions;
  std::vector<double> amounts;
};

/// Copies the values of `part` back to their positions in `whole`.
Moves adopt(Factors& whole, const Factors& part, std::span<const Index> positions) {
  Moves moves;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (part.values[i] == whole.values[positions[i]]) continue;
    moves.positions.push_back(positions[i]);
    moves.amounts.push_back(whole.values[positions[i]] - part.values[i]);
    whole.set(positions[i], part.values[i]);
  }
  return moves;
}

class Decomposition {
 public:
  Decomposition(const KernelPoints& points, const SolverLimits& limits, std::size_t size)
      : points_{points},
        cache_bytes_{points.depth + 2 * points.code_depth() >= least_cached_depth ? limits.cache_bytes : 0},
        at_once_{limits.at_once},
        steps_left_{limits.max_steps.value_or(std::max<std::size_t>(10'000'000, 100 * size))},
        block_{padded(std::min(size, working_size)) * std::min(size, working_size)} {}

  /// Returns whether the gap fell below the tolerance.
  bool solve(Factors& factors, double tolerance) {
    std::optional<KernelMatrix> matrix;
    Indices working;
    for (Extremes extremes = extremes_of(factors); !(extremes.gap() < tolerance);
         extremes = extremes_of(factors)) {
      throw_if_cancelled();
      if (steps_left_ == 0) return false;
      if (is_worth_shrinking(factors, extremes)) {
        matrix.reset();
        working.clear();
        if (!solve_unsettled(factors, extremes, tolerance)) return false;
        continue;
      }
      if (!matrix) matrix.emplace(points_, factors.rows, cache_bytes_ / at_once_, working_size);
      working = working_set(factors, extremes, worth_keeping(factors, working));
      // Polishing a part is wasted while the rest is far from settled.
      const double goal =
          working.size() == factors.size() ? tolerance : std::max(tolerance, extremes.gap() / 5);
      if (!improve(factors, working, *matrix, goal)) return false;
    }
    return true;
  }

 private:
  /// A factor that is free, or is in some pair that violates optimality.
  static bool is_unsettled(const Factors& factors, Extremes extremes, std::size_t i) {
    return factors.rise(i) >= extremes.cheapest_fall || factors.fall(i) <= extremes.best_rise;
  }

  bool is_worth_shrinking(const Factors& factors, Extremes extremes) const {
    if (factors.size() <= working_size) return false;
    std::size_t unsettled = 0;
    for (std::size_t i = 0; i < factors.size(); ++i) unsettled += is_unsettled(factors, extremes, i) ? 1 : 0;
    const bool are_all_cached =
        static_cast<double>(unsettled * factors.size() * sizeof(double)) <= cache_bytes_;
    return unsettled >= 2 && 2 * unsettled <= factors.size() && !are_all_cached;
  }

  /// Solves for the unsettled factors alone, then brings the residuals of the others up to date.
  bool solve_unsettled(Factors& factors, Extremes extremes, double tolerance) {
    Indices unsettled;
    Indices settled;
    for (Index i = 0; i < factors.size(); ++i)
      (is_unsettled(factors, extremes, i) ? unsettled : settled).push_back(i);
    Factors part{factors, unsettled};
    const bool converged = solve(part, tolerance);
    const Moves moves = adopt(factors, part, unsettled);
    std::vector<double> residuals = picked(factors.residuals, settled);
    residuals.resize(padded(settled.size()));
    add_kernel_sums(points_, picked(factors.rows, moves.positions), moves.amounts.data(),
                    PackedPoints{points_, picked(factors.rows, settled)}, residuals.data());
    for (std::size_t i = 0; i < settled.size(); ++i) factors.residuals[settled[i]] = residuals[i];
    for (std::size_t i = 0; i < unsettled.size(); ++i) factors.residuals[unsettled[i]] = part.residuals[i];
    return converged && !moves.positions.empty();
  }

  /// Returns whether any factor moved. If none did, rounding allows no further progress.
  bool improve(Factors& factors, const Indices& working, KernelMatrix& matrix, double tolerance) {
    Factors part{factors, working};
    matrix.write_block(working, block_.data());
    steps_left_ -=
        improve_in_pairs(part, block_.data(), tolerance, std::min(steps_left_, 100 * working_size));
    const Moves moves = adopt(factors, part, working);
    matrix.add_rows(moves.positions, moves.amounts.data(), factors.residuals.data());
    return !moves.positions.empty();
  }

  const KernelPoints& points_;
  double cache_bytes_;
  std::size_t at_once_;
  std::size_t steps_left_;
  Buffer<double> block_;
};

/// A free factor's row lies on the margin, which fixes the intercept. With none, the middle of its range is
/// used.
double intercept_of(const Factors& factors) {
  double sum = 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    if (!factors.is_free(i)) continue;
    sum += factors.rise(i);
    ++count;
  }
  const Extremes extremes = extremes_of(factors);
  return count > 0 ? sum / count : (extremes.best_rise + extremes.cheapest_fall) / 2;
}

}  // namespace

Solution solve_by_decomposition(const KernelPoints& points, const DualProblem& problem,
                                const SolverLimits& limits) {
  Factors factors{problem};
  Solution solution;
  solution.converged = Decomposition{points, limits, factors.size()}.solve(factors, limits.tolerance);
  solution.set_factors(problem, factors.values);
  solution.intercept = intercept_of(factors);
  return solution;
}

}  // namespace cauce
