// From columns as they are written to the table that they mean.
#pragma once

#include "table_source.hpp"
#include "text_column.hpp"

namespace cauce {

/// Reads a source whole or in portions, and remembers what they show of its spelling.
class TableReader {
 public:
  /// Throws DataError if a name repeats, or the options name a column that the source lacks.
  TableReader(TableSource source, const ReadOptions& options);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  /// All the rows. The result does not depend on `block_bytes`.
  Table read_whole(std::size_t block_bytes = usual_block_bytes);
  /// The next portion's rows. The first decides the types that the options do not.
  Table read_next(const Portion& portion);
  /// How the rows so far were spelled.
  Conventions conventions() const;

 private:
  /// What is asked of one column, and what it has shown.
  struct Request {
    std::string name;
    bool is_named = true;
    bool is_kept = true;
    bool is_inferred = true;          // Whether text may turn out to be numbers or dates.
    std::optional<Field> field = {};  // The type it must have.
    std::optional<DateOrder> dates = {};
    std::string sign = {};

    bool may_be_numbers() const { return field ? is_numeric(field->type) : is_inferred; }
    bool may_be_dates() const { return field ? field->type == ColumnType::timestamp : is_inferred; }
  };

  void make_requests();
  Request& request_named(const std::string& name);
  std::optional<char> guessed_decimal() const;
  std::vector<Column> read_plainly(const Portion& portion, std::optional<char> decimal) const;
  TextColumn text(const Portion& portion, std::span<const Column> columns, std::size_t position) const;
  std::optional<char> proven_decimal(const Portion& portion, std::span<const Column> columns,
                                     std::optional<char> read_with) const;
  std::vector<Column> read_and_learn(const Portion& portion);
  void look_ahead();
  Spelling settled_spelling() const;
  Column interpreted(const TextColumn& written, Request& request, Spelling spelling) const;
  Table read(const Portion& portion);

  TableSource source_;
  ReadOptions options_;
  std::vector<Request> requests_;
  Names faults_;
  std::optional<char> decimal_;
  std::optional<char> guess_;  // Stands in for `decimal_` until that is proven.
  bool has_seen_all_ = false;
};

}  // namespace cauce
