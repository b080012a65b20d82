// What cross-validation and search both do around their fits.
#pragma once

#include <cauce/core/step.hpp>

#include <chrono>

#include "metrics/answer_key.hpp"

namespace cauce {

/// Validates the estimator, and returns its kind. Throws OptionError if it is a transformer.
Kind estimator_kind(const Step& estimator);

/// Throws OptionError unless the metrics have distinct names, and suit the kind and the task.
void require_suited(std::span<const Scorer> metrics, Kind kind, const Task& task);

/// The truth of some of the task's rows, among all of the task's classes.
AnswerKey key_for(const Task& task, const Rows& rows, Kind kind);

double mean_of(std::span<const double> scores);
double deviation_of(std::span<const double> scores);

/// A column of numbers if all the values are numbers, and otherwise of their spellings.
Column column_of(const std::vector<std::optional<Value>>& values);

/// The SHA-256 of the task's column names, types and cells.
std::string data_hash(const Task& task);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>{Clock::now() - start_}.count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace cauce
