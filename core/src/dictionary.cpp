#include <cauce/core/dictionary.hpp>
#include <cauce/core/error.hpp>

#include <algorithm>
#include <unordered_map>

namespace cauce {

struct Dictionary::State {
  std::vector<std::string> levels;
  std::unordered_map<std::string_view, Code> codes;
};

Dictionary::Dictionary(std::vector<std::string> levels) {
  auto state = std::make_shared<State>();
  state->levels = std::move(levels);
  state->codes.reserve(state->levels.size());
  for (const std::string& level : state->levels) {
    if (!state->codes.emplace(level, static_cast<Code>(state->codes.size())).second) {
      throw DataError{"the level '{}' appears twice; levels must be distinct", level};
    }
  }
  state_ = std::move(state);
}

std::span<const std::string> Dictionary::levels() const {
  if (!state_) return {};
  return state_->levels;
}

Code Dictionary::find(std::string_view level) const {
  if (!state_) return missing_code;
  const auto found = state_->codes.find(level);
  return found == state_->codes.end() ? missing_code : found->second;
}

bool Dictionary::starts_with(const Dictionary& prefix) const {
  if (state_ == prefix.state_) return true;
  return size() >= prefix.size() && std::ranges::equal(levels().first(prefix.size()), prefix.levels());
}

}  // namespace cauce
