#include "cell_text.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace cauce {

std::string_view spell(std::int64_t value, Digits& digits) {
  return {digits.data(), fmt::format_to(digits.data(), "{}", value)};
}

std::string_view spell(double value, Digits& digits) {
  const bool is_whole = std::abs(value) < 0x1p63 && value == std::trunc(value);
  if (is_whole) return spell(static_cast<std::int64_t>(value), digits);
  return {digits.data(), fmt::format_to(digits.data(), "{}", value)};
}

std::string number_text(double value) {
  Digits digits;
  return std::string{spell(value, digits)};
}

std::string timestamp_text(std::int64_t microseconds) {
  const std::chrono::sys_time<std::chrono::microseconds> moment{std::chrono::microseconds{microseconds}};
  const auto midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date{midnight};
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  if (moment == midnight) return text;
  const std::chrono::hh_mm_ss time{moment - midnight};
  text +=
      fmt::format(" {:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(), time.seconds().count());
  if (time.subseconds().count() != 0) text += fmt::format(".{:06}", time.subseconds().count());
  return text;
}

}  // namespace cauce
