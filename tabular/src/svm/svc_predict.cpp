// From the decision values of the pairs of classes to probabilities and scores.
#include <cauce/core/error.hpp>
#include <cauce/tabular/svm.hpp>

#include "kernels/last_step.hpp"
#include "kernels/sigmoid.hpp"
#include "kernels/split_features.hpp"
#include "svm/support_vectors.hpp"

namespace cauce {
namespace {

// Gives a row on the margin 0.88, which is typical of calibrated machines.
constexpr Sigmoid uncalibrated{2, 0};

/// The probabilities of the classes that best agree with those of each pair: the second method of Wu, Lin and
/// Weng (2004). It minimises p'Qp where p sums to 1, so p is proportional to the solution of (Q + 11')p = 1.
/// A block's rows are solved side by side, which lets each loop run over vectors.
class Coupling {
 public:
  Coupling(std::size_t classes, std::size_t rows)
      : classes_{classes}, rows_{rows}, cells_(classes * (classes + 1) * rows), spare_(rows) {}

  /// Comes before the pairs of each block.
  void start() { std::ranges::fill(cells_, 1); }

  void set(ClassPair pair, std::size_t row, double second_wins) {
    const double second = std::clamp(second_wins, 1e-7, 1 - 1e-7);
    at(pair.first, pair.first)[row] += second * second;
    at(pair.second, pair.second)[row] += (1 - second) * (1 - second);
    at(pair.first, pair.second)[row] -= second * (1 - second);
  }

  /// Writes each class's probabilities, `stride` apart.
  void solve(double* out, std::size_t stride) {
    eliminate();
    const std::span<double> totals = spare_;
    std::ranges::fill(totals, 0);
    for (std::size_t i = classes_; i-- > 0;) {
      for (std::size_t j = i + 1; j < classes_; ++j) subtract(at(i, classes_), at(i, j), at(j, classes_));
      for (std::size_t row = 0; row < rows_; ++row) {
        at(i, classes_)[row] /= at(i, i)[row];
        totals[row] += out[i * stride + row] = std::max(at(i, classes_)[row], 0.0);
      }
    }
    for (std::size_t i = 0; i < classes_; ++i) {
      for (std::size_t row = 0; row < rows_; ++row) out[i * stride + row] /= totals[row];
    }
  }

 private:
  /// A cell of the upper triangle, or in the last column, of the right-hand side.
  double* at(std::size_t i, std::size_t j) { return &cells_[(i * (classes_ + 1) + j) * rows_]; }

  void subtract(double* from, const double* a, const double* b) const {
    for (std::size_t row = 0; row < rows_; ++row) from[row] -= a[row] * b[row];
  }

  /// The matrix is positive definite, so it needs no pivoting.
  void eliminate() {
    const std::span<double> ratios = spare_;
    for (std::size_t pivot = 0; pivot < classes_; ++pivot) {
      for (std::size_t i = pivot + 1; i < classes_; ++i) {
        std::transform(at(pivot, i), at(pivot, i) + rows_, at(pivot, pivot), ratios.begin(), std::divides{});
        for (std::size_t j = i; j <= classes_; ++j) subtract(at(i, j), ratios.data(), at(pivot, j));
      }
    }
  }

  std::size_t classes_;
  std::size_t rows_;
  std::vector<double> cells_;
  std::vector<double> spare_;
};

/// Where a block's results go: a column for each class.
struct ClassColumns {
  double* first;
  std::size_t stride;
  std::size_t classes;

  double& at(std::size_t row, std::size_t label) const { return first[label * stride + row]; }
};

/// Gives the highest probability to the class with the most votes, in the few rows where they disagree.
void follow_votes(const DecisionBlock& block, std::span<const ClassPair> pairs, std::vector<int>& votes,
                  const ClassColumns& out) {
  for (std::size_t row = 0; row < block.rows; ++row) {
    count_votes(block, row, pairs, votes);
    double& winner = out.at(row, std::ranges::max_element(votes) - votes.begin());
    for (std::size_t label = 0; label < out.classes; ++label) {
      if (out.at(row, label) > winner) std::swap(out.at(row, label), winner);
    }
  }
}

/// The memory that the probabilities of a block need.
struct Room {
  Room(std::size_t classes, std::size_t rows) : coupling{classes, classes > 2 ? rows : 0}, votes(classes) {}

  Coupling coupling;
  std::vector<int> votes;
};

void write_probabilities(const DecisionBlock& block, std::span<const ClassPair> pairs,
                         std::span<const double> sigmoids, Room& room, const ClassColumns& out) {
  const auto sigmoid_of = [&](std::size_t pair) {
    return sigmoids.empty() ? uncalibrated : Sigmoid{sigmoids[2 * pair], sigmoids[2 * pair + 1]};
  };
  if (out.classes == 2) {
    const Sigmoid second = sigmoid_of(0);
    const Sigmoid first{-second.slope, -second.intercept};
    for (std::size_t row = 0; row < block.rows; ++row) {
      out.at(row, 0) = first(block.at(row, 0));
      out.at(row, 1) = second(block.at(row, 0));
    }
    return;
  }
  auto& [coupling, votes] = room;
  coupling.start();
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    const Sigmoid sigmoid = sigmoid_of(pair);
    for (std::size_t row = 0; row < block.rows; ++row)
      coupling.set(pairs[pair], row, sigmoid(block.at(row, pair)));
  }
  coupling.solve(out.first, out.stride);
  if (sigmoids.empty()) follow_votes(block, pairs, votes, out);
}

void write_class_scores(const DecisionBlock& block, std::span<const ClassPair> pairs,
                        const ClassColumns& out) {
  std::vector<int> votes(out.classes);
  std::vector<double> margins(out.classes);
  for (std::size_t row = 0; row < block.rows; ++row) {
    count_votes(block, row, pairs, votes);
    std::ranges::fill(margins, 0);
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      margins[pairs[pair].first] -= block.at(row, pair);
      margins[pairs[pair].second] += block.at(row, pair);
    }
    for (std::size_t label = 0; label < out.classes; ++label) {
      out.at(row, label) = votes[label] + margins[label] / (3 * (std::abs(margins[label]) + 1));
    }
  }
}

/// `<a> vs <b>` for each pair, where a is the first class or, if `reversed`, the second.
Names pair_names(const Dictionary& labels, bool reversed) {
  Names names;
  for (auto [first, second] : class_pairs(labels.size())) {
    if (reversed) std::swap(first, second);
    names.push_back(labels[first] + " vs " + labels[second]);
  }
  return names;
}

}  // namespace

Array<double> SVC::Learned::predict(const Table& table) const {
  const std::size_t classes = support.counts.size();
  const std::vector<ClassPair> pairs = class_pairs(classes);
  Buffer<double> probabilities{classes * table.rows()};
  visit_decisions(support, table, [&](const DecisionBlock& block) {
    Room room{classes, block.rows};
    write_probabilities(block, pairs, sigmoids, room,
                        {&probabilities[block.first_row], table.rows(), classes});
  });
  return probabilities;
}

void SVC::Learned::plan_row(RowPlan& plan) const {
  const std::size_t classes = support.counts.size();
  const std::span<double> probabilities = plan.room(classes);
  plan.add([=, this, block = plan_decisions(support, plan), pairs = class_pairs(classes),
            room = Room{classes, 1}]() mutable {
    write_probabilities(block, pairs, sigmoids, room, {probabilities.data(), 1, classes});
  });
  plan.give(probabilities);
}

Table SVC::Learned::statistics(const Signature& signature) const {
  if (support.kernel.kind == Kernel::linear) {
    return linear_statistics(support, support.counts.size() == 2
                                          ? Names{"coefficient"}
                                          : pair_names(signature.classes.names(), true));
  }
  return {{"class", signature.classes.values()},
          {"support_vectors",
           Column::of_integers(std::vector<std::int64_t>(support.counts.begin(), support.counts.end()))}};
}

void SVC::Learned::save(ArchiveWriter& archive) const {
  save_support(support, archive);
  if (!sigmoids.empty()) archive.put_array("sigmoids", sigmoids);
}

SVC::Learned SVC::Learned::load(const ArchiveReader& archive, const Signature& signature) {
  archive.require(signature.classes.size() >= 2, "an SVC has two classes or more");
  Learned learned{load_support(archive, signature), {}};
  if (archive.has("sigmoids"))
    learned.sigmoids = archive.finite_array("sigmoids", 2 * learned.support.intercepts.size());
  return learned;
}

Table decision_function(const Model& model, const Table& table, DecisionShape shape) {
  const auto [last, input] = reach_last_step(model, table);
  const Dictionary& labels = last.classes().names();
  const SupportVectors& support = last.learned<SVC>().support;
  const std::vector<ClassPair> pairs = class_pairs(labels.size());
  const bool is_binary = labels.size() == 2;
  const bool by_class = !is_binary && shape == DecisionShape::ovr;
  const Names names = is_binary  ? Names{labels[1]}
                      : by_class ? Names{labels.levels().begin(), labels.levels().end()}
                                 : pair_names(labels, false);

  const std::size_t rows = table.rows();
  Buffer<double> written{names.size() * rows};
  visit_decisions(support, input, [&](const DecisionBlock& block) {
    const ClassColumns out{&written[block.first_row], rows, names.size()};
    if (by_class) return write_class_scores(block, pairs, out);
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      for (std::size_t row = 0; row < block.rows; ++row)
        out.at(row, pair) = (is_binary ? 1 : -1) * block.at(row, pair);
    }
  });
  return columns_of(std::move(written), names, rows);
}

}  // namespace cauce
