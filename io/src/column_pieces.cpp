#include "column_pieces.hpp"

#include <arrow/util/value_parsing.h>

#include <algorithm>
#include <cmath>

#include "number_spelling.hpp"

namespace cauce {
namespace {

using Cells = std::span<const std::string_view>;

bool is_listed(std::string_view cell, const CellRules& rules) {
  return std::ranges::find(rules.missing, cell) != rules.missing.end();
}

// These readers give a missing value for what they cannot read: an optional would cost as much as the
// reading.

std::int64_t plain_integer(std::string_view cell) {
  if (cell.size() > 1 && cell[0] == '0') return missing_integer;
  return parse_number<std::int64_t>(cell).value_or(missing_integer);
}

std::int64_t iso_date(std::string_view cell) {
  static const auto parser = arrow::TimestampParser::MakeISO8601();
  std::int64_t moment = 0;
  return (*parser)(cell.data(), cell.size(), arrow::TimeUnit::MICRO, &moment) ? moment : missing_integer;
}

bool is_missing(double value) { return std::isnan(value); }
bool is_missing(std::int64_t value) { return value == missing_integer; }

/// The values of the cells, up to the first that is neither missing nor read by `read`.
template <class T, class Read>
Array<T> read_while_possible(Cells cells, const CellRules& rules, T missing, Read read) {
  Buffer<T> values{cells.size()};
  const bool has_list = !rules.missing.empty();
  std::size_t count = 0;
  for (const std::string_view cell : cells) {
    T value = missing;
    if (!cell.empty() && !(has_list && is_listed(cell, rules))) {
      value = read(cell);
      if (is_missing(value) && !is_missing_marker(cell)) break;
    }
    values[count++] = value;
  }
  return Array<T>{std::move(values)}.slice(0, count);
}

std::optional<Column> read_numbers(Cells cells, const CellRules& rules) {
  const auto read_integer = [](std::string_view cell) { return plain_integer(cell); };
  const Array<std::int64_t> integers = read_while_possible(cells, rules, missing_integer, read_integer);
  if (integers.size() == cells.size()) return Column::of_integers(integers);
  if (!rules.decimal || is_digit_code(cells[integers.size()])) return std::nullopt;
  const auto read_number = [decimal = *rules.decimal](std::string_view cell) {
    const double value = short_number(cell, decimal);
    return std::isnan(value) ? plain_number(cell, decimal) : value;
  };
  const Array<double> numbers = read_while_possible(cells, rules, missing_number, read_number);
  return numbers.size() == cells.size() ? std::optional{Column::of_numbers(numbers)} : std::nullopt;
}

TextCells read_texts(Cells cells, const CellRules& rules) {
  Coder<std::string_view> coder;
  Buffer<Code> codes{cells.size()};
  std::ranges::transform(cells, codes.begin(), [&](std::string_view cell) {
    return cell.empty() || (!rules.missing.empty() && is_listed(cell, rules)) ? missing_code : coder(cell);
  });
  TextCells texts{std::move(codes), {}, {}};
  for (const std::string_view level : std::move(coder).levels())
    texts.level_ends.push_back(texts.joined_levels.append(level).size());
  return texts;
}

}  // namespace

ColumnPiece piece_of(Cells cells, const CellRules& rules) {
  if (std::ranges::all_of(cells, &std::string_view::empty)) return EmptyCells{cells.size()};
  if (rules.may_be_numbers) {
    if (std::optional<Column> numbers = read_numbers(cells, rules)) return *std::move(numbers);
  }
  if (rules.may_be_dates) {
    const Array<std::int64_t> moments = read_while_possible(cells, rules, missing_integer, iso_date);
    if (moments.size() == cells.size()) return Column::of_timestamps(moments);
  }
  return read_texts(cells, rules);
}

template <class T>
T* ColumnBuilder::Growing<T>::extend(std::size_t count, std::size_t expected) {
  if (size_ + count > cells_.size()) {
    Buffer<T> larger{std::max({size_ + count, expected, 2 * size_})};
    std::copy_n(cells_.begin(), size_, larger.begin());
    cells_ = std::move(larger);
  }
  size_ += count;
  return cells_.begin() + size_ - count;
}

void ColumnBuilder::append_missing(std::size_t count) {
  if (!type_) {
    leading_empty_cells_ += count;
  } else if (type_ == ColumnType::number) {
    std::fill_n(numbers_.extend(count, expected_rows_), count, missing_number);
  } else if (type_ == ColumnType::category) {
    std::fill_n(codes_.extend(count, expected_rows_), count, missing_code);
  } else {
    std::fill_n(integers_.extend(count, expected_rows_), count, missing_integer);
  }
}

void ColumnBuilder::append_texts(const TextCells& texts) {
  std::vector<Code> shared{missing_code};
  for (std::size_t begin = 0; const std::size_t end : texts.level_ends) {
    shared.push_back(coder_(std::string_view{texts.joined_levels}.substr(begin, end - begin)));
    begin = end;
  }
  std::ranges::transform(texts.codes, codes_.extend(texts.codes.size(), expected_rows_),
                         [&](Code code) { return shared[code + 1]; });
}

bool ColumnBuilder::make_way_for(ColumnType type) {
  if (!type_) {
    type_ = type;
    append_missing(leading_empty_cells_);
  } else if (type_ == ColumnType::integer && type == ColumnType::number) {
    const Column integers = Column::of_integers(std::exchange(integers_, {}).finish());
    integers.numbers(0, {numbers_.extend(integers.size(), expected_rows_), integers.size()});
    type_ = type;
  }
  return type_ == type || (is_numeric(*type_) && is_numeric(type));
}

void ColumnBuilder::append(const ColumnPiece& piece, std::size_t expected_rows) {
  expected_rows_ = expected_rows;
  if (const auto* empty = std::get_if<EmptyCells>(&piece)) return append_missing(empty->count);
  const auto* values = std::get_if<Column>(&piece);
  if (is_mixed_ || !make_way_for(values != nullptr ? values->type() : ColumnType::category)) {
    *this = {};
    is_mixed_ = true;
  } else if (values == nullptr) {
    append_texts(std::get<TextCells>(piece));
  } else if (type_ == ColumnType::number) {
    std::ranges::copy(values->numbers(), numbers_.extend(values->size(), expected_rows_));
  } else {
    std::ranges::copy(values->integers(), integers_.extend(values->size(), expected_rows_));
  }
}

Column ColumnBuilder::finish() && {
  switch (type_.value_or(ColumnType::one_hot)) {
    case ColumnType::number:
      return Column::of_numbers(std::move(numbers_).finish());
    case ColumnType::integer:
      return Column::of_integers(std::move(integers_).finish());
    case ColumnType::timestamp:
      return Column::of_timestamps(std::move(integers_).finish());
    case ColumnType::category:
      return Column::of_codes(std::move(codes_).finish(), Dictionary{std::move(coder_).levels()});
    default:
      return Column::of_missing(ColumnType::integer, leading_empty_cells_);
  }
}

}  // namespace cauce
