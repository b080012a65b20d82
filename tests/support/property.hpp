// Seeded property tests. RapidCheck's headers are slow to compile, so only files that use them include this.
#pragma once

#include <doctest/doctest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace cauce::testing {

/// Checks that `property`, which uses RC_ASSERT, holds for generated arguments. The seed is fixed.
template <class Property>
void check_property(Property property, int cases = 100) {
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = cases;
  rc::detail::TestListenerAdapter listener;
  const auto result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, params, listener);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), report.str());
}

}  // namespace cauce::testing
