/// The limit on nesting in every JSON text that cauce reads. It is checked before a parser spends stack or
/// memory on the text.
///
///     if (const auto offset = too_deep_at(text)) refuse(*offset);
#pragma once

#include <optional>
#include <string_view>

namespace cauce {

/// How deep lists and objects may nest.
inline constexpr std::size_t max_json_depth = 128;

/// The offset of the first bracket that opens deeper than that, if there is one.
std::optional<std::size_t> too_deep_at(std::string_view json);

}  // namespace cauce
