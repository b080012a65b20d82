// The work that a linear model does for each row, apart from its dot products.
#pragma once

#include <cauce/core/dictionary.hpp>

#include <span>

namespace cauce {

/// A block's scores: for each class or output, where its rows start.
using Scores = std::span<double* const>;

/// out = (values - center) * factor. The two may be the same memory.
void standardize(std::span<const double> values, double center, double factor, double* out);

/// Turns each row's scores into probabilities. A row alone gives the bits that it gives in a batch.
void softmax(Scores scores, std::size_t rows);

/// Returns the weighted sum of the log-losses, and leaves its derivative by each score. `weights` may be
/// null.
double log_loss_slopes(Scores scores, std::size_t rows, const Code* labels, const double* weights);

/// The same for half the squared error.
double squared_loss_slopes(double* scores, std::size_t rows, const double* targets, const double* weights);

}  // namespace cauce
