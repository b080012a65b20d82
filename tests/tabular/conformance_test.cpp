#include <cauce/core/conformance.hpp>
#include <cauce/tabular/builtin_steps.hpp>

#include "support/helpers.hpp"

using namespace cauce;

TEST_CASE("every built-in step conforms") {
  for (const Step& step : builtin_steps().steps()) {
    if (step.name() == "Pipeline" || step.name() == "ColumnTransformer") continue;
    CHECK(check_conformance(step, builtin_steps()) == Names{});
  }
}
