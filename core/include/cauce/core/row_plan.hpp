/// How a fitted step tells a Predictor what to do for one row. Planning happens once, and may allocate; the
/// work that it adds runs for every row, and should not.
///
///     void plan_row(RowPlan& plan) const {
///       for (const CellRef& cell : plan.inputs())
///         plan.give(plan.derive(cell, [this, x = cell.number] { return std::min(*x, limit); }));
///     }
#pragma once

#include <cauce/core/model.hpp>

namespace cauce {

/// The code of any level that a cell's dictionary lacks.
inline constexpr Code new_level = std::numeric_limits<Code>::max();

/// Where one column's value will be while a row is being computed.
struct CellRef {
  const double* number = nullptr;          ///< For a number, an integer or a timestamp. NaN is missing.
  const std::int64_t* integer = nullptr;   ///< Its exact value, unless this is null or `missing_integer`.
  const Code* code = nullptr;              ///< For a category or one-hot column.
  const std::string_view* text = nullptr;  ///< For a category, the text of a `new_level`.
  std::optional<std::size_t> slot = {};    ///< The one field of the raw row that it comes from, if only one.
  const Field* field = nullptr;            ///< Its name, type and levels. The plan sets it on each input.

  /// Whether the value is missing now. A one-hot cell never is.
  bool is_missing() const {
    return number != nullptr ? *number != *number : *code == missing_code && text != nullptr;
  }
};

/// A row's cells.
using CellRefs = std::vector<CellRef>;

/// Copies the numbers that the cells hold now.
inline void read_numbers(const CellRefs& cells, std::span<double> out) {
  for (std::size_t i = 0; i < cells.size(); ++i) out[i] = *cells[i].number;
}

/// How an estimator splits one of its outputs among its inputs.
struct Explainer {
  /// Adds each input's contribution to the output at a position, and returns the baseline.
  std::function<double(std::size_t output, std::span<double> contributions)> split = {};
  /// If a classifier splits its scores and not its probabilities, their number. A lone one is the log-odds of
  /// the second class.
  std::size_t scores = 0;
};

namespace detail {
struct RowProgram;
struct PlannedStep;
}  // namespace detail

/// One step's part in a Predictor. The step, and so whatever `this` points to, outlives the work it adds.
class RowPlan {
 public:
  /// Picks a class's position from the outputs.
  using Chooser = std::function<std::size_t(std::span<const double>)>;

  /// For cauce's own use.
  RowPlan(detail::RowProgram& program, detail::PlannedStep& step) : program_{program}, step_{step} {}

  /// The step that is being planned.
  const Model& model() const;
  /// Its cells, in the order of its input schema and checked against its traits.
  const CellRefs& inputs() const;
  /// The input with this name. Throws DataError if there is none.
  const CellRef& input(std::string_view name) const;
  /// Some inputs with a number for each level of a one-hot column, as `expand_one_hot` gives them.
  CellRefs expanded(const CellRefs& cells);
  /// All the inputs, expanded.
  CellRefs features() { return expanded(inputs()); }

  /// Adds work, which runs after all that was added before it.
  void add(std::function<void()> work);
  /// An object that lives as long as the predictor.
  template <class T>
  T& keep(T object) {
    auto kept = std::make_shared<T>(std::move(object));
    hold(kept);
    return *kept;
  }
  /// `count` zeros that live as long as the predictor.
  template <class T = double>
  std::span<T> room(std::size_t count) {
    return keep(std::vector<T>(count));
  }
  /// A cell that holds what `compute()` returns: a number, or a one-hot column's code.
  template <class Compute>
  CellRef derive(const CellRef& source, Compute compute) {
    auto* value = &keep(decltype(compute()){});
    add([value, compute] { *value = compute(); });
    if constexpr (std::same_as<decltype(compute()), Code>) {
      return {.code = value, .slot = source.slot};
    } else {
      return {.number = value, .slot = source.slot};
    }
  }
  /// An input as a category with these levels, as `recode` gives it.
  CellRef recoded(const CellRef& input, const Dictionary& levels);
  /// Counts a recoded cell among the predictor's novelties whenever it has a new level.
  void count_new_levels(const CellRef& cell);

  /// Adds to the outputs: a transformer's columns, or an estimator's numbers, in order.
  void give(const CellRef& cell);
  void give(const CellRefs& cells);
  void give(std::span<const double> numbers);
  /// Sets how a classifier picks a class, if that is not the likeliest.
  void choose_by(Chooser chooser);
  /// Lets an estimator's outputs be explained.
  void explain_by(Explainer explainer);

  /// Plans a fitted part, which finds its inputs among `cells` by name, and returns its outputs.
  CellRefs run(const Model& part, const CellRefs& cells);
  /// The same for the part's inverse. The cells are its outputs, in order.
  CellRefs run_inverse(const Model& part, CellRefs cells);
  /// As `run`, and makes the part's outputs, choice of class and explanation this step's own.
  void forward(const Model& part, const CellRefs& cells);

 private:
  void hold(std::shared_ptr<void> object);

  detail::RowProgram& program_;
  detail::PlannedStep& step_;
};

/// Gives `change(cell, position)` for each of `cells`, as `Table::map` does for columns.
template <class Change>
void give_each(RowPlan& plan, const CellRefs& cells, Change change) {
  for (std::size_t i = 0; i < cells.size(); ++i) plan.give(change(cells[i], i));
}

}  // namespace cauce
