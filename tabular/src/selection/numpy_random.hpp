// The shuffle of NumPy's RandomState, which scikit-learn's splitters use.
#pragma once

#include <cauce/core/array.hpp>
#include <cauce/core/random.hpp>

#include <random>

namespace cauce {

class NumpyRandom {
 public:
  /// Throws OptionError for a seed of 2^32 or more, which NumPy refuses too.
  explicit NumpyRandom(Seed seed);

  void shuffle(std::span<std::size_t> items);
  /// 0 to count - 1, shuffled.
  Rows permutation(std::size_t count);

 private:
  std::mt19937 engine_;
};

}  // namespace cauce
