#include "dropout.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dropout.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Each draw is a hash of its position and the key, so it does not depend on the width of the vectors.
void draw_lanes(double p, std::uint64_t key, std::span<float> factors) {
  const hn::ScalableTag<float> d;
  const hn::RebindToUnsigned<decltype(d)> bits;
  const auto mix = [&](auto x, std::uint32_t part) HWY_ATTR {
    x = hn::Add(x, hn::Set(bits, part));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(bits, 0x85ebca6b));
    return hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(bits, 0xc2b2ae35));
  };
  const auto threshold = hn::Set(bits, static_cast<std::uint32_t>(p * 0x1p32));
  const auto kept = hn::Set(d, static_cast<float>(1 / (1 - p)));
  for (std::size_t i = 0; i < factors.size(); i += hn::Lanes(d)) {
    const auto draws = mix(mix(hn::Iota(bits, i), static_cast<std::uint32_t>(key)), key >> 32);
    hn::StoreN(hn::IfThenZeroElse(hn::RebindMask(d, hn::Lt(draws, threshold)), kept), d, &factors[i],
               factors.size() - i);
  }
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {

HWY_EXPORT(draw_lanes);

void draw_dropout(double p, Random& random, std::span<float> factors) {
  HWY_DYNAMIC_DISPATCH(draw_lanes)(p, random.bits(), factors);
}

}  // namespace cauce
#endif
