#include <cauce/core/error.hpp>
#include <cauce/tabular/search_space.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cauce {

Domain::Domain(std::vector<Choice> choices) : choices_(std::move(choices)) {
  for (auto choice = choices_.begin(); choice != choices_.end(); ++choice) {
    if (choice->step() == nullptr) continue;
    const std::string label = to_string(choice->value());
    for (int number = 2; std::ranges::count(choices_.begin(), choice, choice->value(), &Choice::value) > 0;)
      *choice = {fmt::format("{}-{}", label, number++), *choice->step()};
  }
}

Domain::Domain(Scale scale, double low, double high) : scale_{scale}, low_{low}, high_{high} {
  if (!std::isfinite(low) || !std::isfinite(high) || low > high)
    throw OptionError{"a range goes from {} to {}; expected finite ends, the lower first", low, high};
  if (scale == Scale::logarithmic && low <= 0)
    throw OptionError{"log_uniform starts at {}; expected a number above 0", low};
}

Choice Domain::at(double share) const {
  const auto position = [share](double count) {
    return std::clamp(std::floor(share * count), 0.0, count - 1);
  };
  if (!scale_) return choices_.at(choices_.empty() ? 0 : position(choices_.size()));
  if (scale_ == Scale::whole) return static_cast<std::int64_t>(low_ + position(high_ - low_ + 1));
  if (scale_ == Scale::linear) return std::lerp(low_, high_, share);
  return std::clamp(std::exp(std::lerp(std::log(low_), std::log(high_), share)), low_, high_);
}

Space operator+(Space first, const Space& second) {
  first.grids.insert(first.grids.end(), second.grids.begin(), second.grids.end());
  return first;
}

}  // namespace cauce
