#include "text_column.hpp"

#include <cauce/core/categories.hpp>
#include <cauce/core/spelling.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "number_spelling.hpp"

namespace cauce {
namespace {

/// For each row, the entry of its level. `by_level` starts with the entry for a missing cell.
template <class T>
Array<T> spread(const Column& texts, const std::vector<T>& by_level) {
  Buffer<T> cells{texts.size()};
  std::ranges::transform(texts.codes(), cells.begin(), [&](Code code) { return by_level[code + 1]; });
  return cells;
}

bool is_number(const std::string& text) { return spelled_number(text, '.') || spelled_number(text, ','); }

bool is_date(const std::string& text) {
  return spelled_date(text, DateOrder::day_first) || spelled_date(text, DateOrder::month_first);
}

}  // namespace

TextColumn::TextColumn(std::string name, Column texts, std::function<std::string(std::size_t)> place)
    : name_{std::move(name)}, texts_{std::move(texts)}, place_{std::move(place)} {
  for (Code level = 0; const std::string& text : texts_.levels().levels()) {
    if (!is_missing_marker(text)) values_.push_back(level);
    ++level;
  }
}

template <class Exception>
void TextColumn::fail(Code level, std::string_view fault) const {
  const std::size_t row = std::ranges::find(texts_.codes(), level) - texts_.codes().begin();
  throw Exception{"{}: column '{}' has '{:.60}'{}", place_(row), name_, texts_.levels()[level], fault};
}

bool TextColumn::are_all_numbers(char decimal) const {
  return std::ranges::all_of(
      values_, [&](Code level) { return spelled_number(texts_.levels()[level], decimal).has_value(); });
}

bool TextColumn::are_all_dates(DateOrder order) const {
  return std::ranges::all_of(
      values_, [&](Code level) { return spelled_date(texts_.levels()[level], order).has_value(); });
}

std::optional<char> TextColumn::proven_decimal() const {
  const bool with_point = are_all_numbers('.');
  if (with_point == are_all_numbers(',')) return std::nullopt;
  return with_point ? '.' : ',';
}

std::optional<DateOrder> TextColumn::proven_dates() const {
  const bool day_first = are_all_dates(DateOrder::day_first);
  if (day_first == are_all_dates(DateOrder::month_first)) return std::nullopt;
  return day_first ? DateOrder::day_first : DateOrder::month_first;
}

std::string TextColumn::sign() const {
  if (values_.empty()) return {};
  const std::string& first = texts_.levels()[values_.front()];
  const std::optional<SpelledNumber> number = spelled_number(first, '.');
  return std::string{(number ? number : spelled_number(first, ',')).value_or(SpelledNumber{}).unit};
}

Column TextColumn::numbers(std::optional<char> decimal) const {
  std::vector<double> values(texts_.levels().size() + 1, missing_number);
  std::vector<std::int64_t> wholes(values.size(), missing_integer);
  bool are_whole = true;
  std::optional<std::string_view> unit;
  for (const Code level : values_) {
    const std::string& text = texts_.levels()[level];
    const std::optional<SpelledNumber> number = spelled_number(text, decimal.value_or('.'));
    const std::optional<SpelledNumber> other = spelled_number(text, decimal == ',' ? '.' : ',');
    if (!number) {
      const auto word =
          std::ranges::find_if(values_, [&](Code each) { return !is_number(texts_.levels()[each]); });
      if (word != values_.end()) fail(*word, "; expected a number");
      fail(level, fmt::format(", but other numbers have the decimal mark '{}'", decimal.value_or('.')));
    }
    if (!decimal && other && other->value != number->value) {
      fail<InDoubt>(level, fmt::format(", which is {} or {}; set the option 'decimal' to '.' or ','",
                                       number->value, other->value));
    }
    if (unit.value_or(number->unit) != number->unit) {
      fail(level, fmt::format(", in another unit than '{}' before it", texts_.levels()[values_.front()]));
    }
    unit = number->unit;
    values[level + 1] = number->value;
    wholes[level + 1] = number->whole.value_or(missing_integer);
    are_whole = are_whole && wholes[level + 1] != missing_integer;
  }
  return are_whole ? Column::of_integers(spread(texts_, wholes)) : Column::of_numbers(spread(texts_, values));
}

Column TextColumn::timestamps(std::optional<DateOrder> order) const {
  std::vector<std::int64_t> moments(texts_.levels().size() + 1, missing_integer);
  for (const Code level : values_) {
    if (!is_date(texts_.levels()[level])) fail(level, "; expected a date");
  }
  for (const Code level : values_) {
    const std::string& text = texts_.levels()[level];
    const std::optional<std::int64_t> moment = spelled_date(text, order.value_or(DateOrder::day_first));
    if (!order && moment != spelled_date(text, DateOrder::month_first)) {
      fail<InDoubt>(
          level,
          ", and the order of day and month is in doubt; set the option 'dates' to day_first or month_first");
    }
    if (!moment)
      fail(level, order == DateOrder::day_first ? "; expected the day first" : "; expected the month first");
    moments[level + 1] = *moment;
  }
  return Column::of_timestamps(spread(texts_, moments));
}

Column TextColumn::with_one_spelling_of_booleans() const {
  std::map<std::string, std::string> first_spellings;
  for (const Code level : values_) {
    const std::string word = ascii_lower(texts_.levels()[level]);
    if (word != "true" && word != "false" && word != "yes" && word != "no") return texts_;
    first_spellings.emplace(word, texts_.levels()[level]);
  }
  Names spellings;
  for (const auto& [word, spelling] : first_spellings) spellings.push_back(spelling);
  return respell_levels(texts_, Dictionary{std::move(spellings)});
}

void TextColumn::refuse_stray_words(const std::function<bool(const std::string&)>& is_value,
                                    std::string_view values) const {
  constexpr std::size_t values_per_stray = 5;
  constexpr std::size_t few_words = 2;
  std::vector<Code> words;
  const auto are_rare = [&] { return values_.size() - words.size() >= values_per_stray * words.size(); };
  for (const Code level : values_) {
    if (!is_value(texts_.levels()[level])) words.push_back(level);
    if (words.size() > few_words && !are_rare()) return;
  }
  if (words.empty() || words.size() == values_.size()) return;

  const std::vector<double> counts = level_totals(texts_);
  const auto cells_of = [&](const std::vector<Code>& levels) {
    return std::accumulate(levels.begin(), levels.end(), 0.0,
                           [&](double sum, Code level) { return sum + counts[level]; });
  };
  const double value_cells = cells_of(values_) - cells_of(words);
  if (!are_rare() && value_cells <= cells_of(words)) return;
  fail(words.front(),
       fmt::format(" among {} {}; correct it, list it in the option 'missing', or list the column in "
                   "the option 'text'",
                   value_cells, values));
}

Column TextColumn::inferred(const Spelling& spelling) const {
  const auto is_code = [&](Code level) { return is_digit_code(texts_.levels()[level]); };
  const auto is_measure = [&](Code level) {
    const std::string& text = texts_.levels()[level];
    return text.find_first_of(".,") != std::string::npos && is_number(text);
  };
  if (std::ranges::any_of(values_, is_code) && std::ranges::none_of(values_, is_measure)) return texts_;

  const auto all_are = [&](const auto& is_value) {
    return std::ranges::all_of(values_, [&](Code level) { return is_value(texts_.levels()[level]); });
  };
  if (all_are(is_number)) return numbers(spelling.decimal);
  if (all_are(is_date)) return timestamps(spelling.dates);
  refuse_stray_words(is_number, "numbers");
  refuse_stray_words(is_date, "dates");
  return with_one_spelling_of_booleans();
}

Column TextColumn::as(const Field& field, const Spelling& spelling) const {
  if (is_numeric(field.type)) return numbers(spelling.decimal);
  return field.type == ColumnType::timestamp ? timestamps(spelling.dates)
                                             : respell_levels(texts_, field.levels);
}

}  // namespace cauce
