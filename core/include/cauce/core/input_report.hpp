/// How the rows that a model is asked about differ from those that it was fitted on.
///
///     for (const Finding& finding : input_report(model, new_rows)) fmt::print("{}\n", finding.message);
#pragma once

#include <cauce/core/model.hpp>

namespace cauce {

/// A way in which a column can stop resembling its training data. docs/schema.md has the thresholds.
enum class InputChange {
  new_categories,  ///< Levels that training did not have.
  out_of_range,    ///< Values far outside the training range.
  unit,            ///< The training distribution, on another scale.
  missing_share,   ///< Many more missing cells.
  drift,           ///< Another distribution.
};

/// The change's name, as in the enumeration.
std::string_view to_string(InputChange change);

/// One change in one column.
struct Finding {
  std::string column;
  InputChange change;
  /// The number of rows for `new_categories` and `out_of_range`, the factor for `unit`, the share now for
  /// `missing_share`, and for `drift` the distance between the distributions, from 0 to 1.
  double size = 0;
  std::string message = {};  ///< All this in words.
  /// For `new_categories`: the first 1,000 of them with their counts, the commonest first.
  std::vector<std::pair<std::string, std::size_t>> levels = {};

  bool operator==(const Finding&) const = default;
};

/// Compares rows with a model's profile as they come, in constant memory. The findings do not depend on how
/// the rows are cut into tables.
class InputMonitor {
 public:
  explicit InputMonitor(const Model& model);
  InputMonitor(InputMonitor&&) noexcept;
  InputMonitor& operator=(InputMonitor&&) noexcept;
  ~InputMonitor();

  /// Takes in more rows. Throws DataError for an absent or mistyped column, or a broken declaration.
  void add(const Table& table);
  /// The changes in all the rows so far, in the order of the model's columns.
  std::vector<Finding> findings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The findings for one table.
std::vector<Finding> input_report(const Model& model, const Table& table);

}  // namespace cauce
