// Comparing one column's new cells with its profile.
#pragma once

#include <cauce/core/input_report.hpp>
#include <cauce/core/profile.hpp>

#include <map>

namespace cauce {

/// A row of a table, and its place in the sample of all rows.
struct Pick {
  std::size_t row;
  std::size_t slot;
};

class ColumnWatch {
 public:
  /// With no profile, `training_rows` is 0 and only new categories are found.
  ColumnWatch(Field field, ColumnProfile profile, std::size_t training_rows)
      : field_{std::move(field)}, profile_{std::move(profile)}, training_rows_{training_rows} {}

  /// Takes in cells that conform to the field.
  void add(const Column& column, std::span<const Pick> picks);
  /// Appends what has changed.
  void report(std::vector<Finding>& findings) const;

 private:
  void count_new_levels(const Column& column);
  void count_far_values(const Column& column);
  double sampled_cell(const Column& column, std::size_t row) const;

  std::optional<Finding> new_categories() const;
  std::optional<Finding> far_values() const;
  std::optional<Finding> more_missing() const;
  std::optional<Finding> moved_numbers(std::span<const double> sorted) const;
  std::optional<Finding> other_unit(std::span<const double> sorted) const;
  std::optional<Finding> moved_levels(std::span<const double> codes) const;
  Finding finding(InputChange change, double size, std::string_view what) const;

  Field field_;
  ColumnProfile profile_;
  std::size_t training_rows_;

  std::size_t rows_ = 0;
  std::size_t missing_ = 0;
  std::size_t strange_rows_ = 0;  // Those with a new level or a far value.
  double first_far_value_ = 0;
  std::map<std::string, std::size_t> new_levels_;
  std::vector<double> sample_;  // Numbers or codes, and NaN for a missing cell.
};

}  // namespace cauce
