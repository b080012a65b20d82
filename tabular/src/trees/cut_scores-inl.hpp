// The impurity measures, for a vector of cuts at a time. Include it after <hwy/highway.h>, in a file that
// Highway compiles once for each instruction set.
#if defined(CAUCE_TREES_CUT_SCORES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAUCE_TREES_CUT_SCORES_INL
#undef CAUCE_TREES_CUT_SCORES_INL
#else
#define CAUCE_TREES_CUT_SCORES_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "trees/best_cut.hpp"
#include "trees/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {

struct ItemRange {
  std::size_t begin;
  std::size_t end;
};

/// Items to cut after.
struct ItemScan {
  double* sums;
  double* carries;  ///< A vector for each of the node's planes: what is left of the first item. It advances.
  std::size_t count;
  ItemRange allowed;
  bool alone;    ///< An item goes left without those before it.
  bool empties;  ///< The sums are left at 0.
};

/// What the sides of a vector of cuts add up to, plane by plane. A higher score is a lower impurity.
template <Impurity impurity>
struct Sides {
  Numbers left_weight, right_weight, left_terms, right_terms;

  HWY_INLINE Sides() { left_weight = right_weight = left_terms = right_terms = hn::Zero(Doubles{}); }

  static HWY_INLINE Numbers term(Numbers sum) {
    if constexpr (impurity != Impurity::entropy) return hn::Mul(sum, sum);
    const Numbers positive = hn::Max(sum, hn::Set(Doubles{}, std::numeric_limits<double>::min()));
    return hn::Mul(sum, hn::Log(Doubles{}, positive));
  }

  HWY_INLINE void add(std::size_t plane, Numbers left, Numbers right) {
    constexpr bool are_classes = impurity != Impurity::squared_error;
    if (are_classes || plane == 0) {
      left_weight = hn::Add(left_weight, left);
      right_weight = hn::Add(right_weight, right = hn::Max(right, hn::Zero(Doubles{})));
    }
    if (are_classes || plane == 1) {
      left_terms = hn::Add(left_terms, term(left));
      right_terms = hn::Add(right_terms, term(right));
    }
  }

  HWY_INLINE Numbers score(double node_weight) const {
    if constexpr (impurity == Impurity::entropy) {
      return hn::Add(hn::Sub(left_terms, term(left_weight)), hn::Sub(right_terms, term(right_weight)));
    }
    // A right side far lighter than the node is lost in rounding.
    const Numbers right = hn::Max(right_weight, hn::Set(Doubles{}, node_weight * 0x1p-56));
    return hn::Div(hn::Add(hn::Mul(left_terms, right), hn::Mul(right_terms, left_weight)),
                   hn::Mul(left_weight, right));
  }
};

/// `known_planes` is their number where the loop over them should unroll, and otherwise 0.
template <Impurity impurity, std::size_t known_planes>
HWY_INLINE Highest score_planes(const NodeRows& node, const ItemScan scan) {
  const Doubles d;
  const std::size_t plane_count = known_planes > 0 ? known_planes : node.planes.size();
  const std::uint32_t* const planes = node.planes.data();
  const double* const totals = node.totals.data();

  const double node_weight = node.weight;
  const Numbers begin = hn::Set(d, static_cast<double>(static_cast<int>(scan.allowed.begin)));
  const Numbers end = hn::Set(d, static_cast<double>(static_cast<int>(scan.allowed.end)));
  Highest highest;
  for (std::size_t item = 0; item < scan.count; item += lanes) {
    Sides<impurity> sides;
    for (std::size_t p = 0; p < plane_count; ++p) {
      double* const sums = scan.sums + planes[p] * CutRoom::plane_size + item;
      Numbers left = hn::Load(d, sums);
      if (scan.empties) hn::Store(hn::Zero(d), d, sums);
      if (!scan.alone) {
        const Numbers carry = hn::Load(d, scan.carries + p * lanes);
        left = running_sums(d, left);
        hn::Store(hn::Add(carry, last_lane(left)), d, scan.carries + p * lanes);
        left = hn::Add(left, carry);
      }
      sides.add(p, left, hn::Sub(hn::Set(d, totals[planes[p]]), left));
    }
    const auto is_allowed = hn::And(hn::Ge(highest.next(), begin), hn::Lt(highest.next(), end));
    highest.offer(sides.score(node_weight), hn::And(is_allowed, hn::Gt(sides.left_weight, hn::Zero(d))));
  }
  return highest;
}

template <Impurity impurity>
HWY_INLINE Highest score_cuts(const NodeRows& node, const ItemScan& scan) {
  if constexpr (impurity == Impurity::squared_error) return score_planes<impurity, 2>(node, scan);
  if (impurity == Impurity::gini && node.planes.size() == 2) return score_planes<impurity, 2>(node, scan);
  return score_planes<impurity, 0>(node, scan);
}

/// The score of one cut, which sends the keys up to `pivot` left. Its sums never leave the registers.
template <Impurity impurity>
HWY_INLINE double score_one_cut(const NodeRows& node, const Rank* keys, Rank pivot) {
  const Doubles d;
  const hn::RebindToSigned<Doubles> words;
  static_assert(sizeof(Sample) == 2 * sizeof(double) && offsetof(Sample, label) == 4);
  const auto* const halves = reinterpret_cast<const double*>(node.samples.data());
  const std::size_t rows = node.samples.size();
  Sides<impurity> sides;
  for (std::size_t p = 0; p < node.planes.size(); ++p) {
    const std::uint32_t plane = node.planes[p];
    Numbers left = hn::Zero(d);
    for (std::size_t i = 0; i < rows; i += lanes) {
      const std::size_t rest = 2 * (rows - i);
      const Numbers first = load(halves + 2 * i, rest);
      const Numbers second = rest > lanes ? load(halves + 2 * i + lanes, rest - lanes) : first;
      Numbers own = hn::ConcatOdd(d, second, first);
      if constexpr (impurity != Impurity::squared_error) {
        const auto labels = hn::ShiftRight<32>(hn::BitCast(words, hn::ConcatEven(d, second, first)));
        own = hn::IfThenElseZero(hn::RebindMask(d, hn::Eq(labels, hn::Set(words, plane))), own);
      } else if (plane == 1) {
        own = load(&node.deviations[i], rows - i);
      }
      const auto own_keys = hn::PromoteTo(words, hn::Load(hn::Rebind<Rank, Doubles>{}, keys + i));
      left =
          hn::Add(left, hn::IfThenZeroElse(hn::RebindMask(d, hn::Gt(own_keys, hn::Set(words, pivot))), own));
    }
    left = hn::SumOfLanes(d, left);
    sides.add(p, left, hn::Sub(hn::Set(d, node.totals[plane]), left));
  }
  return hn::GetLane(sides.score(node.weight));
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
