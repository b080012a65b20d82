/// Keyed randomness: a draw depends on its key alone, never on threads or on the order of work.
///
///     Random random = Random{seed}.split(epoch).split(position);
///     const bool flip = random.uniform() < 0.5;
#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace cauce {

/// What every `seed` option holds.
using Seed = std::uint64_t;

/// A small, copyable stream of random numbers (SplitMix64) that splits into independent streams by key.
/// Apart from `normal`, its draws are the same on every platform.
class Random {
 public:
  explicit constexpr Random(Seed seed) : state_{mix(seed + increment)} {}

  /// The stream for `key` under this one. This stream does not advance.
  constexpr Random split(std::uint64_t key) const { return Random{state_ ^ mix(key + 2 * increment)}; }

  /// 64 random bits.
  constexpr std::uint64_t bits() { return mix(state_ += increment); }
  /// Uniform in [0, 1).
  constexpr double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  /// Uniform between `low` and `high`.
  constexpr double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// A whole number in [0, bound), with a bias under bound / 2^64.
  constexpr std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits()) * bound) >> 64);
  }
  /// Normal, with mean 0 and variance 1.
  double normal();

  /// Puts `items` in a random order.
  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace cauce
