#include <cauce/nn/schedules.hpp>

#include "support/helpers.hpp"

using namespace cauce;

TEST_CASE("the cosine warms up in a line and falls to its floor") {
  const CosineLR cosine{.warmup_steps = 4, .min_factor = 0.2};
  for (const auto& [step, factor] : {std::pair{0U, 0.25}, {3, 1}, {4, 1}, {9, 0.6}, {14, 0.2}})
    CHECK(rate_factor(cosine, {.step = step, .total_steps = 14}) == doctest::Approx(factor));
}

TEST_CASE("every schedule stays between 0 and 1, even in the shortest runs") {
  for (std::size_t total = 1; total < 12; ++total) {
    for (const Schedule& schedule :
         std::vector<Schedule>{OneCycleLR{}, OneCycleLR{.pct_start = 1}, CosineLR{5}, StepLR{}}) {
      for (std::size_t step = 0; step < total; ++step) {
        const double factor = rate_factor(schedule, {step, total, step});
        CHECK((factor > 0 && factor <= 1));
      }
    }
  }
}

TEST_CASE("a schedule's bad settings are refused by name") {
  CHECK_FAILS(OptionError, "step_size", describe(StepLR{.step_size = 0}, 10));
  CHECK_FAILS(OptionError, "a stream", describe(OneCycleLR{}, 0));
  CHECK_FAILS(OptionError, "LambdaLR gave -1",
              rate_factor(LambdaLR{[](const SchedulePoint&) { return -1; }}, {}));
}
