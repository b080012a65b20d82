/// The levels of a category column.
///
///     const Dictionary colours{{"blue", "red"}};
///     colours.find("red");  // 1
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cauce {

/// A level's position in its dictionary.
using Code = std::int32_t;

/// The code of a missing cell, and of a level that is not found.
inline constexpr Code missing_code = -1;

/// An immutable list of distinct texts. Copies share their memory.
class Dictionary {
 public:
  Dictionary() = default;
  /// Throws DataError if a level repeats.
  explicit Dictionary(std::vector<std::string> levels);

  /// The number of levels.
  std::size_t size() const { return levels().size(); }
  /// The levels, by code.
  std::span<const std::string> levels() const;
  /// The level with this code.
  const std::string& operator[](std::size_t code) const { return levels()[code]; }
  /// The code of `level`, or `missing_code`.
  Code find(std::string_view level) const;
  /// Whether the first levels are those of `prefix`, so that its codes mean the same here.
  bool starts_with(const Dictionary& prefix) const;

  /// Whether both have the same levels in the same order.
  bool operator==(const Dictionary& other) const { return size() == other.size() && starts_with(other); }

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace cauce
