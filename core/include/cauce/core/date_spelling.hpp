/// The ways that people write a date.
///
///     const auto microseconds = spelled_date("4 Mar 2025", DateOrder::day_first);
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cauce {

/// Which comes first in a date such as 03/04/2025.
enum class DateOrder { day_first, month_first };

/// The microseconds since 1970, in UTC, of a date with an optional time and offset: 2025-03-04T10:30:00Z,
/// 4/3/2025 10:30 pm, 4 Mar 25, March 4, 2025. `order` matters only where both day and month are in digits
/// and come before the year.
std::optional<std::int64_t> spelled_date(std::string_view cell, DateOrder order);

}  // namespace cauce
