// What most tests need.
#pragma once

#include <doctest/doctest.h>
#include <cauce/core/error.hpp>
#include <cauce/core/table.hpp>

#include <filesystem>
#include <functional>
#include <vector>

/// Checks that the expression throws `Exception` with `text` in its message.
#define CHECK_FAILS(Exception, text, ...) \
  CHECK_THROWS_WITH_AS((__VA_ARGS__), doctest::Contains(text), Exception)

namespace cauce::testing {

/// A path inside the repository.
std::filesystem::path source_path(const std::filesystem::path& relative);

/// A new folder that is removed with all it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  /// Writes a file here and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

/// The contents of a file.
std::string read_text(const std::filesystem::path& path);

/// The items of any range, for comparing with a vector.
template <class Range>
auto to_vector(const Range& items) {
  return std::vector(items.begin(), items.end());
}

/// The largest absolute difference between items; infinite if the sizes differ or only one of a pair is NaN.
double largest_gap(std::span<const double> found, const std::vector<double>& expected);

/// Runs `check` once for each instruction set that this CPU has and the kernels were built for.
void on_each_simd_target(const std::function<void()>& check);

}  // namespace cauce::testing

template <>
struct doctest::StringMaker<cauce::Table> {
  static String convert(const cauce::Table& table) { return ('\n' + to_string(table) + '\n').c_str(); }
};

template <>
struct doctest::StringMaker<cauce::Column> {
  static String convert(const cauce::Column& column) { return toString(cauce::Table{{"", column}}); }
};

template <class T>
struct doctest::StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& items) {
    String text = "[";
    for (const T& item : items) text += toString(item) + " ";
    return text + "]";
  }
};
