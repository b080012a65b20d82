#include "read_csv.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/core/parallel.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "csv_body.hpp"
#include "furniture.hpp"
#include "text_column.hpp"

namespace cauce {
namespace {

/// What is asked of one column.
struct Request {
  std::string name;
  bool is_named = true;
  std::optional<Field> field = {};  // The type it must have.
  bool is_inferred = true;          // False for a column that a schema leaves out.

  bool may_be(bool is_that_type) const { return field ? is_that_type : is_inferred; }
  bool may_be_numbers() const { return may_be(field && is_numeric(field->type)); }
  bool may_be_dates() const { return may_be(field && field->type == ColumnType::timestamp); }
};

void validate(const CsvOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw OptionError{"the option 'decimal' is {:?}; expected '.' or ','", *options.decimal};
  }
  if (options.separator && std::string_view{"\"\r\n"}.find(*options.separator) != std::string_view::npos) {
    throw OptionError{"the option 'separator' cannot be {:?}", *options.separator};
  }
}

std::vector<Request> requests_for(const CsvSource& source, const Names& header, const CsvOptions& options) {
  const Schema schema = options.schema.value_or(Schema{});
  const Dictionary expected{schema.names()};
  const Names respelled = respell(header, expected);
  std::map<std::string_view, std::size_t> occurrences;
  for (const std::string& name : respelled) ++occurrences[name];

  std::vector<Request> requests;
  std::map<std::string, std::size_t> positions;
  for (std::size_t position = 0; position < header.size(); ++position) {
    Request request{occurrences[respelled[position]] == 1 ? respelled[position] : header[position]};
    request.is_named = !request.name.empty();
    if (!request.is_named) request.name = fmt::format("column_{}", position + 1);
    if (const auto [first, is_new] = positions.emplace(request.name, position); !is_new) {
      throw DataError{"'{}': columns {} and {} are both named '{}'", source.name, first->second + 1,
                      position + 1, request.name};
    }
    request.is_inferred = !options.schema;
    if (const Code code = expected.find(request.name); code != missing_code) request.field = schema[code];
    requests.push_back(std::move(request));
  }
  for (const std::string& name : options.text) {
    if (!positions.contains(name))
      throw DataError{"'{}' has no column '{}'{}", source.name, name, suggestion(name, header)};
    std::optional<Field>& field = requests[positions[name]].field;
    if (!field || field->type != ColumnType::category) field = Field{name, ColumnType::category};
  }
  return requests;
}

class Reader {
 public:
  Reader(const CsvSource& source, const CsvLayout& layout, const CsvOptions& options, std::size_t block_bytes)
      : options_{options},
        requests_{requests_for(source, layout.names, options)},
        body_{source, layout, block_bytes} {}

  Table read() {
    // The first block usually shows the decimal mark, which spares reading the whole file twice.
    std::optional<char> decimal = options_.decimal;
    if (!decimal && read_plainly('.', 1).proven_decimal() == ',') decimal = ',';
    read_plainly(decimal.value_or('.'));
    if (!decimal && (decimal = proven_decimal()) == ',') read_plainly(',');
    return interpreted({decimal, options_.dates ? options_.dates : proven_dates()});
  }

 private:
  const Reader& read_plainly(char decimal, std::size_t most_blocks = SIZE_MAX) {
    std::vector<CellRules> rules;
    for (const Request& request : requests_) {
      rules.push_back({request.field && !is_numeric(request.field->type), decimal, options_.missing});
    }
    columns_ = body_.read(std::move(rules), most_blocks);
    return *this;
  }

  bool is_text(std::size_t position) const { return columns_[position].type() == ColumnType::category; }

  TextColumn text(std::size_t position) const {
    return {requests_[position].name, columns_[position],
            [this](std::size_t row) { return body_.place(row); }};
  }

  /// A plain 1.234 counts for a point only where nothing speaks for a comma, as it may be a thousand and
  /// more.
  std::optional<char> proven_decimal() const {
    std::optional<char> decimal;
    for (std::size_t position = 0; position < columns_.size() && decimal != ','; ++position) {
      if (!requests_[position].may_be_numbers()) continue;
      if (columns_[position].type() == ColumnType::number) decimal = '.';
      if (const auto proven = is_text(position) ? text(position).proven_decimal() : std::nullopt)
        decimal = proven;
    }
    return decimal;
  }

  /// The order that the columns which show one agree on.
  std::optional<DateOrder> proven_dates() const {
    std::optional<DateOrder> order;
    for (std::size_t position = 0; position < columns_.size(); ++position) {
      if (!is_text(position) || !requests_[position].may_be_dates()) continue;
      const std::optional<DateOrder> proven = text(position).proven_dates();
      if (proven && order && proven != order) return std::nullopt;
      if (proven) order = proven;
    }
    return order;
  }

  Table interpreted(const Conventions& conventions) {
    const std::size_t rows = columns_.front().size();
    parallel_for(columns_.size(), columns_.size() * rows, [&](std::size_t position) {
      const Request& request = requests_[position];
      if (!is_text(position)) return;
      if (request.field) columns_[position] = text(position).as(*request.field, conventions);
      if (!request.field && request.is_inferred) columns_[position] = text(position).inferred(conventions);
    });
    std::vector<NamedColumn> kept;
    for (std::size_t position = 0; position < columns_.size(); ++position) {
      const Request& request = requests_[position];
      const bool is_wanted = request.is_named || request.field || options_.header == false;
      if (is_wanted || !is_filler(columns_[position], position))
        kept.push_back({request.name, columns_[position]});
    }
    const Table table{std::move(kept), rows};
    return ends_in_totals(table) ? table.slice(0, rows - 1) : table;
  }

  const CsvOptions& options_;
  std::vector<Request> requests_;
  CsvBody body_;
  std::vector<Column> columns_;
};

}  // namespace

Table read_csv(const CsvSource& source, const CsvOptions& options, std::size_t block_bytes) {
  validate(options);
  return Reader{source, layout_of(source, options), options, block_bytes}.read();
}

Table read_csv(const std::filesystem::path& path, const CsvOptions& options) {
  const Array<std::byte> bytes = read_file(path);
  return read_csv(utf8_source(path.string(), bytes), options);
}

}  // namespace cauce
