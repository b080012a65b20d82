// What planning leaves for a Predictor to run.
#pragma once

#include <cauce/core/row_plan.hpp>

#include <unordered_set>

namespace cauce::detail {

struct RowProgram {
  std::vector<std::function<void()>> work;
  std::vector<std::shared_ptr<void>> kept;
  /// For each field of the raw row, the codes in which a step may meet a new level of it.
  std::vector<std::vector<const Code*>> watched;
  // Values that earlier work has checked.
  std::unordered_set<const void*> finite;
  std::unordered_set<const void*> present;
  std::unordered_set<const void*> respelled;
};

struct PlannedStep {
  const Model* model;
  CellRefs inputs = {};
  CellRefs outputs = {};
  RowPlan::Chooser choose = {};
  Explainer explainer = {};
  CellRefs explained = {};  // The cells that the explainer's contributions belong to.
};

/// Adds the work of `model`, whose inputs are among `cells`.
PlannedStep plan_step(RowProgram& program, const Model& model, const CellRefs& cells);

/// The cells' present values as a table of one row.
Table table_of(const CellRefs& cells);

/// Plans a step that has no hook for rows: `apply` gets a table of one row, and gives the `outputs`.
void plan_through_table(RowPlan& plan, const Schema& outputs, std::function<Table(const Table&)> apply);

/// A cell's value, for those who write it.
struct CellValue {
  double number = missing_number;
  std::int64_t integer = missing_integer;
  Code code = missing_code;
  std::string_view text;
  std::string spelling;  // Owns `text`.

  void set_missing() {
    number = missing_number;
    integer = missing_integer;
    code = missing_code;
  }
  void set_integer(std::int64_t value) {
    integer = value;
    number = value == missing_integer ? missing_number : static_cast<double>(value);
  }
  void set_level(std::string_view level, Code its_code) {
    code = its_code;
    if (code != missing_code) return;
    code = new_level;
    text = spelling = level;
  }
  /// Where steps read it.
  CellRef cell(const Field& field) const;
};

}  // namespace cauce::detail
