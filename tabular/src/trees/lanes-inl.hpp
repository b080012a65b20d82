// What both split searches do with vectors. Include it after <hwy/highway.h>, in a file that Highway compiles
// once for each instruction set.
#if defined(CAUCE_TREES_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAUCE_TREES_LANES_INL
#undef CAUCE_TREES_LANES_INL
#else
#define CAUCE_TREES_LANES_INL
#endif

#include <hwy/highway.h>

#include <limits>

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, 8>;
using Numbers = hn::Vec<Doubles>;
inline constexpr std::size_t lanes = hn::MaxLanes(Doubles{});

/// Loads or stores a vector, or only the `left` values that remain. The last rows then go through the same
/// code as the others, and a row alone gives the same bits.
HWY_INLINE Numbers load(const double* from, std::size_t left) {
  return left >= lanes ? hn::LoadU(Doubles{}, from) : hn::LoadN(Doubles{}, from, left);
}

HWY_INLINE void store(Numbers values, double* to, std::size_t left) {
  return left >= lanes ? hn::StoreU(values, Doubles{}, to) : hn::StoreN(values, Doubles{}, to, left);
}

/// Each lane plus all those before it.
template <class D>
HWY_INLINE hn::Vec<D> running_sums(D d, hn::Vec<D> v) {
  if constexpr (lanes > 1) v = hn::Add(v, hn::Slide1Up(d, v));
  if constexpr (lanes > 2) v = hn::Add(v, hn::SlideUpLanes(d, v, 2));
  if constexpr (lanes > 4) v = hn::Add(v, hn::SlideUpLanes(d, v, 4));
  return v;
}

template <class V>
HWY_INLINE V last_lane(V v) {
  return hn::BroadcastLane<lanes - 1>(v);
}

/// Writes the chosen lanes, and others after them, and returns their number. Some AMD cores take a hundred
/// cycles to compress straight to memory.
template <class D>
HWY_INLINE std::size_t store_chosen(hn::Vec<D> v, hn::Mask<D> chosen, D d, hn::TFromD<D>* to) {
  hn::StoreU(hn::Compress(v, chosen), d, to);
  return hn::CountTrue(d, chosen);
}

/// Of the scores that it is shown, a vector at a time, the first that is highest.
class Highest {
 public:
  HWY_INLINE Highest()
      : scores_{hn::Set(Doubles{}, -std::numeric_limits<double>::infinity())},
        positions_{hn::Zero(Doubles{})},
        next_{hn::Iota(Doubles{}, 0)} {}

  /// The positions of the scores that come next.
  HWY_INLINE Numbers next() const { return next_; }

  HWY_INLINE void offer(Numbers scores, hn::Mask<Doubles> allowed) {
    const auto higher = hn::And(allowed, hn::Gt(scores, scores_));
    scores_ = hn::IfThenElse(higher, scores, scores_);
    positions_ = hn::IfThenElse(higher, next_, positions_);
    next_ = hn::Add(next_, hn::Set(Doubles{}, lanes));
  }

  HWY_INLINE double score() const { return hn::ReduceMax(Doubles{}, scores_); }

  HWY_INLINE std::size_t position() const {
    const auto is_highest = hn::Eq(scores_, hn::MaxOfLanes(Doubles{}, scores_));
    return static_cast<std::size_t>(hn::ReduceMin(Doubles{}, hn::IfThenElse(is_highest, positions_, next_)));
  }

 private:
  Numbers scores_;
  Numbers positions_;
  Numbers next_;
};

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
