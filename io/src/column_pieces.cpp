#include "column_pieces.hpp"

#include <algorithm>
#include <unordered_map>

#include "number_spelling.hpp"

namespace cauce {
namespace {

bool is_listed(std::string_view cell, const CellRules& rules) {
  return !rules.missing.empty() && std::ranges::find(rules.missing, cell) != rules.missing.end();
}

std::optional<std::int64_t> plain_integer(std::string_view cell) {
  const std::optional<std::int64_t> value = parse_number<std::int64_t>(cell);
  return value == missing_integer || (cell.size() > 1 && cell[0] == '0') ? std::nullopt : value;
}

/// The values of the cells, up to the first that is neither missing nor read by `read`.
template <class T, class Read>
std::vector<T> read_while_possible(std::span<const std::string_view> cells, const CellRules& rules, T missing,
                                   Read read) {
  std::vector<T> values;
  values.reserve(cells.size());
  for (const std::string_view cell : cells) {
    const std::optional<T> value = is_listed(cell, rules) ? missing : read(cell);
    if (!value && !is_missing_marker(cell)) break;
    values.push_back(value.value_or(missing));
  }
  return values;
}

/// Gives each distinct text a code, in order of first appearance. The texts must outlive it.
class Coder {
 public:
  Code operator()(std::string_view text) {
    const auto [entry, is_new] = codes_.try_emplace(text, static_cast<Code>(levels.size()));
    if (is_new) levels.emplace_back(text);
    return entry->second;
  }

  Names levels;

 private:
  std::unordered_map<std::string_view, Code> codes_;
};

}  // namespace

ColumnPiece::ColumnPiece(std::span<const std::string_view> cells, const CellRules& rules) {
  if (!rules.as_text) {
    cells_ = read_while_possible(cells, rules, missing_integer, plain_integer);
    if (size() == cells.size()) return;
    if (!is_digit_code(cells[size()])) {
      const auto read = [&](std::string_view cell) { return plain_number(cell, rules.decimal); };
      cells_ = read_while_possible(cells, rules, missing_number, read);
      if (size() == cells.size()) return;
    }
  }
  cells_ = read_texts(cells, rules);
}

ColumnPiece::Texts ColumnPiece::read_texts(std::span<const std::string_view> cells, const CellRules& rules) {
  Coder coder;
  std::vector<Code> codes(cells.size());
  std::ranges::transform(cells, codes.begin(), [&](std::string_view cell) {
    return cell.empty() || is_listed(cell, rules) ? missing_code : coder(cell);
  });
  return {std::move(codes), std::move(coder.levels)};
}

std::size_t ColumnPiece::size() const {
  if (is_text()) return std::get<Texts>(cells_).codes.size();
  return cells_.index() == 0 ? std::get<0>(cells_).size() : std::get<1>(cells_).size();
}

Column joined(std::vector<ColumnPiece> pieces) {
  using Integers = std::vector<std::int64_t>;
  std::size_t rows = 0;
  bool are_integers = true;
  for (const ColumnPiece& piece : pieces) {
    rows += piece.size();
    are_integers = are_integers && std::holds_alternative<Integers>(piece.cells_);
  }

  if (!pieces.empty() && pieces.front().is_text()) {
    Coder coder;
    Buffer<Code> codes{rows};
    for (Code* next = codes.data(); const ColumnPiece& piece : pieces) {
      const auto& texts = std::get<ColumnPiece::Texts>(piece.cells_);
      std::vector<Code> shared{missing_code};
      for (const std::string& level : texts.levels) shared.push_back(coder(level));
      next = std::ranges::transform(texts.codes, next, [&](Code code) { return shared[code + 1]; }).out;
    }
    return Column::of_codes(std::move(codes), Dictionary{std::move(coder.levels)});
  }
  if (are_integers) {
    Buffer<std::int64_t> integers{rows};
    for (std::int64_t* next = integers.data(); const ColumnPiece& piece : pieces) {
      next = std::ranges::copy(std::get<Integers>(piece.cells_), next).out;
    }
    return Column::of_integers(std::move(integers));
  }
  Buffer<double> numbers{rows};
  for (double* next = numbers.data(); ColumnPiece& piece : pieces) {
    auto* integers = std::get_if<Integers>(&piece.cells_);
    const Array<double> values = integers != nullptr ? Column::of_integers(std::move(*integers)).numbers()
                                                     : std::move(std::get<std::vector<double>>(piece.cells_));
    next = std::ranges::copy(values, next).out;
  }
  return Column::of_numbers(std::move(numbers));
}

}  // namespace cauce
