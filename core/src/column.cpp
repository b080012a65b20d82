#include <cauce/core/categories.hpp>
#include <cauce/core/column.hpp>
#include <cauce/core/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <unordered_map>

#include "cell_text.hpp"
#include "non_finite.hpp"

namespace cauce {
namespace {

template <class T>
bool is_missing_cell(T cell) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(cell);
  } else {
    return cell == (std::is_same_v<T, Code> ? missing_code : missing_integer);
  }
}

template <class T>
Array<T> filled(std::size_t size, T value) {
  return std::vector<T>(size, value);
}

template <class T>
Array<T> joined(const Array<T>& top, const Array<T>& bottom) {
  Buffer<T> both{top.size() + bottom.size()};
  std::ranges::copy(bottom, std::ranges::copy(top, both.begin()).out);
  return both;
}

void require_valid_codes(const Array<Code>& codes, const Dictionary& levels) {
  const auto count = static_cast<Code>(levels.size());
  const auto is_invalid = [count](Code code) { return code < missing_code || code >= count; };
  if (std::ranges::count_if(codes, is_invalid) == 0) return;
  const auto* invalid = std::ranges::find_if(codes, is_invalid);
  throw DataError{"the code at row index {} is {}; expected -1 to {}", invalid - codes.begin(), *invalid,
                  count - 1};
}

}  // namespace

std::string_view to_string(ColumnType type) {
  constexpr std::array names{"number", "integer", "category", "timestamp", "one_hot"};
  return names.at(static_cast<std::size_t>(type));
}

struct Column::Census {
  std::once_flag taken;
  std::size_t missing = 0;
  bool has_infinity = false;
};

Column::Column() : Column{ColumnType::number, Array<double>{}} {}

Column::Column(ColumnType type, Cells cells, Dictionary levels)
    : type_{type},
      cells_{std::move(cells)},
      levels_{std::move(levels)},
      census_{std::make_shared<Census>()} {}

Column Column::of_numbers(Array<double> values) { return {ColumnType::number, std::move(values)}; }

Column Column::of_numbers(std::initializer_list<double> values) { return of_numbers(std::vector(values)); }

Column Column::of_floats(Array<float> values) { return {ColumnType::number, std::move(values)}; }

Column Column::of_integers(Array<std::int64_t> values) { return {ColumnType::integer, std::move(values)}; }

Column Column::of_integers(std::initializer_list<std::int64_t> values) {
  return of_integers(std::vector(values));
}

Column Column::of_timestamps(Array<std::int64_t> microseconds) {
  return {ColumnType::timestamp, std::move(microseconds)};
}

Column Column::of_codes(Array<Code> codes, Dictionary levels) {
  require_valid_codes(codes, levels);
  return {ColumnType::category, std::move(codes), std::move(levels)};
}

Column Column::of_texts(const std::vector<std::optional<std::string>>& texts) {
  std::unordered_map<std::string_view, Code> known;
  std::vector<std::string> levels;
  Buffer<Code> codes{texts.size()};
  std::ranges::transform(texts, codes.begin(), [&](const std::optional<std::string>& text) {
    if (!text) return missing_code;
    const auto [entry, is_new] = known.try_emplace(*text, static_cast<Code>(levels.size()));
    if (is_new) levels.push_back(*text);
    return entry->second;
  });
  return {ColumnType::category, Array{std::move(codes)}, Dictionary{std::move(levels)}};
}

Column Column::of_one_hot(Array<Code> codes, Dictionary levels) {
  require_valid_codes(codes, levels);
  return {ColumnType::one_hot, std::move(codes), std::move(levels)};
}

Column Column::of_missing(ColumnType type, std::size_t size, Dictionary levels) {
  if (type == ColumnType::number) return {type, filled(size, missing_number)};
  if (type == ColumnType::integer || type == ColumnType::timestamp)
    return {type, filled(size, missing_integer)};
  return {type, filled(size, missing_code), std::move(levels)};
}

std::size_t Column::size() const {
  return std::visit([](const auto& cells) { return cells.size(); }, cells_);
}

Array<double> Column::numbers() const {
  if (const auto* own = std::get_if<Array<double>>(&cells_)) return *own;
  Buffer<double> converted{size()};
  numbers(0, converted);
  return converted;
}

std::span<const double> Column::numbers(std::size_t begin, std::span<double> scratch) const {
  if (const auto* own = std::get_if<Array<double>>(&cells_)) return {own->data() + begin, scratch.size()};
  if (const auto* narrow = floats()) {
    std::copy_n(narrow->data() + begin, scratch.size(), scratch.begin());
    return scratch;
  }
  if (type_ != ColumnType::integer) throw DataError{"found a {} column; expected numbers", to_string(type_)};
  std::ranges::transform(
      std::span{integers()}.subspan(begin, scratch.size()), scratch.begin(),
      [](auto cell) { return cell == missing_integer ? missing_number : static_cast<double>(cell); });
  return scratch;
}

const Array<std::int64_t>& Column::integers() const {
  if (const auto* own = std::get_if<Array<std::int64_t>>(&cells_)) return *own;
  throw DataError{"found a {} column; expected integers or timestamps", to_string(type_)};
}

const Array<Code>& Column::codes() const {
  if (const auto* own = std::get_if<Array<Code>>(&cells_)) return *own;
  throw DataError{"found a {} column; expected categories", to_string(type_)};
}

bool Column::is_missing(std::size_t row) const {
  if (row >= size()) throw DataError{"row index {} is past the end of {} rows", row, size()};
  if (type_ == ColumnType::one_hot) return false;
  return std::visit([row](const auto& cells) { return is_missing_cell(cells[row]); }, cells_);
}

std::string Column::text(std::size_t row) const {
  if (is_missing(row)) return {};
  if (type_ == ColumnType::integer) return std::to_string(integers()[row]);
  if (type_ == ColumnType::timestamp) return timestamp_text(integers()[row]);
  if (type_ != ColumnType::number) return codes()[row] == missing_code ? "" : levels_[codes()[row]];
  double cell = 0;
  return number_text(numbers(row, {&cell, 1})[0]);
}

const Column::Census& Column::census() const {
  const auto count = [this]<class T>(const Array<T>& cells) {
    if constexpr (std::is_floating_point_v<T>) {
      const NonFiniteCounts counts = count_non_finite(std::span{cells});
      census_->missing = counts.nans;
      census_->has_infinity = counts.infinities > 0;
    } else if (type_ != ColumnType::one_hot) {
      census_->missing = std::ranges::count_if(cells, [](T cell) { return is_missing_cell(cell); });
    }
  };
  std::call_once(census_->taken, [&] { std::visit(count, cells_); });
  return *census_;
}

std::size_t Column::missing_count() const { return census().missing; }

bool Column::has_infinity() const { return type_ == ColumnType::number && census().has_infinity; }

Column Column::take(std::span<const std::size_t> rows) const {
  if (const std::size_t last = rows.empty() ? 0 : std::ranges::max(rows); !rows.empty() && last >= size()) {
    throw DataError{"row index {} is past the end of {} rows", last, size()};
  }
  return {type_, std::visit([rows](const auto& cells) -> Cells { return gather(cells, rows); }, cells_),
          levels_};
}

Column Column::slice(std::size_t begin, std::size_t count) const {
  if (begin > size() || count > size() - begin) {
    throw DataError{"{} rows from row index {} run past the end of {} rows", count, begin, size()};
  }
  const auto sliced = [=](const auto& cells) -> Cells { return cells.slice(begin, count); };
  return {type_, std::visit(sliced, cells_), levels_};
}

bool Column::operator==(const Column& other) const {
  if (type_ != other.type_) return false;
  if (type_ == ColumnType::number) {
    return std::ranges::equal(numbers(), other.numbers(),
                              [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
  }
  if (type_ == ColumnType::category) return std::ranges::equal(codes(), recode(other, levels_).codes());
  if (type_ == ColumnType::one_hot)
    return levels_ == other.levels_ && std::ranges::equal(codes(), other.codes());
  return std::ranges::equal(integers(), other.integers());
}

Column concat(const Column& top, const Column& bottom) {
  const auto both_are = [&](ColumnType type) { return top.type() == type && bottom.type() == type; };
  if (both_are(ColumnType::integer)) return Column::of_integers(joined(top.integers(), bottom.integers()));
  if (both_are(ColumnType::timestamp))
    return Column::of_timestamps(joined(top.integers(), bottom.integers()));
  if (both_are(ColumnType::category)) {
    const Column recoded = recode(bottom, top.levels());
    return Column::of_codes(joined(top.codes(), recoded.codes()), recoded.levels());
  }
  if (both_are(ColumnType::one_hot)) {
    if (top.levels() != bottom.levels()) throw DataError{"cannot join one-hot columns with different levels"};
    return Column::of_one_hot(joined(top.codes(), bottom.codes()), top.levels());
  }
  if (!is_numeric(top.type()) || !is_numeric(bottom.type())) {
    throw DataError{"cannot join a {} column to a {} column", to_string(bottom.type()),
                    to_string(top.type())};
  }
  return Column::of_numbers(joined(top.numbers(), bottom.numbers()));
}

}  // namespace cauce
