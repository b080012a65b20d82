#include <cauce/core/conformance.hpp>
#include <cauce/core/random.hpp>

#include <cmath>

namespace cauce {
namespace {

template <class Cell>
auto generated(std::size_t rows, Cell cell) {
  std::vector<decltype(cell(rows))> cells(rows);
  for (std::size_t row = 0; row < rows; ++row) cells[row] = cell(row);
  return cells;
}

Column target_column(Kind kind, const std::vector<double>& signal) {
  if (kind == Kind::regressor) return Column::of_numbers(signal);
  const auto band = [&](std::size_t row) -> Code {
    return (signal[row] > -0.5 ? 1 : 0) + (signal[row] > 0.8 ? 1 : 0);
  };
  return Column::of_codes(generated(signal.size(), band), Dictionary{{"low", "medium", "high"}});
}

}  // namespace

Task conformance_task(const Traits& traits, std::size_t rows) {
  Random random{20};
  const auto or_missing = [&](auto cell, decltype(cell) missing) {
    return traits.takes_missing && random.uniform() < 0.1 ? missing : cell;
  };
  const auto draw_code = [&](std::size_t levels) { return static_cast<Code>(random.below(levels)); };
  const auto column_of = [rows](auto cell) { return generated(rows, cell); };

  const auto cause = column_of([&](auto) { return random.normal(); });
  const auto slots = column_of([&](auto) { return draw_code(4) - 1; });
  const auto signal =
      column_of([&](auto row) { return cause[row] + 0.4 * slots[row] + 0.7 * random.normal(); });
  Table table{
      {"normal",
       Column::of_numbers(column_of([&](auto row) { return or_missing(cause[row], missing_number); }))},
      {"skewed", Column::of_numbers(
                     column_of([&](auto) { return or_missing(std::exp(random.normal()), missing_number); }))},
      {"narrow",
       Column::of_floats(column_of([&](auto) { return static_cast<float>(random.uniform(-1, 1)); }))},
      {"count", Column::of_integers(column_of(
                    [&](auto) { return or_missing(std::int64_t{draw_code(6)}, missing_integer); }))},
      {"slot", Column::of_one_hot(slots, Dictionary{{"a", "b", "c"}})},
      {"target", target_column(traits.kind, signal)}};
  if (traits.takes_categories) {
    const auto codes = column_of([&](auto) { return or_missing(draw_code(3), missing_code); });
    table = table.with("colour", Column::of_codes(codes, Dictionary{{"red", "blue", "green", "unused"}}));
  }
  if (traits.takes_timestamps) {
    const auto moments = column_of(
        [&](auto) { return or_missing(static_cast<std::int64_t>(random.bits() >> 13), missing_integer); });
    table = table.with("when", Column::of_timestamps(moments));
  }
  return {table, {.target = "target"}};
}

}  // namespace cauce
