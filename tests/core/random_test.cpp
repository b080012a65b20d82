#include <cauce/core/random.hpp>

#include <algorithm>
#include <set>

#include "support/helpers.hpp"
#include "support/property.hpp"

using namespace cauce;
using namespace cauce::testing;

TEST_CASE("a stream depends on its keys and their order, and on nothing else") {
  std::set<std::uint64_t> first_draws;
  for (Seed seed = 0; seed < 20; ++seed) {
    for (std::uint64_t a = 0; a < 20; ++a) {
      for (std::uint64_t b = 0; b < 20; ++b) first_draws.insert(Random{seed}.split(a).split(b).bits());
    }
  }
  CHECK(first_draws.size() == 8000);
  CHECK(Random{3}.split(4).bits() == Random{3}.split(4).bits());
}

TEST_CASE("draws have the moments of their distributions") {
  constexpr int draws = 200'000;
  double uniform_sum = 0;
  double normal_sum = 0;
  double normal_squares = 0;
  for (int key = 0; key < draws; ++key) {
    Random random = Random{5}.split(key);
    uniform_sum += random.uniform();
    const double normal = random.normal();
    normal_sum += normal;
    normal_squares += normal * normal;
  }
  CHECK(std::abs(uniform_sum / draws - 0.5) < 0.003);
  CHECK(std::abs(normal_sum / draws) < 0.01);
  CHECK(std::abs(normal_squares / draws - 1) < 0.015);
}

TEST_CASE("shuffling keeps the items") {
  check_property([](Seed seed, const std::vector<int>& items) {
    std::vector<int> shuffled = items;
    Random{seed}.shuffle(std::span{shuffled});
    RC_ASSERT(std::ranges::is_permutation(shuffled, items));
  });
}
