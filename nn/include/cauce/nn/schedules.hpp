/// How the learning rate changes. A schedule gives a factor for the rates that the optimiser was made with.
///
///     TrainerOptions options{.epochs = 30, .schedule = CosineLR{.warmup_steps = 100}};
#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>

namespace cauce {

/// Where a run stands. A schedule keeps no state of its own, so a resumed run gets the same rates.
struct SchedulePoint {
  std::size_t step = 0;                 ///< The optimiser steps taken.
  std::size_t total_steps = 0;          ///< Those planned; 0 for a stream.
  std::size_t epoch = 0;                ///< The epochs finished.
  std::span<const double> scores = {};  ///< The monitored figure of each, negated if more is better.
};

/// Leaves the rates to the optimiser.
struct ConstantLR {};

/// Multiplies the rate by `gamma` every `step_size` epochs.
struct StepLR {
  std::size_t step_size = 1;
  double gamma = 0.1;
};

/// Rises in a line for `warmup_steps`, then falls along half a cosine until the last step.
struct CosineLR {
  std::size_t warmup_steps = 0;
  double min_factor = 0;  ///< Where it ends, as a share of the peak.
};

/// Rises to the optimiser's rate and falls again, as PyTorch's does with `cycle_momentum=False`.
struct OneCycleLR {
  double pct_start = 0.3;         ///< The share of the steps in which it rises.
  double div_factor = 25;         ///< The peak over the first rate.
  double final_div_factor = 1e4;  ///< The first rate over the last.
};

/// Multiplies the rate by `factor` after more than `patience` epochs in which the monitored figure stalls.
struct ReduceLROnPlateau {
  double factor = 0.1;
  std::size_t patience = 10;
  double threshold = 1e-4;   ///< The least improvement that counts, as a share of the best figure.
  std::size_t cooldown = 0;  ///< Epochs after a cut that do not count as stalled.
  double min_factor = 0;     ///< The lowest rate, as a share of the first.
};

/// A factor of your own for each step.
struct LambdaLR {
  std::function<double(const SchedulePoint&)> factor;
};

/// Any schedule.
using Schedule = std::variant<ConstantLR, StepLR, CosineLR, OneCycleLR, ReduceLROnPlateau, LambdaLR>;

/// The schedule's factor for the next step.
double rate_factor(const Schedule& schedule, const SchedulePoint& point);

/// Its name and settings, with `total_steps` if it depends on them. Throws OptionError if one is out of
/// range.
std::string describe(const Schedule& schedule, std::size_t total_steps);

}  // namespace cauce
