// Element-wise loops over floats. Include it after <hwy/highway.h>, in a file that Highway compiles once for
// each instruction set.
#if defined(CAUCE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAUCE_LANES_INL
#undef CAUCE_LANES_INL
#else
#define CAUCE_LANES_INL
#endif

#include <hwy/highway.h>

/// Goes after the parameters of a lambda that handles vectors.
#undef CAUCE_INLINE_LANES
#define CAUCE_INLINE_LANES HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;

/// The value in every lane.
HWY_INLINE Floats all(double value) { return hn::Set(FloatTag{}, static_cast<float>(value)); }

/// One vector's place in some arrays. Unless it is Whole, only `count` of its lanes are in them.
template <bool Whole>
struct Place {
  std::size_t offset;
  std::size_t count;

  HWY_INLINE Floats load(const float* array) const {
    return Whole ? hn::LoadU(FloatTag{}, array + offset) : hn::LoadN(FloatTag{}, array + offset, count);
  }
  HWY_INLINE void store(Floats values, float* array) const {
    if constexpr (Whole) {
      hn::StoreU(values, FloatTag{}, array + offset);
    } else {
      hn::StoreN(values, FloatTag{}, array + offset, count);
    }
  }
};

/// Calls `work(place)` for each vector of [begin, end).
template <class Work>
HWY_INLINE void for_each_vector(std::size_t begin, std::size_t end, const Work& work) {
  const std::size_t width = hn::Lanes(FloatTag{});
  for (; begin + width <= end; begin += width) work(Place<true>{begin, width});
  if (begin < end) work(Place<false>{begin, end - begin});
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
