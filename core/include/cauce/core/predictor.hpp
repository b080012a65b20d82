/// Predictions for one raw row at a time, with no allocation, lock or thread.
///
///     Predictor predictor = model.predictor();
///     const double risk = predictor.set("uso", 0.2).set("canal", "web").probability("1");
#pragma once

#include <cauce/core/model.hpp>

#include <chrono>

namespace cauce {

/// What a field may be set to. A text is not copied, so it must last as long as the call.
class FieldValue {
 public:
  /// A moment in UTC.
  using Time = std::chrono::sys_time<std::chrono::microseconds>;
  using Variant = std::variant<std::monostate, bool, std::int64_t, double, std::string_view, Time>;

  /// Missing, as NaN is too.
  FieldValue(std::nullopt_t) {}
  /// The given value.
  template <class T>
    requires std::is_arithmetic_v<T>
  FieldValue(T number) : variant_{static_cast<double>(number)} {
    if constexpr (std::same_as<T, bool>) {
      variant_ = number;
    } else if constexpr (std::integral<T>) {
      if (std::in_range<std::int64_t>(number)) variant_ = static_cast<std::int64_t>(number);
    }
  }
  FieldValue(std::string_view text) : variant_{text} {}
  FieldValue(const std::string& text) : variant_{std::string_view{text}} {}
  FieldValue(const char* text) : variant_{text != nullptr ? Variant{std::string_view{text}} : Variant{}} {}
  template <class Duration>
  FieldValue(std::chrono::sys_time<Duration> moment) : variant_{std::chrono::floor<Time::duration>(moment)} {}
  template <class T>
  FieldValue(const std::optional<T>& item) : FieldValue{item ? FieldValue{*item} : std::nullopt} {}

  /// What it holds.
  const Variant& variant() const { return variant_; }

 private:
  Variant variant_;
};

/// A model's answer for one row. It reads the predictor's memory, and is valid until its next row ends.
class Prediction {
 public:
  /// For cauce's own use.
  Prediction(const Model& model, std::span<const double> outputs, std::size_t chosen)
      : model_{&model}, outputs_{outputs}, chosen_{chosen} {}

  /// A classifier's probabilities in the order of its classes, a regressor's number, or a transformer's
  /// features.
  std::span<const double> outputs() const { return outputs_; }
  /// A regressor's number. Throws OptionError for any other model.
  double value() const;
  /// The position of the class that a classifier picks. This and the next two throw OptionError for any other
  /// model.
  std::size_t class_position() const;
  /// The label of that class, as text.
  const std::string& label() const;
  /// The probability of the class with this label.
  double probability(std::string_view label) const;

 private:
  const Model* model_;
  std::span<const double> outputs_;
  std::size_t chosen_;
};

/// One row's output as a baseline plus a contribution from each field.
struct Explanation {
  std::string label;  ///< The class that is explained; empty for a regressor.
  bool is_score =
      false;            ///< `total` is that class's score, not its probability: of two classes, its log-odds.
  double baseline = 0;  ///< For trees, the mean output in training. For a linear model, the intercept.
  double total = 0;     ///< The baseline plus all contributions.
  /// `column` and `contribution`: each field in order, then any feature that is made from several of them.
  Table contributions;
};

/// How often rows had what training did not.
struct Novelties {
  /// The counts of one field.
  struct OfField {
    std::string name;
    std::uint64_t new_levels = 0;  ///< Rows with a level that training did not have.
    std::uint64_t missing = 0;     ///< Rows in which it was missing.
    std::uint64_t out_of_range =
        0;  ///< Rows with a number beyond those of the model's profile, if it has one.
  };

  std::uint64_t rows = 0;       ///< The rows that were answered.
  std::vector<OfField> fields;  ///< In the order of the model's inputs.

  /// Adds the counts of another predictor of the same model.
  Novelties& operator+=(const Novelties& other);
};

/// Takes a row's fields one by one, and gives the very bits that the model gives for that row in a table.
///
/// Each answer ends the row, and so does each exception: the next row starts with no field set. A predictor
/// belongs to one thread at a time, and any number of them share one model.
class Predictor {
 public:
  /// A field's position in the model's input schema.
  enum class Slot : std::size_t {};

  /// Throws OptionError for a transformer that gives texts or timestamps.
  explicit Predictor(Model model);
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  /// The model that answers.
  const Model& model() const;
  /// The slot of a field, which spares looking its name up. Throws DataError if the model has no such field.
  Slot slot(std::string_view name) const;

  /// Sets a field. A number or an ISO 8601 time may come as text, and a level as an integer. Throws DataError
  /// for any other type than the field's, and for an infinite number. A name that the model does not read is
  /// ignored, as a table's column is.
  Predictor& set(std::string_view name, const FieldValue& value);
  Predictor& set(Slot slot, const FieldValue& value);
  /// Starts a new row with the members of a JSON object, where null is missing. Parsing it allocates.
  Predictor& set_json(std::string_view object);
  /// Starts a new row with the cells of one of a table's rows.
  Predictor& set_row(const Table& table, std::size_t row);
  /// Forgets the fields set so far.
  void clear();

  /// The answer for the row. Throws DataError, naming them, if any fields were never set.
  Prediction predict();
  /// Short for `predict().value()`, and so on.
  double value() { return predict().value(); }
  const std::string& label() { return predict().label(); }
  double probability(std::string_view label) { return predict().probability(label); }
  /// Splits the row's output among its fields: for a classifier that of `label`, by default the class that it
  /// picks. Throws OptionError unless the model ends in a linear one or in trees.
  Explanation explain(std::optional<std::string_view> label = {});

  /// The counts so far. This alone may be called from any thread, while rows go on.
  Novelties novelties() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cauce
