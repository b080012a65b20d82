/// The exceptions that cauce throws.
///
///     throw DataError{"column '{}' has {} rows; expected {}", name, found, expected};
#pragma once

#include <fmt/base.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cauce {

/// The base of every exception from cauce. Its message says what was found and what was expected.
class Error : public std::runtime_error {
 public:
  /// Builds the message as `fmt::format` does.
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error{formatted(message, fmt::make_format_args(args...))} {}

 private:
  static std::string formatted(fmt::string_view message, fmt::format_args args);
};

/// Rows, columns or values that cannot be used as asked.
class DataError : public Error {
 public:
  using Error::Error;
};

/// An unknown option, a value out of range, or steps put together in a way that cannot work.
class OptionError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read or written, or is damaged.
class FileError : public Error {
 public:
  using Error::Error;
};

/// The observer asked for the work to stop.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// The end of a message about an unknown name: "; did you mean 'x'?" if one of `known` is close to `name`,
/// and otherwise a list of what is known.
std::string suggestion(std::string_view name, std::span<const std::string> known);

/// "'a', 'b', 'c'" for a message, cut short after `most` names.
std::string quoted_list(std::span<const std::string> names, std::size_t most = 12);

}  // namespace cauce
