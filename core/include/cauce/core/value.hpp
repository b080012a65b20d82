/// The value of an option, whatever its type.
///
///     const Value depth = "12";
///     depth.as<std::optional<int>>();  // 12; "none" would give std::nullopt
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cauce {

/// None, a boolean, a whole number, a number, a text, or a list of those.
class Value {
 public:
  using List = std::vector<Value>;
  using Variant = std::variant<std::monostate, bool, std::int64_t, double, std::string, List>;

  /// None.
  Value() = default;
  Value(std::nullopt_t) {}
  /// The given value.
  template <class T>
    requires std::is_arithmetic_v<T>
  Value(T number) {
    if constexpr (std::same_as<T, bool>) {
      variant_ = number;
    } else if constexpr (std::integral<T>) {
      if constexpr (std::unsigned_integral<T>) require_signed_range(number);
      variant_ = static_cast<std::int64_t>(number);
    } else {
      variant_ = static_cast<double>(number);
    }
  }
  Value(const char* text) : variant_{std::string{text}} {}
  Value(std::string_view text) : variant_{std::string{text}} {}
  Value(std::string text) : variant_{std::move(text)} {}
  template <class T>
  Value(const std::vector<T>& items) : variant_{List(items.begin(), items.end())} {}
  template <class T>
  Value(const std::optional<T>& item) : Value(item ? Value(*item) : Value()) {}

  /// What it holds.
  const Variant& variant() const { return variant_; }
  /// Whether it is none.
  bool is_none() const { return variant_.index() == 0; }

  /// The value as T: an arithmetic type, std::string, Value, or an optional or vector of one. A text is read
  /// as a command line spells it: "0.5", "true", "none", "64,32". Throws OptionError if it is no T.
  template <class T>
  T as() const {
    if constexpr (std::same_as<T, Value>) {
      return *this;
    } else if constexpr (std::same_as<T, bool>) {
      return as_boolean();
    } else if constexpr (std::integral<T>) {
      return static_cast<T>(as_integer(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    } else if constexpr (std::floating_point<T>) {
      return static_cast<T>(as_number());
    } else if constexpr (std::same_as<T, std::string>) {
      return as_text();
    } else if constexpr (std::same_as<T, std::optional<typename T::value_type>>) {
      return spells_none() ? T{} : T{as<typename T::value_type>()};
    } else {
      T items;
      for (const Value& item : as_list()) items.push_back(item.as<typename T::value_type>());
      return items;
    }
  }

  bool operator==(const Value& other) const;

 private:
  static void require_signed_range(std::uint64_t number);
  bool spells_none() const;
  bool as_boolean() const;
  std::int64_t as_integer(std::int64_t lowest, std::uint64_t highest) const;
  double as_number() const;
  std::string as_text() const;
  List as_list() const;

  Variant variant_;
};

/// The value as a command line spells it.
std::string to_string(const Value& value);

}  // namespace cauce
