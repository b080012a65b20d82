#include <cauce/data/torch_generator.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace cauce {
namespace {

constexpr std::size_t word_count = TorchGenerator::word_count;
using Words = std::array<std::uint32_t, word_count>;

// From this size on, PyTorch permutes by another method, with 64-bit draws.
constexpr std::size_t large_permutation = std::numeric_limits<std::uint32_t>::max() / 20;

void twist(Words& words) {
  constexpr std::size_t far = 397;
  const auto step = [&](std::size_t i, std::size_t next, std::size_t other) {
    const std::uint32_t joined = (words[i] & 0x80000000) | (words[next] & 0x7fffffff);
    words[i] = words[other] ^ (joined >> 1) ^ (-(joined & 1) & 0x9908b0df);
  };
  for (std::size_t i = 0; i < word_count - far; ++i) step(i, i + 1, i + far);
  for (std::size_t i = word_count - far; i < word_count - 1; ++i) step(i, i + 1, i + far - word_count);
  step(word_count - 1, 0, far - 1);
}

std::uint32_t temper(std::uint32_t word) {
  word ^= word >> 11;
  word ^= (word << 7) & 0x9d2c5680;
  word ^= (word << 15) & 0xefc60000;
  return word ^ (word >> 18);
}

// Takes as many of the `wanted` next words as lie together, and at least one.
std::span<const std::uint32_t> take_words(TorchGenerator& generator, std::size_t wanted) {
  if (generator.used == word_count) {
    twist(generator.words);
    generator.used = 0;
  }
  const auto taken =
      std::span{generator.words}.subspan(generator.used, std::min(wanted, word_count - generator.used));
  generator.used += taken.size();
  return taken;
}

}  // namespace

TorchGenerator::TorchGenerator(Seed seed) {
  words[0] = static_cast<std::uint32_t>(seed);
  for (std::uint32_t i = 1; i < word_count; ++i)
    words[i] = 1812433253 * (words[i - 1] ^ (words[i - 1] >> 30)) + i;
}

std::uint32_t TorchGenerator::bits() { return temper(take_words(*this, 1)[0]); }

std::uint64_t TorchGenerator::wide_bits() {
  const std::uint64_t high = bits();
  return high << 32 | bits();
}

double TorchGenerator::uniform() { return static_cast<double>(wide_bits() & ((1ULL << 53) - 1)) * 0x1p-53; }

std::size_t TorchGenerator::below(std::size_t bound) {
  return (below_draws(bound) == 2 ? wide_bits() : bits()) % bound;
}

Rows TorchGenerator::permutation(std::size_t size) {
  Rows rows(size);
  std::iota(rows.begin(), rows.end(), 0);
  if (size >= large_permutation) {
    for (std::size_t i = 0; i < size; ++i) std::swap(rows[i], rows[wide_bits() % (i + 1)]);
    return rows;
  }
  // Drawing a block of partners ahead of their swaps lets the cache misses overlap.
  Words partners;
  for (std::size_t done = 0; done + 1 < size;) {
    const auto drawn = take_words(*this, size - 1 - done);
    std::ranges::transform(drawn, partners.begin(), temper);
    for (std::size_t i = 0; i < drawn.size(); ++i) {
      partners[i] = done + i + partners[i] % static_cast<std::uint32_t>(size - done - i);
      __builtin_prefetch(&rows[partners[i]]);
    }
    for (std::size_t i = 0; i < drawn.size(); ++i) std::swap(rows[done + i], rows[partners[i]]);
    done += drawn.size();
  }
  return rows;
}

std::size_t TorchGenerator::permutation_draws(std::size_t size) {
  return size >= large_permutation ? 2 * size : std::max<std::size_t>(size, 1) - 1;
}

void TorchGenerator::discard(std::size_t draws) {
  while (draws > 0) draws -= take_words(*this, draws).size();
}

}  // namespace cauce
