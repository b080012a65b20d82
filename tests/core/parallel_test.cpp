#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <algorithm>

#include "support/helpers.hpp"

using namespace cauce;

TEST_CASE("nested loops visit each item once") {
  const ThreadLimit limit{5};
  std::vector<int> visits(40UL * 1001);
  parallel_for(40, [&](std::size_t outer) {
    parallel_blocks(1001, 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) ++visits[outer * 1001 + i];
    });
  });
  CHECK(std::ranges::count(visits, 1) == std::ssize(visits));
}

TEST_CASE("the earliest failure reaches the caller") {
  const ThreadLimit limit{5};
  CHECK_FAILS(DataError, "item 17!", parallel_for(500, [](std::size_t i) {
                if (i >= 17) throw DataError{"item {}!", i};
              }));
}

TEST_CASE("workers report to the caller's observer, which can cancel them") {
  struct Impatient : WarningLog {
    bool cancelled() override { return true; }
  } observer;
  const ThreadLimit limit{5};
  const ObserverScope scope{observer};
  parallel_for(100, [](std::size_t) { warn("look"); });
  CHECK(observer.warnings().size() == 100);
  CHECK_THROWS_AS(parallel_for(100, [](std::size_t i) { report_progress({"work", i, 100}); }), Cancelled);
}
