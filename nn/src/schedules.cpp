#include <cauce/core/error.hpp>
#include <cauce/core/options.hpp>
#include <cauce/nn/schedules.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace cauce {
namespace {

/// Half a cosine from `start` to `end`, as `share` goes from 0 to 1.
double annealed(double start, double end, double share) {
  return end + (start - end) * (1 + std::cos(std::numbers::pi * std::clamp(share, 0.0, 1.0))) / 2;
}

double factor_of(const ConstantLR& /*schedule*/, const SchedulePoint& /*point*/) { return 1; }

double factor_of(const StepLR& schedule, const SchedulePoint& point) {
  const std::size_t cuts = point.epoch / std::max<std::size_t>(schedule.step_size, 1);
  return std::pow(schedule.gamma, cuts);
}

double factor_of(const CosineLR& schedule, const SchedulePoint& point) {
  const double warmup = schedule.warmup_steps;
  if (point.step < warmup) return (point.step + 1) / warmup;
  return annealed(1, schedule.min_factor, (point.step - warmup) / std::max(1.0, point.total_steps - warmup));
}

double factor_of(const OneCycleLR& schedule, const SchedulePoint& point) {
  const double first = 1 / schedule.div_factor;
  const double peak_step = std::max(0.0, schedule.pct_start * point.total_steps - 1);
  if (point.step < peak_step) return annealed(first, 1, point.step / peak_step);
  const double falling_steps = std::max(1.0, point.total_steps - 1.0 - peak_step);
  return annealed(1, first / schedule.final_div_factor, (point.step - peak_step) / falling_steps);
}

double factor_of(const ReduceLROnPlateau& schedule, const SchedulePoint& point) {
  double factor = 1;
  std::optional<double> best;
  std::size_t stalled = 0;
  std::size_t cooling = 0;
  for (const double score : point.scores) {
    const bool improves =
        std::isfinite(score) && (!best || score < *best - std::abs(*best) * schedule.threshold);
    if (improves) best = score;
    stalled = improves || cooling > 0 ? 0 : stalled + 1;
    if (cooling > 0) --cooling;
    if (stalled <= schedule.patience) continue;
    factor = std::max(factor * schedule.factor, schedule.min_factor);
    stalled = 0;
    cooling = schedule.cooldown;
  }
  return factor;
}

double factor_of(const LambdaLR& schedule, const SchedulePoint& point) {
  const double factor = schedule.factor(point);
  if (std::isfinite(factor) && factor >= 0) return factor;
  throw OptionError{"LambdaLR gave {} for step {}; expected a factor of at least 0", factor, point.step + 1};
}

void declare(Options& options, StepLR& schedule) {
  options.add("step_size", schedule.step_size, at_least(1), "");
  options.add("gamma", schedule.gamma, above(0), "");
}

void declare(Options& options, CosineLR& schedule) {
  options.add("warmup_steps", schedule.warmup_steps, "");
  options.add("min_factor", schedule.min_factor, at_least(0).up_to(1), "");
}

void declare(Options& options, OneCycleLR& schedule) {
  options.add("pct_start", schedule.pct_start, at_least(0).up_to(1), "");
  options.add("div_factor", schedule.div_factor, above(0), "");
  options.add("final_div_factor", schedule.final_div_factor, above(0), "");
}

void declare(Options& options, ReduceLROnPlateau& schedule) {
  options.add("factor", schedule.factor, above(0).below(1), "");
  options.add("patience", schedule.patience, "");
  options.add("threshold", schedule.threshold, at_least(0), "");
  options.add("cooldown", schedule.cooldown, "");
  options.add("min_factor", schedule.min_factor, at_least(0).up_to(1), "");
}

void declare(Options& /*options*/, const auto& /*schedule*/) {}

}  // namespace

double rate_factor(const Schedule& schedule, const SchedulePoint& point) {
  return std::visit([&](const auto& any) { return factor_of(any, point); }, schedule);
}

std::string describe(const Schedule& schedule, std::size_t total_steps) {
  constexpr std::array<std::string_view, std::variant_size_v<Schedule>> names{
      "ConstantLR", "StepLR", "CosineLR", "OneCycleLR", "ReduceLROnPlateau", "LambdaLR"};
  const std::string_view name = names.at(schedule.index());
  Schedule copy = schedule;
  Options options{name};
  std::visit([&](auto& any) { declare(options, any); }, copy);
  options.validate();

  std::string text{name};
  for (const Setting& setting : options.settings())
    text += fmt::format(" {}={}", setting.name, to_string(setting.value));
  if (!std::holds_alternative<CosineLR>(schedule) && !std::holds_alternative<OneCycleLR>(schedule))
    return text;
  if (total_steps == 0) throw OptionError{"{} needs the number of steps, which a stream does not tell", name};
  return fmt::format("{} over {} steps", text, total_steps);
}

}  // namespace cauce
