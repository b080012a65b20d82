// Giving each distinct text a code, in order of first appearance.
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// `Text` is std::string, or std::string_view if the texts outlive the coder. Its table is flat, because a
/// file's every text cell passes through it.
template <class Text>
class Coder {
 public:
  Code operator()(std::string_view text) {
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
    std::size_t position = hash;
    for (;; ++position) {
      position &= slots_.size() - 1;
      const auto [other_hash, code] = slots_[position];
      if (code == missing_code) break;
      if (other_hash == hash && levels_[code] == text) return code;
    }
    const auto code = static_cast<Code>(levels_.size());
    slots_[position] = {hash, code};
    levels_.emplace_back(text);
    if (4 * levels_.size() > slots_.size()) grow();
    return code;
  }

  /// The texts, by code.
  std::vector<Text> levels() && { return std::move(levels_); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Code code = missing_code;
  };

  void grow() {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot slot : slots_) {
      if (slot.code == missing_code) continue;
      std::size_t position = slot.hash;
      while (larger[position &= larger.size() - 1].code != missing_code) ++position;
      larger[position] = slot;
    }
    slots_ = std::move(larger);
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<Text> levels_;
};

}  // namespace cauce
