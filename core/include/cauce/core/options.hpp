/// A step declares its options once. Validation, paths such as `model.C`, JSON, the model file, `--help` and
/// the reference page all read that declaration.
///
///     void declare(Options& options) {
///       options.add("C", C, above(0), "Inverse strength of the penalty");
///       options.add("strategy", strategy, {"mean", "median"}, "What fills a missing cell");
///     }
#pragma once

#include <cauce/core/value.hpp>

#include <functional>
#include <span>

namespace cauce {

struct Part;

/// The numbers that an option allows. NaN and infinity never are.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_low = false;
  bool excludes_high = false;

  /// This range, cut off after `limit`.
  constexpr Range up_to(double limit) const { return {low, limit, excludes_low, false}; }
  /// This range, cut off before `limit`.
  constexpr Range below(double limit) const { return {low, limit, excludes_low, true}; }
};

/// `limit` or more.
constexpr Range at_least(double limit) { return {.low = limit}; }
/// More than `limit`.
constexpr Range above(double limit) { return {.low = limit, .excludes_low = true}; }

/// An option as the outside sees it.
struct Setting {
  std::string name;          ///< Its name, or its path such as "model.C".
  Value value;               ///< Its current value.
  std::string allowed = {};  ///< Its range or choices, in words.
  std::string help = {};     ///< One line on what it does.
};

/// The table of one object's options, bound to its members.
class Options {
 public:
  /// `owner` names the object in messages.
  explicit Options(std::string_view owner) : owner_{owner} {}

  /// Declares a member of any type that `Value::as` gives. The range applies to each number in it.
  template <class T>
  void add(std::string name, T& member, Range range, std::string help) {
    entries_.push_back({std::move(name),
                        std::move(help),
                        range,
                        {},
                        [&member] { return Value(member); },
                        [&member](const Value& value) { member = value.as<T>(); }});
  }

  /// Declares a member with no range.
  template <class T>
  void add(std::string name, T& member, std::string help) {
    add(std::move(name), member, Range{}, std::move(help));
  }

  /// Declares an enumeration, with a name for each of its values in order.
  template <class E>
    requires std::is_enum_v<E>
  void add(std::string name, E& member, std::initializer_list<std::string> choices, std::string help) {
    entries_.push_back({std::move(name),
                        std::move(help),
                        {},
                        choices,
                        [&member] { return Value(static_cast<int>(member)); },
                        [&member](const Value& value) { member = static_cast<E>(value.as<int>()); }});
  }

  /// Declares the steps that this one is made of. Their options are reached as `<part>.<option>`.
  void add_parts(std::vector<Part>& parts) { parts_ = &parts; }

  /// The object's own options.
  std::vector<Setting> settings() const;
  /// The object's parts, or null.
  std::vector<Part>* parts() const { return parts_; }
  /// Sets one of the object's own options. Throws OptionError for an unknown name or a value not allowed.
  void set(std::string_view name, const Value& value);
  /// Throws OptionError if one of the object's own options is out of range.
  void validate() const;

 private:
  struct Entry {
    std::string name;
    std::string help;
    Range range;
    std::vector<std::string> choices;
    std::function<Value()> get;
    std::function<void(const Value&)> set;
  };

  void validate(const Entry& entry) const;

  std::string_view owner_;
  std::vector<Entry> entries_;
  std::vector<Part>* parts_ = nullptr;
};

/// Throws OptionError if a struct with a `declare(Options&)` method holds a value out of range.
template <class T>
void validate_options(std::string_view owner, T object) {
  Options options{owner};
  object.declare(options);
  options.validate();
}

}  // namespace cauce
