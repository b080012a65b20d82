#include "text_source.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <map>

#include "column_pieces.hpp"
#include "read_limits.hpp"

namespace cauce {
namespace {

/// Some blocks that can be read more than once.
struct Blocks {
  std::function<BlockReader()> open;
  std::size_t expected_bytes;
};

struct BlockPieces {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  std::vector<ColumnPiece> columns = {};
};

BlockPieces pieces_of(const TextFormat& format, const TextBlock& block, std::span<const CellRules> rules) {
  format.file.require_text(block);
  const std::unique_ptr<ParsedBlock> parsed = format.parse(block);
  BlockPieces pieces{parsed->rows(), block.bytes.size()};
  pieces.columns.reserve(rules.size());
  for (std::size_t position = 0; const CellRules& rule : rules) {
    pieces.columns.push_back(rule.is_wanted ? piece_of(parsed->column(position), rule)
                                            : EmptyCells{pieces.rows});
    ++position;
  }
  return pieces;
}

/// Reads the blocks a few at a time. A column that turns out to be text is read as text from then on.
std::vector<ColumnBuilder> build(const TextFormat& format, const Blocks& blocks, std::span<CellRules> rules) {
  std::vector<ColumnBuilder> builders(rules.size());
  const BlockReader next = blocks.open();
  std::size_t rows = 0;
  std::size_t bytes = 0;
  // The first block goes alone, since it shows most of the text columns. A small file wakes no thread.
  for (std::size_t most = 1;; most = bytes < usual_block_bytes / 2 ? 1 : 8 * thread_count()) {
    throw_if_cancelled();
    std::vector<BlockPieces> round(most);
    round.resize(on_next_blocks(next, most, [&](std::size_t i, const TextBlock& block) {
      round[i] = pieces_of(format, block, rules);
    }));
    const std::size_t rows_before = rows;
    for (const BlockPieces& pieces : round) {
      rows += pieces.rows;
      bytes += pieces.bytes;
    }
    if (round.empty()) return builders;

    const double share_left = static_cast<double>(std::max(blocks.expected_bytes, bytes) - bytes) / bytes;
    const std::size_t expected_rows = rows * (1 + 1.25 * share_left);
    parallel_for(rules.size(), rules.size() * (rows - rows_before), [&](std::size_t position) {
      for (BlockPieces& pieces : round)
        builders[position].append(std::exchange(pieces.columns[position], {}), expected_rows);
      if (builders[position].is_text()) rules[position].may_be_numbers = rules[position].may_be_dates = false;
    });
    if (round.size() < most) return builders;
  }
}

std::vector<Column> read_columns(const TextFormat& format, const Blocks& blocks,
                                 std::vector<CellRules> rules) {
  std::vector<ColumnBuilder> builders = build(format, blocks, rules);
  if (std::ranges::any_of(builders, &ColumnBuilder::is_mixed)) {
    for (std::size_t position = 0; position < rules.size(); ++position)
      rules[position].is_wanted = builders[position].is_mixed();
    for (std::size_t position = 0; ColumnBuilder& again : build(format, blocks, rules)) {
      if (rules[position].is_wanted) builders[position] = std::move(again);
      ++position;
    }
  }
  std::vector<Column> columns(builders.size());
  parallel_for(columns.size(), blocks.expected_bytes / 8,
               [&](std::size_t position) { columns[position] = std::move(builders[position]).finish(); });
  return columns;
}

/// Finds the line of a row. Many columns may each have a fault, so it parses the blocks before them only
/// once.
class RowFinder {
 public:
  RowFinder(TextFormat format, Blocks blocks) : format_{std::move(format)}, blocks_{std::move(blocks)} {}

  std::string place(std::size_t row) {
    const std::scoped_lock lock{mutex_};
    if (!places_.contains(row)) places_.emplace(row, format_.file.place(offset_of(row)));
    return places_[row];
  }

 private:
  std::size_t offset_of(std::size_t row) {
    const BlockReader next = blocks_.open();
    for (std::size_t i = 0; const std::optional<TextBlock> block = next(); ++i) {
      if (i == block_rows_.size()) block_rows_.push_back(format_.parse(*block)->rows());
      if (row < block_rows_[i]) return format_.parse(*block)->offset_of(row);
      row -= block_rows_[i];
    }
    throw FileError{"'{}' changed while it was read", format_.file.name()};
  }

  TextFormat format_;
  Blocks blocks_;
  std::mutex mutex_;
  Rows block_rows_;
  std::map<std::size_t, std::string> places_;
};

Portion portion_of(const TextFormat& format, const Blocks& blocks) {
  return {[=](std::span<const CellRules> rules) {
            return read_columns(format, blocks, {rules.begin(), rules.end()});
          },
          std::bind_front(&RowFinder::place, std::make_shared<RowFinder>(format, blocks))};
}

std::optional<Portion> next_portion(const TextFormat& format, const BlockReader& next,
                                    std::size_t least_bytes) {
  std::vector<TextBlock> held;
  std::size_t bytes = 0;
  while (held.empty() || bytes < least_bytes) {
    std::optional<TextBlock> block = next();
    if (!block) break;
    bytes += held.emplace_back(*std::move(block)).bytes.size();
  }
  if (held.empty()) return std::nullopt;
  const auto open = [held = std::move(held)] {
    return [held, i = std::size_t{0}]() mutable {
      return i < held.size() ? std::optional{held[i++]} : std::nullopt;
    };
  };
  return portion_of(format, {open, bytes});
}

}  // namespace

TableSource text_source(const TextFormat& format, Names header, Notation notation) {
  // Each block costs a little for every column, so a wide table needs larger ones.
  const auto blocks_for = [format, width = header.size()](std::size_t bytes) {
    constexpr std::size_t columns_per_block = 256;
    return format.open(std::min(bytes * (1 + width / columns_per_block), std::size_t{16} << 20));
  };
  const auto whole = [=](std::size_t block_bytes) {
    return portion_of(format, {[=] { return blocks_for(block_bytes); }, format.file.input().known_size()});
  };
  const auto open = [=](std::size_t bytes) -> PortionReader {
    return [format, bytes, next = blocks_for(std::min(bytes, usual_block_bytes))] {
      return next_portion(format, next, bytes / 2 + bytes / 4);
    };
  };
  return {format.file.name(), std::move(header), notation, whole, open};
}

BlockReader blocks_of(const TextFile& file, std::size_t offset, std::size_t block_bytes,
                      RowCutter whole_rows) {
  const auto window = std::make_shared<TextWindow>(file);
  window->skip(offset);
  return [=, whole_rows = std::move(whole_rows)]() -> std::optional<TextBlock> {
    for (std::size_t size = block_bytes;; size = std::min(2 * size, max_row_bytes)) {
      const std::string_view text = window->peek(size);
      if (text.empty()) return std::nullopt;
      const bool is_last = text.size() < size;
      if (const std::size_t whole = whole_rows(text, is_last); whole > 0) return window->take(whole);
      if (is_last) throw DataError{"{}: a quote is never closed", file.place(window->offset())};
      if (size == max_row_bytes) {
        throw DataError{"{}: the row is past the limit of {} MiB, or a quote is never closed",
                        file.place(window->offset()), max_row_bytes >> 20};
      }
    }
  };
}

std::size_t on_next_blocks(const BlockReader& next, std::size_t most,
                           const std::function<void(std::size_t, const TextBlock&)>& work) {
  // A thread reads its block just before it parses it, while the text is in its cache.
  std::mutex reading;
  std::size_t count = 0;
  std::atomic<bool> is_over = false;
  std::vector<std::exception_ptr> errors(most);
  parallel_for(most, [&](std::size_t /*turn*/) {
    std::unique_lock lock{reading};
    if (is_over) return;
    const std::size_t i = count;
    try {
      const std::optional<TextBlock> block = next();
      if (!block) return is_over.store(true);
      ++count;
      lock.unlock();
      work(i, *block);
    } catch (...) {
      errors[i] = std::current_exception();
      is_over = true;
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return count;
}

}  // namespace cauce
