#include "session.hpp"

#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>

#include <unistd.h>

#include <cerrno>

namespace cauce::cli {
namespace {

/// Whether both name one regular file, or will once it is written.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code absent;
  if (exists(first, absent)) return is_regular_file(first, absent) && equivalent(first, second, absent);
  return !second.empty() && absolute(first).lexically_normal() == absolute(second).lexically_normal();
}

}  // namespace

void Session::on_progress(const Progress& progress) {
  if (!request.quiet && isatty(STDERR_FILENO) != 0) bar_.on_progress(progress);
}

void Session::on_warning(std::string_view message) {
  bar_.on_warning(message);
  log_.on_warning(message);
}

Declarations Session::declarations() const {
  if (request.schema.empty()) return {};
  const Array<std::byte> bytes = read_file(request.schema);
  try {
    return Declarations::from_json({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  } catch (const OptionError& error) {
    throw OptionError{"'{}': {}", request.schema.string(), error.what()};
  }
}

Task Session::read_task(const Roles& roles) {
  return timed("read",
               [&] { return cauce::read_task(request.data, roles, declarations(), request.reading); });
}

void Session::check_output() const {
  std::vector taken{request.data, request.model_file, request.spec, request.schema,
                    request.selection.journal};
  std::error_code absent;
  for (const std::filesystem::path& output : {request.output, request.selection.record}) {
    if (output.empty()) continue;
    for (const std::filesystem::path& other : taken) {
      if (is_same_file(output, other))
        throw OptionError{"the output '{}' is also an input or another output; choose another name",
                          output.string()};
    }
    taken.push_back(output);
    // Opening a pipe and closing it again would end it.
    if (!is_fifo(output, absent)) AtomicFile{output}.write("");
  }
}

void Session::finish(Json json, std::string_view text) const {
  if (!request.json) return print(text);
  if (!seconds_.empty()) json["seconds"] = seconds_;
  json["warnings"] = log_.warnings();
  print(json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw FileError{"cannot write to standard output: {}", std::generic_category().message(errno)};
  }
}

Json json_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) {
        Json json;
        if constexpr (std::is_same_v<T, Value::List>) {
          json = Json::array();
          for (const Value& item : held) json.push_back(json_of(item));
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
          json = held;
        }
        return json;
      },
      value.variant());
}

Json json_of(const Table& table) {
  Json rows(table.rows(), Json::object());
  const Table flat = expand_one_hot(table);
  for (const auto& [name, column] : flat.columns()) {
    const Array<double> numbers = column.type() == ColumnType::number ? column.numbers() : Array<double>{};
    for (std::size_t row = 0; row < table.rows(); ++row) {
      Json& cell = rows[row][name];
      if (column.is_missing(row)) continue;
      if (column.type() == ColumnType::integer) {
        cell = column.integers()[row];
      } else {
        cell = numbers.empty() ? Json(column.text(row)) : Json(numbers[row]);
      }
    }
  }
  return rows;
}

}  // namespace cauce::cli
