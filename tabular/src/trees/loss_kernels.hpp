// What boosting does to each row in each round.
#pragma once

#include "trees/histogram.hpp"

namespace cauce::trees {

/// Turns `count` rows' scores into probabilities. Each class's start `stride` after those of the one before.
/// Two classes have one score, for the second; more have one each.
void to_probabilities(const double* scores, std::size_t classes, std::size_t count, std::size_t stride,
                      double* probabilities);

enum class Loss { log_loss, squared_error, quantile };

/// Rows whose gradients are wanted.
struct LossRows {
  Loss loss;
  double parameter;    ///< For the log-loss, the class that `predicted` is for; else the quantile.
  bool takes_sigmoid;  ///< `predicted` holds log-odds.
  const double* predicted;
  const double* truth;
  const double* weights;  ///< Null if each row counts once.
};

/// Writes the weighted gradient and hessian, and a count of 1, for the rows from `begin` to `end`, and for up
/// to 7 more if their number is no multiple of 8.
void write_gradients(const LossRows& rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                     Sums* out);

/// The same, packed. Returns the lesser of two sums, in quanta: of the gradients' sizes, and of the hessians.
double write_gradients(const LossRows& rows, const Quanta& quanta, std::size_t begin, std::size_t end,
                       std::int64_t* out);

}  // namespace cauce::trees
