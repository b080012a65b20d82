#include "images/pixel_kernels.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "images/pixel_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace cauce::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using Floats = hn::Vec<Tag>;
using Bits = hn::Vec<hn::RebindToUnsigned<Tag>>;

constexpr Tag d;
constexpr hn::RebindToSigned<Tag> di;
constexpr hn::RebindToUnsigned<Tag> du;

// One vector's worth of a range: all its lanes, or at the range's end fewer.
struct Chunk {
  std::size_t at;
  std::size_t count;

  HWY_INLINE Floats load(const float* values) const {
    return count == hn::Lanes(d) ? hn::LoadU(d, values + at)
                                 : hn::LoadNOr(hn::Set(d, values[at]), d, values + at, count);
  }
  HWY_INLINE void store(Floats vector, float* values) const {
    count == hn::Lanes(d) ? hn::StoreU(vector, d, values + at) : hn::StoreN(vector, d, values + at, count);
  }
};

template <class Work>
HWY_INLINE void for_each_chunk(std::size_t size, Work work) {
  for (std::size_t at = 0; at < size; at += hn::Lanes(d)) work(Chunk{at, std::min(hn::Lanes(d), size - at)});
}

HWY_INLINE Floats all(float value) { return hn::Set(d, value); }
HWY_INLINE Floats clamped(Floats values) { return hn::Clamp(values, all(0), all(1)); }
HWY_INLINE Floats between(Floats from, Floats to, Floats share) {
  return hn::MulAdd(share, hn::Sub(to, from), from);
}

ValueSummary summarize_lanes(std::span<const float> values) {
  Floats lowest = all(std::numeric_limits<float>::infinity());
  Floats highest = hn::Neg(lowest);
  auto finite = hn::FirstN(d, hn::Lanes(d));
  double sum = 0;
  constexpr std::size_t block = 4096;  // Short enough to add up in float32.
  for (std::size_t begin = 0; begin < values.size(); begin += block) {
    Floats part = all(0);
    for_each_chunk(std::min(block, values.size() - begin), [&](Chunk chunk) HWY_ATTR {
      const Floats vector = chunk.load(values.data() + begin);
      lowest = hn::Min(lowest, vector);
      highest = hn::Max(highest, vector);
      finite = hn::And(finite, hn::IsFinite(vector));
      part = hn::Add(part, hn::IfThenElseZero(hn::FirstN(d, chunk.count), vector));
    });
    sum += hn::ReduceSum(d, part);
  }
  return {hn::ReduceMin(d, lowest), hn::ReduceMax(d, highest), sum, hn::AllTrue(d, finite)};
}

void rescale_lanes(std::span<float> values, Rescale rescale) {
  for_each_chunk(values.size(), [=](Chunk chunk) HWY_ATTR {
    chunk.store(clamped(hn::MulAdd(chunk.load(values.data()), all(rescale.gain), all(rescale.offset))),
                values.data());
  });
}

void saturate_lanes(std::span<float> planes, const GreyWeights& weights, float factor) {
  const std::size_t area = planes.size() / 3;
  for_each_chunk(area, [=](Chunk chunk) HWY_ATTR {
    Floats grey = all(0);
    for (int i = 0; i < 3; ++i) grey = hn::MulAdd(all(weights[i]), chunk.load(&planes[i * area]), grey);
    for (int i = 0; i < 3; ++i) {
      chunk.store(clamped(between(grey, chunk.load(&planes[i * area]), all(factor))), &planes[i * area]);
    }
  });
}

// Hue is counted in sixths of the wheel. Shifting it keeps a colour's largest and smallest channel values.
void hue_lanes(std::span<float> planes, float shift) {
  const std::size_t area = planes.size() / 3;
  for_each_chunk(area, [=](Chunk chunk) HWY_ATTR {
    const Floats red = chunk.load(planes.data());
    const Floats green = chunk.load(&planes[area]);
    const Floats blue = chunk.load(&planes[2 * area]);
    const Floats top = hn::Max(red, hn::Max(green, blue));
    const Floats chroma = hn::Sub(top, hn::Min(red, hn::Min(green, blue)));
    const auto by_top = [&](Floats if_red, Floats if_green, Floats if_blue) HWY_ATTR {
      return hn::IfThenElse(hn::Eq(top, red), if_red, hn::IfThenElse(hn::Eq(top, green), if_green, if_blue));
    };
    const Floats lean = by_top(hn::Sub(green, blue), hn::Sub(blue, red), hn::Sub(red, green));
    const Floats hue = hn::Add(by_top(all(0), all(2), all(4)), hn::Div(lean, hn::Max(chroma, all(1e-30F))));
    for (int i = 0; i < 3; ++i) {
      Floats k = hn::Add(hue, all(6 * shift + 5 - 2 * i));
      k = hn::NegMulAdd(hn::Floor(hn::Mul(k, all(1.0F / 6))), all(6), k);
      chunk.store(hn::NegMulAdd(chroma, clamped(hn::Min(k, hn::Sub(all(4), k))), top), &planes[i * area]);
    }
  });
}

// MurmurHash3's finaliser.
HWY_INLINE Bits scrambled(Bits bits) {
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(du, 0x85ebca6b));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<13>(bits)), hn::Set(du, 0xc2b2ae35));
  return hn::Xor(bits, hn::ShiftRight<16>(bits));
}

// In (0, 1).
HWY_INLINE Floats uniform_of(Bits bits) {
  return hn::MulAdd(hn::ConvertTo(d, hn::BitCast(di, hn::ShiftRight<9>(bits))), all(0x1p-23F), all(0x1p-24F));
}

// Box and Muller's method, on two hashes of the position.
void noise_lanes(std::span<float> values, float sigma, std::uint64_t key) {
  const Bits low = hn::Set(du, static_cast<std::uint32_t>(key));
  const Bits high = hn::Set(du, static_cast<std::uint32_t>(key >> 32));
  for_each_chunk(values.size(), [&](Chunk chunk) HWY_ATTR {
    const Bits position = scrambled(hn::Add(hn::Iota(du, static_cast<std::uint32_t>(chunk.at)), low));
    const Floats radius =
        hn::Sqrt(hn::Mul(all(-2), hn::Log(d, uniform_of(scrambled(hn::Xor(position, high))))));
    const Floats turn = uniform_of(scrambled(hn::Add(position, hn::Not(high))));
    const Floats noise = hn::Mul(radius, hn::Cos(d, hn::Mul(turn, all(2 * std::numbers::pi_v<float>))));
    chunk.store(hn::MulAdd(noise, all(sigma), chunk.load(values.data())), values.data());
  });
}

void blend_lanes(const float* first, const float* second, float share, std::span<float> out) {
  for_each_chunk(out.size(), [=](Chunk chunk) HWY_ATTR {
    chunk.store(between(chunk.load(second), chunk.load(first), all(share)), out.data());
  });
}

void warp_lanes(const float* bordered, RasterShape shape, const PlaneMap& map, float* out) {
  const int pitch = shape.width + 2 * warp_border;
  const std::size_t plane = static_cast<std::size_t>(pitch) * (shape.height + 2 * warp_border);
  for (int row = 0; row < shape.height; ++row, out += shape.width) {
    for_each_chunk(shape.width, [&](Chunk chunk) HWY_ATTR {
      // Counted from the first border pixel's centre. Farther out, both neighbours are border anyway.
      const auto place = [&](double start, double step, int size) HWY_ATTR {
        const Floats exact = hn::MulAdd(hn::Iota(d, 0), all(step), all(start - 0.5 + warp_border));
        return hn::Clamp(hn::IfThenZeroElse(hn::IsNaN(exact), exact), all(0), all(size + warp_border));
      };
      const Floats x = place(map.x(chunk.at + 0.5, row + 0.5), map.xx, shape.width);
      const Floats y = place(map.y(chunk.at + 0.5, row + 0.5), map.yx, shape.height);
      const auto column = hn::Min(hn::ConvertTo(di, x), hn::Set(di, shape.width + warp_border));
      const auto line = hn::Min(hn::ConvertTo(di, y), hn::Set(di, shape.height + warp_border));
      const auto corner = hn::Add(hn::Mul(line, hn::Set(di, pitch)), column);
      const auto along = [&](const float* source) HWY_ATTR {
        return between(hn::GatherIndex(d, source, corner), hn::GatherIndex(d, source + 1, corner),
                       hn::Sub(x, hn::ConvertTo(d, column)));
      };
      for (int channel = 0; channel < shape.channels; ++channel) {
        const float* source = bordered + channel * plane;
        chunk.store(between(along(source), along(source + pitch), hn::Sub(y, hn::ConvertTo(d, line))),
                    out + channel * shape.area());
      }
    });
  }
}

}  // namespace cauce::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::detail {

HWY_EXPORT(summarize_lanes);
HWY_EXPORT(rescale_lanes);
HWY_EXPORT(saturate_lanes);
HWY_EXPORT(hue_lanes);
HWY_EXPORT(noise_lanes);
HWY_EXPORT(blend_lanes);
HWY_EXPORT(warp_lanes);

ValueSummary summarize(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(summarize_lanes)(values);
}

void rescale_clamped(std::span<float> values, Rescale rescale) {
  HWY_DYNAMIC_DISPATCH(rescale_lanes)(values, rescale);
}

void scale_saturation(std::span<float> planes, const GreyWeights& weights, float factor) {
  HWY_DYNAMIC_DISPATCH(saturate_lanes)(planes, weights, factor);
}

void shift_hue(std::span<float> planes, float shift) { HWY_DYNAMIC_DISPATCH(hue_lanes)(planes, shift); }

void add_noise(std::span<float> values, float sigma, std::uint64_t key) {
  HWY_DYNAMIC_DISPATCH(noise_lanes)(values, sigma, key);
}

void blend(const float* first, const float* second, float share, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(blend_lanes)(first, second, share, out);
}

void warp(const float* bordered, RasterShape shape, const PlaneMap& to_source, float* out) {
  HWY_DYNAMIC_DISPATCH(warp_lanes)(bordered, shape, to_source, out);
}

}  // namespace cauce::detail
#endif
