// Finding the table in a file: its separator, its header, and where its rows begin.
#include <cauce/core/error.hpp>

#include <algorithm>
#include <cmath>

#include "csv_parser.hpp"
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

/// The separator that cuts the most rows alike. Commas also occur in numbers and names, so they lose a tie.
char likeliest_separator(const TextFile& file) {
  char best = ',';
  std::ptrdiff_t most_alike = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    const std::vector<CsvRow> rows = first_rows(file, 0, separator, rows_to_inspect);
    if (rows.empty()) continue;
    const std::size_t width = typical(rows, &CsvRow::width);
    const std::size_t extent = typical(rows, &CsvRow::extent);
    const auto alike = std::ranges::count_if(rows, [&](const CsvRow& row) {
      return row.width == width || (row.width > 1 && row.extent() == extent);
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
    if (const double number = plain_number(cell, '.'); !std::isnan(number)) numbers.push_back(number);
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

/// The separator that a first line such as "sep=;" declares, as Excel reads it.
std::optional<char> declared_separator(const TextFile& file) {
  TextWindow window{file};
  const std::string_view start = window.peek(6);
  if (!start.starts_with("sep=") || start.find_first_of("\r\n") != 5) return std::nullopt;
  return start[4];
}

}  // namespace

TableSource csv_source(const TextFile& file, const ReadOptions& options) {
  if (file.input().starts_with("PK\3\4"))
    throw DataError{"'{}' is a workbook or a zip archive; save the table as CSV", file.name()};
  const std::optional<char> declared = declared_separator(file);
  const std::size_t start = declared ? 5 : 0;
  const std::optional<char> given = options.separator ? options.separator : declared;
  const char separator = given ? *given : likeliest_separator(file);
  const auto source = [&](Names names, std::size_t body) {
    const TextFormat format = csv_format(file, body, separator, names.size());
    // Programs write semicolons where a comma is the decimal mark.
    return text_source(format, std::move(names),
                       separator == ';' ? Notation::either : Notation::likely_point);
  };

  const std::vector<CsvRow> rows = first_rows(file, start, separator, rows_to_inspect);
  for (const CsvRow& row : rows) file.require_text(row.text);
  if (rows.empty()) {
    // The first row may also be too long, which reading it as a block reports.
    const BlockReader next = csv_format(file, start, separator, 1).open(usual_block_bytes);
    while (next()) continue;
    throw DataError{"'{}' is empty", file.name()};
  }
  const std::size_t width = typical(rows, &CsvRow::width);
  if (options.header == false) return source(Names(width), start);

  const auto table = std::span{rows}.subspan(header_position(rows));
  const CsvRow& header = table.front();
  if (!options.header && starts_with_data(table)) {
    throw DataError{"{}: {} look like data, not names; set the option 'header' to true or false",
                    file.place(header.text.offset), quoted_list(header.cells, 4)};
  }
  // Rows may end in more empty cells than the header does, or fewer.
  Names names = header.cells;
  if (header.extent() >= typical(rows, &CsvRow::extent)) names.resize(std::max(width, header.extent()));
  return source(std::move(names), header.text.offset + header.text.bytes.size());
}

}  // namespace cauce
