#include <cauce/core/ascii.hpp>
#include <cauce/core/date_spelling.hpp>

#include <algorithm>
#include <array>
#include <chrono>

namespace cauce {
namespace {

using namespace std::chrono;
using namespace std::string_view_literals;

/// Reads lower-case text from left to right.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_{text} {}

  bool at_end() const { return rest_.empty(); }
  std::string_view digits() { return run_of("0123456789"); }
  std::string_view letters() { return run_of("abcdefghijklmnopqrstuvwxyz"); }

  std::string_view run_of(std::string_view bytes) {
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of(bytes));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool skip(std::string_view prefix) {
    const bool is_there = rest_.starts_with(prefix);
    if (is_there) rest_.remove_prefix(prefix.size());
    return is_there;
  }

 private:
  std::string_view rest_;
};

/// The value of one or two digits, or a number too large for any field.
unsigned small_number(std::string_view digits) {
  return digits.size() <= 2 ? parse_number<unsigned>(digits).value_or(99) : 99;
}

std::optional<unsigned> month_named(std::string_view word) {
  constexpr std::array names{"january"sv,   "february"sv, "march"sv,    "april"sv,
                             "may"sv,       "june"sv,     "july"sv,     "august"sv,
                             "september"sv, "october"sv,  "november"sv, "december"sv};
  const auto* found =
      std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  if (word.size() < 3 || found == names.end()) return std::nullopt;
  return found - names.begin() + 1;
}

std::optional<sys_days> read_day(Cursor& cursor, DateOrder order) {
  std::array<std::string_view, 3> fields;
  std::string_view joint;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) joint = cursor.run_of(" -/.,");
    fields[i] = cursor.digits();
    if (fields[i].empty()) fields[i] = cursor.letters();
  }
  auto [day_text, month_text, year_text] = fields;
  const bool is_named = month_named(fields[0]) || month_named(fields[1]);
  if (fields[0].size() == 4 && !month_named(fields[0])) {
    std::swap(day_text, year_text);
  } else if (is_named ? month_named(fields[0]).has_value() : order == DateOrder::month_first) {
    std::swap(day_text, month_text);
  }

  // 1.2.10 is a version, and 1 2 2010 a list.
  const bool is_short_year = year_text.size() == 2 && (is_named || joint == "/" || joint == "-");
  const std::optional<int> year_number = parse_number<int>(year_text);
  if (!year_number || (year_text.size() != 4 && !is_short_year) ||
      (!is_named && joint.find_first_of("-/.") != 0)) {
    return std::nullopt;
  }
  const int century = !is_short_year ? 0 : *year_number < 69 ? 2000 : 1900;
  const year_month_day date{year{century + *year_number},
                            month{month_named(month_text).value_or(small_number(month_text))},
                            day{small_number(day_text)}};
  return date.ok() ? std::optional<sys_days>{date} : std::nullopt;
}

std::optional<microseconds> read_time(Cursor& cursor) {
  unsigned hour = small_number(cursor.digits());
  const unsigned minute = cursor.skip(":") ? small_number(cursor.digits()) : 99;
  const unsigned second = cursor.skip(":") ? small_number(cursor.digits()) : 0;
  std::string fraction{cursor.skip(".") || cursor.skip(",") ? cursor.digits() : ""};
  fraction.resize(6, '0');
  cursor.run_of(" \u202f");
  if (const bool is_morning = cursor.skip("am"); is_morning || cursor.skip("pm")) {
    if (hour > 12) return std::nullopt;
    hour = hour % 12 + (is_morning ? 0 : 12);
  }
  if (hour > 23 || minute > 59 || second > 60) return std::nullopt;
  return hours{hour} + minutes{minute} + seconds{second} + microseconds{*parse_number<int>(fraction)};
}

std::optional<minutes> read_offset(Cursor& cursor) {
  cursor.run_of(" ");
  if (cursor.at_end() || cursor.skip("z") || cursor.skip("utc") || cursor.skip("gmt")) return minutes{0};
  const bool is_west = cursor.skip("-");
  if (!is_west && !cursor.skip("+")) return std::nullopt;
  std::string digits{cursor.digits()};
  if (cursor.skip(":")) digits += cursor.digits();
  if (digits.size() == 2) digits += "00";
  if (digits.size() != 4) return std::nullopt;
  return (is_west ? -1 : 1) *
         minutes{60 * small_number(digits.substr(0, 2)) + small_number(digits.substr(2))};
}

}  // namespace

std::optional<std::int64_t> spelled_date(std::string_view cell, DateOrder order) {
  std::array<char, 64> lower;  // A Predictor reads dates, and must not allocate.
  const std::string_view start = cell.substr(0, lower.size());
  std::ranges::transform(start, lower.begin(), [](char letter) { return ascii_lower(letter); });
  Cursor cursor{{lower.data(), start.size()}};
  const std::optional<sys_days> midnight = read_day(cursor, order);
  if (!midnight) return std::nullopt;
  microseconds moment = midnight->time_since_epoch();
  if (cursor.at_end()) return moment.count();

  if (cursor.run_of("t ,").empty()) return std::nullopt;
  const std::optional<microseconds> time = read_time(cursor);
  const std::optional<minutes> offset = read_offset(cursor);
  if (!time || !offset || !cursor.at_end()) return std::nullopt;
  return (moment + *time - *offset).count();
}

}  // namespace cauce
