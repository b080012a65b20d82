#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/chunked_array.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/float16.h>
#include <arrow/util/utf8.h>
#include <arrow/visit_type_inline.h>
#include <cauce/core/ascii.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/io/arrow.hpp>

#include <algorithm>
#include <array>

#include "arrow_columns.hpp"
#include "arrow_status.hpp"
#include "coder.hpp"

namespace cauce {
namespace {

constexpr std::int64_t microseconds_per_day = 86'400'000'000;

/// How many of a unit make a second.
std::int64_t per_second(arrow::TimeUnit::type unit) {
  constexpr std::array counts{1, 1'000, 1'000'000, 1'000'000'000};
  return counts.at(unit);
}

/// Makes a column of a leaf. Arrow picks the `Visit` for its type.
class Conversion {
 public:
  explicit Conversion(const Leaf& leaf) : leaf_{leaf} {}

  Column run() {
    check(arrow::VisitTypeInline(*leaf_.cells->type(), this));
    return result_;
  }

  template <class Type>
  arrow::Status Visit(const Type& type) {  // NOLINT(readability-identifier-naming)
    result_ = convert(type);
    return arrow::Status::OK();
  }

 private:
  template <class Type>
  using ArrayOf = arrow::TypeTraits<Type>::ArrayType;

  [[noreturn]] void fail(std::string_view fault) const {
    throw DataError{"column '{}' {}", leaf_.name, fault};
  }

  /// For each row, `read(array, i)`, or `missing` for a null.
  template <class Type, class T, class Read>
  Array<T> mapped(T missing, Read read) const {
    Buffer<T> cells{static_cast<std::size_t>(leaf_.cells->length())};
    for (T* next = cells.data(); const auto& chunk : leaf_.cells->chunks()) {
      const auto& array = static_cast<const ArrayOf<Type>&>(*chunk);
      const bool has_nulls = array.null_count() > 0;
      for (std::int64_t i = 0; i < array.length(); ++i)
        *next++ = has_nulls && array.IsNull(i) ? missing : static_cast<T>(read(array, i));
    }
    return cells;
  }

  /// The values as they are stored, without copying if they are all there and in one piece.
  template <class Type, class T>
  Array<T> stored(T missing) const {
    if constexpr (std::same_as<typename Type::c_type, T>) {
      if (leaf_.cells->num_chunks() == 1 && leaf_.cells->null_count() == 0) {
        const auto array = std::static_pointer_cast<ArrayOf<Type>>(leaf_.cells->chunk(0));
        if (reinterpret_cast<std::uintptr_t>(array->raw_values()) % alignof(T) == 0)
          return {{array->raw_values(), static_cast<std::size_t>(array->length())}, array};
      }
    }
    return mapped<Type>(missing, [](const auto& array, std::int64_t i) { return array.Value(i); });
  }

  template <class Type, class Spell>
  Column texts(Spell spell) const {
    Coder<std::string> coder;
    Array<Code> codes =
        mapped<Type>(missing_code, [&](const auto& array, std::int64_t i) { return coder(spell(array, i)); });
    Names levels = std::move(coder).levels();
    arrow::util::InitializeUTF8();
    if (!std::ranges::all_of(levels, [](std::string_view level) { return arrow::util::ValidateUTF8(level); }))
      fail("holds bytes that are not UTF-8 text");
    return Column::of_codes(std::move(codes), Dictionary{std::move(levels)});
  }

  /// Integers or, if one is too large for that, their digits as text, as in a CSV file.
  template <class Type, class Spell>
  Column integers_unless_too_large(const Array<std::int64_t>& integers, Spell spell) const {
    Column column = Column::of_integers(integers);
    return std::cmp_equal(column.missing_count(), leaf_.cells->null_count()) ? column : texts<Type>(spell);
  }

  template <class Type>
  Column timestamps(std::int64_t multiplier, std::int64_t divisor = 1) const {
    if (multiplier == 1 && divisor == 1) return Column::of_timestamps(stored<Type>(missing_integer));
    return Column::of_timestamps(mapped<Type>(missing_integer, [&](const auto& array, std::int64_t i) {
      const std::int64_t value = array.Value(i);
      std::int64_t moment = value / divisor - (value % divisor < 0 ? 1 : 0);
      if (__builtin_mul_overflow(moment, multiplier, &moment)) fail("has a date too far from today");
      return moment;
    }));
  }

  template <class Type>
  Column integers() const {
    const auto digits = [](const auto& array, std::int64_t i) { return std::to_string(array.Value(i)); };
    if constexpr (std::same_as<Type, arrow::UInt64Type>) {
      const auto read = [](const auto& array, std::int64_t i) -> std::int64_t {
        return std::in_range<std::int64_t>(array.Value(i)) ? array.Value(i) : missing_integer;
      };
      return integers_unless_too_large<Type>(mapped<Type>(missing_integer, read), digits);
    } else {
      return integers_unless_too_large<Type>(stored<Type>(missing_integer), digits);
    }
  }

  /// By way of their digits, so that they round as the same numbers in a CSV file do.
  template <class Type>
  Column decimals(const Type& type) const {
    const auto digits = [](const auto& array, std::int64_t i) { return array.FormatValue(i); };
    const auto parsed = [&]<class T>(T missing) {
      return mapped<Type>(missing, [&](const auto& array, std::int64_t i) {
        return parse_number<T>(digits(array, i)).value_or(missing);
      });
    };
    if (type.scale() == 0) return integers_unless_too_large<Type>(parsed(missing_integer), digits);
    return Column::of_numbers(parsed(missing_number));
  }

  /// Each chunk has a dictionary of its own, so the values of all are converted together, and a null last.
  Column decoded(const arrow::DictionaryType& type) const {
    arrow::ArrayVector dictionaries;
    Rows rows;
    std::size_t first = 0;
    for (const auto& chunk : leaf_.cells->chunks()) {
      const auto& array = static_cast<const arrow::DictionaryArray&>(*chunk);
      check(array.ValidateFull());
      for (std::int64_t i = 0; i < array.length(); ++i)
        rows.push_back(array.IsNull(i) ? SIZE_MAX : first + array.GetValueIndex(i));
      first += dictionaries.emplace_back(array.dictionary())->length();
    }
    std::ranges::replace(rows, SIZE_MAX, first);
    dictionaries.push_back(checked(arrow::MakeArrayOfNull(type.value_type(), 1)));
    return column_of({leaf_.name, std::make_shared<arrow::ChunkedArray>(dictionaries)}).take(rows);
  }

  template <class Type>
  Column convert(const Type& type) const {
    using std::same_as;
    if constexpr (same_as<Type, arrow::NullType>) {
      return Column::of_missing(ColumnType::integer, leaf_.cells->length());
    } else if constexpr (same_as<Type, arrow::BooleanType>) {
      return texts<Type>([](const auto& array, std::int64_t i) { return array.Value(i) ? "true" : "false"; });
    } else if constexpr (arrow::is_integer_type<Type>::value) {
      return integers<Type>();
    } else if constexpr (same_as<Type, arrow::DoubleType>) {
      return Column::of_numbers(stored<Type>(missing_number));
    } else if constexpr (same_as<Type, arrow::FloatType>) {
      return Column::of_floats(stored<Type>(static_cast<float>(missing_number)));
    } else if constexpr (same_as<Type, arrow::HalfFloatType>) {
      return Column::of_numbers(mapped<Type>(missing_number, [](const auto& array, std::int64_t i) {
        return arrow::util::Float16::FromBits(array.Value(i)).ToDouble();
      }));
    } else if constexpr (arrow::is_decimal_type<Type>::value) {
      return decimals(type);
    } else if constexpr (arrow::is_base_binary_type<Type>::value ||
                         arrow::is_binary_view_like_type<Type>::value) {
      return texts<Type>([](const auto& array, std::int64_t i) { return array.GetView(i); });
    } else if constexpr (same_as<Type, arrow::TimestampType>) {
      const std::int64_t count = per_second(type.unit());
      return timestamps<Type>(std::max<std::int64_t>(1'000'000 / count, 1),
                              std::max<std::int64_t>(count / 1'000'000, 1));
    } else if constexpr (arrow::is_date_type<Type>::value) {
      return timestamps<Type>(same_as<Type, arrow::Date32Type> ? microseconds_per_day : 1000);
    } else if constexpr (arrow::is_time_type<Type>::value || same_as<Type, arrow::DurationType>) {
      return Column::of_numbers(mapped<Type>(missing_number, [&](const auto& array, std::int64_t i) {
        return static_cast<double>(array.Value(i)) / per_second(type.unit());
      }));
    } else if constexpr (same_as<Type, arrow::DictionaryType>) {
      return decoded(type);
    } else {
      fail("has the type " + type.ToString() + ", which a table cannot hold");
    }
  }

  const Leaf& leaf_;
  Column result_;
};

Table table_of(const arrow::Table& table) {
  const std::vector<Leaf> leaves = leaves_of(table);
  std::vector<NamedColumn> columns(leaves.size());
  parallel_for(leaves.size(), leaves.size() * table.num_rows(),
               [&](std::size_t i) { columns[i] = {leaves[i].name, column_of(leaves[i])}; });
  return {std::move(columns), static_cast<std::size_t>(table.num_rows())};
}

}  // namespace

std::vector<Leaf> leaves_of(const std::string& name, const std::shared_ptr<arrow::ChunkedArray>& cells) {
  const arrow::DataType& type = *cells->type();
  if (type.id() != arrow::Type::STRUCT) return {{name, cells}};
  std::vector<Leaf> leaves;
  for (int member = 0; const auto& inner : checked(cells->Flatten(arrow::system_memory_pool())))
    std::ranges::move(leaves_of(name + '.' + type.field(member++)->name(), inner),
                      std::back_inserter(leaves));
  return leaves;
}

std::vector<Leaf> leaves_of(const arrow::Table& table) {
  std::vector<Leaf> leaves;
  for (int i = 0; i < table.num_columns(); ++i)
    std::ranges::move(leaves_of(table.field(i)->name(), table.column(i)), std::back_inserter(leaves));
  return leaves;
}

bool is_convertible(const arrow::DataType& type) try {
  column_of({"", std::make_shared<arrow::ChunkedArray>(arrow::ArrayVector{}, type.GetSharedPtr())});
  return true;
} catch (const DataError&) {
  return false;
}

Column column_of(const Leaf& leaf) { return Conversion{leaf}.run(); }

Table import_arrow(ArrowArray* array, ArrowSchema* schema) {
  return table_of(
      *checked(arrow::Table::FromRecordBatches({checked(arrow::ImportRecordBatch(array, schema))})));
}

Table import_arrow(ArrowArrayStream* stream) {
  return table_of(*checked(checked(arrow::ImportRecordBatchReader(stream))->ToTable()));
}

}  // namespace cauce
