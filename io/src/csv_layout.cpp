#include "csv_layout.hpp"

#include <cauce/core/error.hpp>

#include <algorithm>

#include "number_spelling.hpp"

namespace cauce {
namespace {

constexpr std::size_t rows_to_inspect = 40;

/// The median of `measure` over the later half of the rows, which titles do not reach.
template <class Measure>
std::size_t typical(std::span<const CsvRow> rows, Measure measure) {
  std::vector<std::size_t> sizes;
  for (const CsvRow& row : rows.subspan(rows.size() / 2)) sizes.push_back(std::invoke(measure, row));
  std::ranges::sort(sizes);
  return sizes[sizes.size() / 2];
}

std::size_t width_of(const CsvRow& row) { return row.cells.size(); }

/// The separator that cuts the most rows alike. Commas also occur in numbers and names, so they lose a tie.
char likeliest_separator(std::string_view text) {
  char best = ',';
  std::ptrdiff_t most_alike = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    const std::vector<CsvRow> rows = first_rows(text, separator, rows_to_inspect);
    const std::size_t width = rows.empty() ? 0 : typical(rows, width_of);
    const auto alike = std::ranges::count_if(rows, [&](const CsvRow& row) {
      return width_of(row) == width || (width_of(row) > 1 && row.extent() == typical(rows, &CsvRow::extent));
    });
    if (width > 1 && alike > most_alike) std::tie(best, most_alike) = std::pair{separator, alike};
  }
  return best;
}

bool is_number(const std::string& cell) { return spelled_number(cell, '.') || spelled_number(cell, ','); }

/// Whether the numbers among the cells count up by one, as years or column numbers do.
bool counts_up(const CsvRow& row) {
  std::vector<double> numbers;
  for (const std::string& cell : row.cells) {
    if (const auto number = plain_number(cell, '.')) numbers.push_back(*number);
  }
  const auto breaks_run = [](double a, double b) { return b != a + 1; };
  return numbers.size() > 1 && std::ranges::adjacent_find(numbers, breaks_run) == numbers.end();
}

/// Whether the first row has numbers, and has them wherever the second does.
bool starts_with_data(std::span<const CsvRow> rows) {
  const Names& first = rows.front().cells;
  if (std::ranges::none_of(first, is_number) || counts_up(rows.front())) return false;
  const Names& second = rows[rows.size() > 1 ? 1 : 0].cells;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (is_number(second[i]) && !is_number(first[i]) && !is_missing_marker(first[i])) return false;
  }
  return true;
}

/// The position of the header. A title ends sooner than the table's rows do.
std::size_t header_position(std::span<const CsvRow> rows) {
  const std::size_t extent = typical(rows, &CsvRow::extent);
  const auto is_full = [&](const CsvRow& row) { return row.extent() >= extent; };
  const std::size_t full = std::ranges::find_if(rows, is_full) - rows.begin();
  const bool follows_short_header =
      full > 0 && rows[full - 1].extent() > 1 && starts_with_data(rows.subspan(full));
  return follows_short_header ? full - 1 : full;
}

}  // namespace

CsvLayout layout_of(const CsvSource& source, const CsvOptions& options) {
  std::string_view text = source.text;
  std::optional<char> separator = options.separator;
  if (text.starts_with("sep=") && text.find_first_of("\r\n") == 5) {  // Excel's way to declare it.
    separator = separator.value_or(text[4]);
    text.remove_prefix(5);
  }
  if (!separator) separator = likeliest_separator(text);
  const std::vector<CsvRow> rows = first_rows(text, *separator, rows_to_inspect);
  if (rows.empty()) throw DataError{"'{}' is empty", source.name};
  const std::size_t width = typical(rows, width_of);
  if (options.header == false) return {*separator, Names(width), text};

  const auto table = std::span{rows}.subspan(header_position(rows));
  const CsvRow& header = table.front();
  if (!options.header && starts_with_data(table)) {
    throw DataError{"{}: {} look like data, not names; set the option 'header' to true or false",
                    source.place(&header.text.front()), quoted_list(header.cells, 4)};
  }
  // Rows may end in more empty cells than the header does, or fewer.
  Names names = header.cells;
  if (header.extent() >= typical(rows, &CsvRow::extent)) names.resize(std::max(width, header.extent()));
  return {*separator, std::move(names), {header.text.end(), text.end()}};
}

}  // namespace cauce
