/// The random numbers of PyTorch's CPU generator, for samplers that must give its indices.
///
///     TorchGenerator generator{7};
///     const Rows order = generator.permutation(900);  // torch.randperm(900, generator=manual_seed(7))
#pragma once

#include <cauce/core/array.hpp>
#include <cauce/core/random.hpp>

#include <array>

namespace cauce {

/// MT19937, drawn from as PyTorch does. It is a plain value whose whole state can be saved.
struct TorchGenerator {
  static constexpr std::size_t word_count = 624;

  /// As `manual_seed`, which reads only the seed's low 32 bits.
  explicit TorchGenerator(Seed seed = 0);

  /// 32 random bits.
  std::uint32_t bits();
  /// 64 random bits.
  std::uint64_t wide_bits();
  /// As `torch.rand` for float64.
  double uniform();
  /// As `torch.randint(bound)`.
  std::size_t below(std::size_t bound);
  /// As `torch.randperm(size)`.
  Rows permutation(std::size_t size);
  /// How many calls of `bits` each of those two takes.
  static std::size_t below_draws(std::size_t bound) { return bound >= 1U << 28 ? 2 : 1; }
  static std::size_t permutation_draws(std::size_t size);
  /// Skips `draws` calls of `bits`.
  void discard(std::size_t draws);

  bool operator==(const TorchGenerator&) const = default;

  std::array<std::uint32_t, word_count> words{};  ///< The twister's state.
  std::size_t used = word_count;                  ///< How many of the words have been drawn.
};

}  // namespace cauce
