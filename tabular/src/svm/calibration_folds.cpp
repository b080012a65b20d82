#include "svm/calibration_folds.hpp"

#include <numeric>

namespace cauce {

CalibrationFolds::CalibrationFolds(std::span<const Indices> members, std::span<const double> copies,
                                   std::span<const Code> groups, Seed seed)
    : hands_(copies.size()), held_(members.size()) {
  Indices group_order = indices(0, groups.empty() ? 0 : std::ranges::max(groups) + 1);
  Random random{seed};
  random.shuffle(std::span{group_order});
  for (std::size_t label = 0; label < members.size(); ++label) {
    Indices order = members[label];
    random.shuffle(std::span{order});
    for (std::size_t dealt = 0; const Index row : order) {
      Hand& hand = hands_[row];
      hand.first_fold = (groups.empty() ? dealt : group_order[groups[row]]) % count;
      if (groups.empty()) hand.copies = static_cast<std::uint32_t>(std::clamp(copies[row], 1.0, 1e9));
      dealt += hand.copies;
      for (std::size_t fold = 0; fold < count; ++fold) held_[label][fold] += hand.held(fold);
    }
  }
}

double CalibrationFolds::held_share(Index row, std::size_t fold) const {
  return static_cast<double>(hands_[row].held(fold)) / hands_[row].copies;
}

std::size_t CalibrationFolds::needed(ClassPair pair) const {
  constexpr std::size_t enough_of_a_class = 1000;  // To pin down a sigmoid's two numbers.
  std::size_t most = 0;
  for (const auto& held : {held_[pair.first], held_[pair.second]}) {
    const std::size_t total = std::reduce(held.begin(), held.end());
    if (total < count || std::ranges::max(held) == total) return 0;
    std::size_t folds = 0;
    for (std::size_t seen = 0; folds < count && seen < enough_of_a_class;) seen += held[folds++];
    most = std::max(most, folds);
  }
  return most;
}

}  // namespace cauce
