#include "known_levels.hpp"

#include <cauce/core/ascii.hpp>
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <fmt/format.h>

namespace cauce {

void declare_unknown(Options& options, Unknown& member) {
  options.add("handle_unknown", member, {"warn", "error"}, "What a level that training did not have does");
}

void save_unknown(ArchiveWriter& archive, Unknown handle_unknown) {
  archive.put("refuses_unknown", handle_unknown == Unknown::error);
}

Unknown load_unknown(const ArchiveReader& archive) {
  return archive.get<bool>("refuses_unknown") ? Unknown::error : Unknown::warn;
}

Column with_known_levels(const NamedColumn& named, const Dictionary& known, Unknown handle_unknown) {
  Column recoded = recode(named.column, known);
  if (recoded.levels().size() == known.size()) return recoded;

  const std::vector<double> counts = level_totals(recoded);
  Names unknown;
  double rows = 0;
  for (std::size_t code = known.size(); code < counts.size(); ++code) {
    if (counts[code] > 0) unknown.push_back(recoded.levels()[code]);
    rows += counts[code];
  }
  if (unknown.empty()) return recoded;
  const std::string message = fmt::format("column '{}' has {} in {} row{}, which training did not have",
                                          named.name, quoted_list(unknown, 5), rows, rows == 1 ? "" : "s");
  if (handle_unknown == Unknown::error) throw DataError{"{}", message};
  warn(message);
  return recoded;
}

CellRef with_known_levels(RowPlan& plan, const CellRef& input, const Dictionary& known,
                          Unknown handle_unknown) {
  const CellRef recoded = plan.recoded(input, known);
  plan.count_new_levels(recoded);
  if (handle_unknown == Unknown::error) {
    plan.add([recoded, field = input.field] {
      if (*recoded.code != new_level) return;
      throw DataError{"column '{}' has '{}', which training did not have", field->name, *recoded.text};
    });
  }
  return recoded;
}

Column decoded(Array<Code> codes, const Dictionary& known, ColumnType type) {
  Column texts = Column::of_codes(std::move(codes), known);
  const auto parsed = [&]<class T>(T missing) {
    std::vector<T> values{missing};
    for (const std::string& level : known.levels())
      values.push_back(parse_number<T>(level).value_or(missing));
    return looked_up<T>(texts, values, missing);
  };
  if (type == ColumnType::integer) return Column::of_integers(parsed(missing_integer));
  if (type == ColumnType::number) return Column::of_numbers(parsed(missing_number));
  return texts;
}

Table level_rows(const Schema& inputs, std::span<const Dictionary> known) {
  Names features;
  std::vector<std::optional<std::string>> levels;
  for (std::size_t i = 0; i < known.size(); ++i) {
    features.insert(features.end(), known[i].size() + 1, inputs[i].name);
    levels.emplace_back();
    levels.insert(levels.end(), known[i].levels().begin(), known[i].levels().end());
  }
  return {{"feature", Column::of_names(features)}, {"level", Column::of_texts(levels)}};
}

}  // namespace cauce
