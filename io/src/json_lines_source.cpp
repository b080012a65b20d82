// JSON Lines, whose values Arrow gives as they are written. They then read as the cells of a CSV file do.
#include <arrow/array.h>
#include <arrow/chunked_array.h>
#include <arrow/json/parser.h>
#include <cauce/core/json_depth.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <algorithm>
#include <map>

#include "arrow_columns.hpp"
#include "arrow_status.hpp"
#include "cell_space.hpp"
#include "read_limits.hpp"
#include "text_source.hpp"

namespace cauce {
namespace {

/// Arrow fills a cell for every row and key of a block, so rows whose keys all differ need small blocks.
constexpr std::size_t most_block_bytes = 32 << 10;

class JsonBlock : public ParsedBlock {
 public:
  JsonBlock(const TextFile& file, const TextBlock& block, std::shared_ptr<const Dictionary> names = {})
      : block_{block}, names_{std::move(names)} {
    std::unique_ptr<arrow::json::BlockParser> parser;
    check(arrow::json::BlockParser::Make(arrow::system_memory_pool(), arrow::json::ParseOptions::Defaults(),
                                         &parser));
    check(parser->ReserveScalarStorage(block.bytes.size()));
    const arrow::Status status = parser->Parse(std::make_shared<arrow::Buffer>(block.text()));
    rows_ = parser->num_rows();
    if (!status.ok()) {
      const std::string& cause = status.message();
      throw DataError{"{}: {:.200}", file.place(line_offset(rows_)),
                      cause.substr(0, cause.rfind(" in row "))};
    }
    std::shared_ptr<arrow::Array> objects;
    check(parser->Finish(&objects));
    leaves_ = leaves_of("", std::make_shared<arrow::ChunkedArray>(objects));
    for (Leaf& leaf : leaves_) leaf.name.erase(0, 1);
    if (!names_) return;
    by_position_.resize(names_->size());
    for (const Leaf& leaf : leaves_) {
      const Code position = names_->find(leaf.name);
      if (position == missing_code || leaf.cells->type()->id() == arrow::Type::NA) continue;
      if (by_position_[position] != nullptr)
        throw DataError{"'{}' has two columns named '{}'", file.name(), leaf.name};
      by_position_[position] = leaf.cells->chunk(0).get();
    }
  }

  std::span<const Leaf> leaves() const { return leaves_; }
  std::size_t rows() const override { return rows_; }
  std::size_t offset_of(std::size_t row) const override { return line_offset(row); }

  std::span<const std::string_view> column(std::size_t position) override {
    cells_.assign(rows_, {});
    const arrow::Array* array = by_position_[position];
    const auto fill = [&](auto cell) {
      for (std::size_t row = 0; row < rows_; ++row) {
        if (array->IsValid(row)) cells_[row] = cell(row);
      }
    };
    if (const auto* booleans = dynamic_cast<const arrow::BooleanArray*>(array)) {
      fill([&](std::size_t row) { return booleans->Value(row) ? "true" : "false"; });
    } else if (const auto* tokens = dynamic_cast<const arrow::DictionaryArray*>(array)) {
      const auto& texts = static_cast<const arrow::StringArray&>(*tokens->dictionary());
      const auto& indices = static_cast<const arrow::Int32Array&>(*tokens->indices());
      fill([&](std::size_t row) { return without_space_around(texts.GetView(indices.Value(row))); });
    }
    return cells_;
  }

 private:
  std::size_t line_offset(std::size_t row) const {
    constexpr std::string_view space = " \t\r\n";
    const std::string_view text = block_.text();
    std::size_t start = text.find_first_not_of(space);
    for (; row > 0; --row) start = text.find_first_not_of(space, text.find_first_of("\r\n", start));
    return block_.offset + std::min(start, text.size() - 1);
  }

  const TextBlock& block_;
  std::shared_ptr<const Dictionary> names_;
  std::size_t rows_ = 0;
  std::vector<Leaf> leaves_;
  std::vector<const arrow::Array*> by_position_;
  std::vector<std::string_view> cells_;
};

/// The keys of a whole file, in order of first appearance.
class Keys {
 public:
  void add(std::span<const Leaf> leaves) {
    for (const auto& [name, cells] : leaves) {
      const auto [entry, is_new] = kinds_.try_emplace(name, Kind::null);
      if (is_new) order_.push_back(name);
      const arrow::Type::type type = cells->type()->id();
      const Kind kind = type == arrow::Type::NA     ? Kind::null
                        : type == arrow::Type::LIST ? Kind::list
                                                    : Kind::value;
      entry->second = std::max(entry->second, kind);
    }
  }

  std::size_t size() const { return order_.size(); }

  /// The keys that are columns. Those that hold lists are added to `unread`.
  Names columns(Names& unread) const {
    Names names;
    for (const std::string& name : order_) {
      const auto member = kinds_.lower_bound(name + '.');
      const bool is_object = member != kinds_.end() && member->first.starts_with(name + '.');
      const Kind kind = kinds_.at(name);
      if (kind != Kind::null || !is_object) (kind == Kind::list ? unread : names).push_back(name);
    }
    return names;
  }

 private:
  enum class Kind { null, value, list };

  Names order_;
  std::map<std::string, Kind> kinds_;
};

/// Any line may bring a new key, so this takes a pass over the file.
Keys keys_of(const TextFile& file, const BlockReader& next) {
  struct Seen {
    std::vector<Leaf> leaves;
    std::size_t rows = 0;
    std::size_t end = 0;
  };
  Keys keys;
  std::size_t rows = 0;
  for (std::size_t most = 1;; most = 8 * thread_count()) {
    throw_if_cancelled();
    std::vector<Seen> round(most);
    round.resize(on_next_blocks(next, most, [&](std::size_t i, const TextBlock& block) {
      file.require_text(block);
      if (const auto offset = too_deep_at(block.text()))
        throw DataError{"{}: its JSON nests more than {} deep", file.place(block.offset + *offset),
                        max_json_depth};
      const JsonBlock parsed{file, block};
      round[i] = {{}, parsed.rows(), block.offset + block.bytes.size()};
      for (const auto& [name, cells] : parsed.leaves())
        round[i].leaves.push_back(
            {name, std::make_shared<arrow::ChunkedArray>(arrow::ArrayVector{}, cells->type())});
    }));
    for (const Seen& seen : round) {
      keys.add(seen.leaves);
      rows += seen.rows;
      if (keys.size() <= max_columns &&
          rows * keys.size() <= std::max(max_cells_per_byte * seen.end, std::size_t{1} << 26))
        continue;
      throw DataError{
          "{}: {} rows have {} keys among them; the limits are {} columns, and {} cells for each byte",
          file.place(seen.end - 1),
          rows,
          keys.size(),
          max_columns,
          max_cells_per_byte};
    }
    if (round.size() < most) return keys;
  }
}

}  // namespace

TableSource json_lines_source(const TextFile& file, const ReadOptions& options) {
  const auto open = [file](std::size_t block_bytes) {
    return blocks_of(file, 0, std::min(block_bytes, most_block_bytes),
                     [](std::string_view text, bool is_last) {
                       return is_last ? text.size() : text.find_last_of("\r\n") + 1;
                     });
  };
  Names unread;
  Names header = keys_of(file, open(most_block_bytes)).columns(unread);
  warn_of_unread(file.name(), unread, options);
  if (header.empty()) throw DataError{"'{}' has no columns", file.name()};
  const auto parse = [file, names = std::make_shared<const Dictionary>(header)](const TextBlock& block) {
    return std::make_unique<JsonBlock>(file, block, names);
  };
  return text_source({file, open, parse}, std::move(header), Notation::point);
}

}  // namespace cauce
