#include "trees/best_cut.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <numeric>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/best_cut.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trees/cut_scores-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::trees::HWY_NAMESPACE {
namespace {

using Keys = hn::CappedTag<Rank, 16>;
constexpr Keys keys_tag;
constexpr std::size_t key_lanes = hn::MaxLanes(keys_tag);
constexpr std::uint32_t missing_item = CutRoom::items_per_scan;
constexpr std::size_t plane_size = CutRoom::plane_size;

// Up to here, comparing all pairs of keys is cheaper than sorting them.
constexpr std::size_t most_rows_to_count = 128;

/// Pads the keys with missing ones, so that no loop needs a tail.
void pad(Rank* keys, std::size_t count) {
  hn::StoreU(hn::Set(keys_tag, missing_rank), keys_tag, keys + count);
}

/// One search of one node's keys. Rows are added up in items of ascending key, which are then scanned.
template <Impurity impurity>
class Search {
 public:
  Search(const NodeRows& node, const KeySearch& search, CutRoom& room, double to_beat)
      : node_{node},
        room_{room},
        keys_{search.keys},
        cuts_{search.cuts},
        min_rows_{search.min_rows},
        rows_{node.samples.size()},
        to_beat_{to_beat} {}

  Cut run(double drawn_share) {
    find_range();
    if (missing_ == rows_ || (span_ == 0 && missing_ == 0)) return {};
    if (cuts_ == Cuts::drawn && span_ > 0) {
      search_at(lowest_ + static_cast<Rank>(drawn_share * span_));
    } else if (span_ < std::min<std::size_t>(missing_item, rows_)) {
      search_items(items_by_shift(0));
    } else if (rows_ <= most_rows_to_count) {
      search_items(items_by_counting());
    } else if (span_ < missing_item || cuts_ == Cuts::coarse) {
      search_items(items_by_shift(std::max<int>(std::bit_width(span_), 8) - 8));
    } else if (std::bit_width(span_ + 1) + std::bit_width(rows_) <= 32) {
      search_sorted(room_.items.data());
    } else {
      search_sorted(room_.wide_keys.data());
    }
    if (missing_ > 0) {
      for (const std::uint32_t plane : node_.planes) room_.sums[plane * plane_size + missing_item] = 0;
    }
    return best_;
  }

 private:
  void find_range() {
    pad(keys_, rows_);
    const auto one = hn::Set(keys_tag, 1);
    auto lowest = hn::Set(keys_tag, missing_rank);
    auto past_highest = hn::Zero(keys_tag);  // One past a missing key wraps to 0.
    std::size_t present = 0;
    for (std::size_t i = 0; i < rows_; i += key_lanes) {
      const auto keys = hn::Load(keys_tag, keys_ + i);
      lowest = hn::Min(lowest, keys);
      past_highest = hn::Max(past_highest, hn::Add(keys, one));
      present += hn::CountTrue(keys_tag, hn::Ne(keys, hn::Set(keys_tag, missing_rank)));
    }
    lowest_ = hn::ReduceMin(keys_tag, lowest);
    span_ = hn::ReduceMax(keys_tag, past_highest) - 1 - lowest_;
    missing_ = rows_ - present;
  }

  /// Gives each row the item of its key's leading bits. Returns the number of items.
  std::size_t items_by_shift(int shift) {
    const Rank* const keys = keys_;
    std::uint32_t* const items = room_.items.data();
    const auto lowest = hn::Set(keys_tag, lowest_);
    for (std::size_t i = 0, rows = rows_; i < rows; i += key_lanes) {
      // Keys are below 2^31, so a missing one is still past the last item after the shift.
      const auto item = hn::ShiftRightSame(hn::Sub(hn::Load(keys_tag, keys + i), lowest), shift);
      hn::Store(hn::Min(item, hn::Set(keys_tag, missing_item)), keys_tag, items + i);
    }
    return (span_ >> shift) + 1;
  }

  /// Gives each row the item of its side of `pivot`. Returns the number of items.
  std::size_t items_by_side(Rank pivot) {
    for (std::size_t i = 0; i < rows_; i += key_lanes) {
      const auto keys = hn::Load(keys_tag, keys_ + i);
      const auto side = hn::IfThenElseZero(hn::Gt(keys, hn::Set(keys_tag, pivot)), hn::Set(keys_tag, 1));
      const auto is_missing = hn::Eq(keys, hn::Set(keys_tag, missing_rank));
      hn::Store(hn::IfThenElse(is_missing, hn::Set(keys_tag, missing_item), side), keys_tag, &room_.items[i]);
    }
    return 2;
  }

  /// Gives each row the number of rows with a lower key as its item. Returns the number of items.
  std::size_t items_by_counting() {
    const hn::RebindToSigned<Keys> d;  // Signed comparisons are cheaper, and make missing keys the lowest.
    const auto* const keys = reinterpret_cast<const std::int32_t*>(keys_);
    const auto minus_one = hn::Set(d, -1);
    auto last = hn::Zero(d);
    for (std::size_t i = 0, rows = rows_; i < rows; i += key_lanes) {
      const auto own = hn::Load(d, keys + i);
      auto lower = hn::Set(d, -static_cast<std::int32_t>(missing_));
      auto more = hn::Zero(d);
      // If the count is odd, the key of the padding is read too.
      for (std::size_t j = 0; j < rows; j += 2) {
        lower = hn::MaskedSubOr(lower, hn::Gt(own, hn::Set(d, keys[j])), lower, minus_one);
        more = hn::MaskedSubOr(more, hn::Gt(own, hn::Set(d, keys[j + 1])), more, minus_one);
      }
      lower = hn::Add(lower, hn::Sub(more, hn::Set(d, static_cast<std::int32_t>(rows % 2))));
      last = hn::Max(last, lower);
      const auto item = hn::IfThenElse(hn::Eq(own, minus_one), hn::Set(d, missing_item), lower);
      hn::Store(hn::BitCast(keys_tag, item), keys_tag, &room_.items[i]);
    }
    return hn::ReduceMax(d, last) + 1;
  }

  /// Adds rows to items. It holds its own pointers, which no store can then be suspected of changing.
  struct Adder {
    const Sample* samples;
    const double* deviations;
    double* sums;

    HWY_INLINE void operator()(std::size_t row, std::size_t item) const {
      if constexpr (impurity == Impurity::squared_error) {
        sums[item] += samples[row].weight;
        sums[plane_size + item] += deviations[row];
      } else {
        sums[samples[row].label * plane_size + item] += samples[row].weight;
      }
    }
  };

  Adder adder() const { return {node_.samples.data(), node_.deviations.data(), room_.sums.data()}; }

  /// With few items each sum would wait for the one before it, so neighbouring rows add to separate copies.
  void add_to_few_items(std::size_t count) {
    constexpr std::uint32_t copy_size = 32;
    const Adder add = adder();
    const std::uint32_t* const items = room_.items.data();
    for (std::size_t row = 0, rows = rows_; row < rows; ++row) {
      add(row, std::min(items[row], copy_size - 1) + row * copy_size % missing_item);
    }
    for (const std::uint32_t plane : node_.planes) {
      double* const sums = &room_.sums[plane * plane_size];
      for (std::size_t copy = copy_size; copy < missing_item; copy += copy_size) {
        for (std::size_t item = 0; item < count; ++item) sums[item] += std::exchange(sums[copy + item], 0);
        sums[copy_size - 1] += std::exchange(sums[copy + copy_size - 1], 0);
      }
      sums[missing_item] = std::exchange(sums[copy_size - 1], 0);
    }
  }

  void search_at(Rank pivot) {
    constexpr std::size_t most_planes_in_turn = 4;
    if (missing_ > 0 || min_rows_ > 1 || node_.planes.size() > most_planes_in_turn)
      return search_items(items_by_side(pivot));
    const double score = score_one_cut<impurity>(node_, keys_, pivot);
    if (score > to_beat_) best_ = {.score = score, .key = highest_key(keys_, pivot)};
  }

  void search_items(std::size_t count) {
    const std::uint32_t* const items = room_.items.data();
    if (count <= 8 && rows_ > most_rows_to_count) {
      add_to_few_items(count);
    } else {
      const Adder add = adder();
      for (std::size_t row = 0, rows = rows_; row < rows; ++row) add(row, items[row]);
    }
    if (min_rows_ > 1) {
      std::uint32_t* const rows_up_to = room_.rows_up_to.data();
      std::fill_n(rows_up_to, count, 0);
      for (std::size_t row = 0; row < rows_; ++row) ++rows_up_to[items[row]];
      std::partial_sum(rows_up_to, rows_up_to + count, rows_up_to);
    }
    start_carries();
    if (const auto item = scan(count, 0, true)) best_.key = highest_key(room_.items.data(), *item);
  }

  /// The highest key of the rows whose mark is at most `last`.
  Rank highest_key(const std::uint32_t* marks, std::size_t last) const {
    const auto limit = hn::Set(keys_tag, static_cast<Rank>(last));
    auto highest = hn::Zero(keys_tag);
    for (std::size_t i = 0; i < rows_; i += key_lanes) {
      const auto is_beyond = hn::Gt(hn::Load(keys_tag, marks + i), limit);
      highest = hn::Max(highest, hn::IfThenZeroElse(is_beyond, hn::Load(keys_tag, keys_ + i)));
    }
    return hn::ReduceMax(keys_tag, highest);
  }

  /// Sorts keys that carry their row in their last bits, then gives each distinct key an item.
  template <class Word>
  void search_sorted(Word* words) {
    const int row_bits = std::bit_width(rows_);
    const Word row_mask = (Word{1} << row_bits) - 1;
    const Rank* const keys = keys_;
    const Rank lowest = lowest_;
    const Rank missing_key = span_ + 1;
    const auto rows = static_cast<std::uint32_t>(rows_);
    for (std::uint32_t row = 0; row < rows; ++row) {
      words[row] = Word{std::min(keys[row] - lowest, missing_key)} << row_bits | row;
    }
    hwy::VQSort(words, rows, hwy::SortAscending{});

    const Adder add = adder();
    const std::size_t present = rows - missing_;
    for (std::size_t i = present; i < rows; ++i) add(words[i] & row_mask, missing_item);
    start_carries();
    std::uint32_t* const rows_up_to = room_.rows_up_to.data();
    words[rows] = ~words[rows - 1];
    for (std::size_t i = 0; i < present;) {
      const std::size_t rows_before = i;
      std::size_t count = 0;
      for (; i < present && count < missing_item; ++i) {
        add(words[i] & row_mask, count);
        rows_up_to[count] = static_cast<std::uint32_t>(i + 1);
        count += (words[i] ^ words[i + 1]) > row_mask ? 1 : 0;
      }
      if (const auto item = scan(count, rows_before, i == present)) {
        best_.key = lowest + static_cast<Rank>(words[rows_up_to[*item] - 1] >> row_bits);
      }
    }
  }

  std::size_t sides() const { return missing_ > 0 && cuts_ != Cuts::one_key ? 2 : 1; }
  double* carries(std::size_t side) const { return &room_.carries[side * node_.planes.size() * lanes]; }

  void start_carries() {
    for (std::size_t side = 0; side < sides(); ++side) {
      for (double* carry = carries(side); const std::uint32_t plane : node_.planes) {
        const double missing_sum = side == 0 ? 0 : room_.sums[plane * plane_size + missing_item];
        hn::Store(hn::Set(Doubles{}, missing_sum), Doubles{}, std::exchange(carry, carry + lanes));
      }
    }
  }

  /// Empties the items that would leave too few rows on a side if they went left alone.
  void drop_unfit_items(std::size_t count, std::size_t rows_before) {
    for (std::size_t item = 0; item < count; ++item) {
      const std::size_t own = room_.rows_up_to[item] - std::exchange(rows_before, room_.rows_up_to[item]);
      if (own >= min_rows_ && rows_ - own >= min_rows_) continue;
      for (const std::uint32_t plane : node_.planes) room_.sums[plane * plane_size + item] = 0;
    }
  }

  /// The items after which a cut leaves enough rows on each side.
  ItemRange allowed_items(std::size_t count, bool are_last, bool missing_left) const {
    if (cuts_ == Cuts::one_key) return {0, count};
    if (min_rows_ == 1) return {0, count - (are_last && (missing_left || missing_ == 0) ? 1 : 0)};
    const std::span rows_up_to = room_.rows_up_to.span(0, count);
    const auto first_with = [&](std::size_t rows_left) {
      const auto has_fewer = [&](std::size_t rows) {
        return rows + (missing_left ? missing_ : 0) < rows_left;
      };
      return static_cast<std::size_t>(std::ranges::partition_point(rows_up_to, has_fewer) -
                                      rows_up_to.begin());
    };
    return {first_with(min_rows_), first_with(rows_ - min_rows_ + 1)};
  }

  /// Scores the cuts after the first `count` items and empties them. Returns the item of a new best cut.
  std::optional<std::size_t> scan(std::size_t count, std::size_t rows_before, bool are_last) {
    const bool alone = cuts_ == Cuts::one_key;
    if (alone && min_rows_ > 1) drop_unfit_items(count, rows_before);
    std::optional<std::size_t> best_item;
    for (std::size_t side = 0; side < sides(); ++side) {
      const ItemScan items{
          room_.sums.data(),  carries(side), count, allowed_items(count, are_last, side == 1), alone,
          side + 1 == sides()};
      const Highest highest = score_cuts<impurity>(node_, items);
      if (const double score = highest.score(); score > to_beat_) {
        to_beat_ = score;
        best_ = {.score = score, .missing_left = side == 1, .saw_missing = missing_ > 0};
        best_item = highest.position();
      }
    }
    return best_item;
  }

  const NodeRows& node_;
  CutRoom& room_;
  Rank* const keys_;
  const Cuts cuts_;
  const std::size_t min_rows_;
  const std::size_t rows_;
  double to_beat_;
  Rank lowest_ = 0;
  Rank span_ = 0;  // From the lowest key to the highest.
  std::size_t missing_ = 0;
  Cut best_;
};

std::size_t position_of_key(const Rank* keys, Rank key) {
  for (std::size_t i = 0;; i += key_lanes) {
    const auto lane =
        hn::FindFirstTrue(keys_tag, hn::Eq(hn::Load(keys_tag, keys + i), hn::Set(keys_tag, key)));
    if (lane >= 0) return i + lane;
  }
}

}  // namespace

Cut search_keys(const NodeRows& node, const KeySearch& search, CutRoom& room, double to_beat) {
  switch (node.impurity) {
    case Impurity::gini:
      return Search<Impurity::gini>{node, search, room, to_beat}.run(search.drawn_share);
    case Impurity::entropy:
      return Search<Impurity::entropy>{node, search, room, to_beat}.run(search.drawn_share);
    default:
      return Search<Impurity::squared_error>{node, search, room, to_beat}.run(search.drawn_share);
  }
}

Neighbours find_neighbours(Rank* keys, std::size_t count, Rank key) {
  pad(keys, count);
  const auto none = hn::Set(keys_tag, missing_rank);
  auto lowest_above = none;
  for (std::size_t i = 0; i < count; i += key_lanes) {
    const auto own = hn::Load(keys_tag, keys + i);
    lowest_above = hn::Min(lowest_above, hn::IfThenElse(hn::Gt(own, hn::Set(keys_tag, key)), own, none));
  }
  const Rank next = hn::ReduceMin(keys_tag, lowest_above);
  if (next == missing_rank) return {count, count, true};
  std::size_t matches = 0;
  for (std::size_t i = 0; i < count; i += key_lanes) {
    const auto above_key = hn::Sub(hn::Load(keys_tag, keys + i), hn::Set(keys_tag, key));
    matches += hn::CountTrue(keys_tag, hn::Le(above_key, hn::Set(keys_tag, next - key)));
  }
  return {position_of_key(keys, key), position_of_key(keys, next), matches == 2};
}

}  // namespace cauce::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::trees {

HWY_EXPORT(search_keys);
HWY_EXPORT(find_neighbours);

CutRoom::CutRoom(std::size_t rows, std::size_t planes)
    : items{rows + KeySearch::padding},
      wide_keys{rows + 1},
      sums{planes * plane_size},
      carries{2 * planes * 8},
      rows_up_to{plane_size} {
  std::ranges::fill(sums, 0);
  std::ranges::fill(rows_up_to, 0);
}

Cut best_cut(const NodeRows& node, const KeySearch& search, CutRoom& room, double to_beat) {
  return HWY_DYNAMIC_DISPATCH(search_keys)(node, search, room, to_beat);
}

Neighbours rows_around(Rank* keys, std::size_t count, Rank key) {
  return HWY_DYNAMIC_DISPATCH(find_neighbours)(keys, count, key);
}

}  // namespace cauce::trees
#endif
