/// Different steps for different columns.
///
///     ColumnTransformer prepare{{"num", numeric_columns, StandardScaler{}}, {"cat", {"canal"},
///     OneHotEncoder{}}};
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// What becomes of the columns that no part picks.
enum class Remainder { drop, passthrough };

/// Gives each part its columns, and puts their outputs side by side. A part that picks no column is left out.
struct ColumnTransformer {
  CAUCE_STEP(ColumnTransformer);

  ColumnTransformer() = default;
  ColumnTransformer(std::initializer_list<Part> steps) : parts(with_names(steps)) {}
  explicit ColumnTransformer(std::vector<Part> steps) : parts(with_names(std::move(steps))) {}

  std::vector<Part> parts;                ///< The transformers, each with its columns.
  Remainder remainder = Remainder::drop;  ///< If kept, they are the last part, named "remainder".
  bool prefix_names = true;               ///< Whether an output is named `<part>__<column>`.

  /// The fitted parts.
  struct Learned {
    std::vector<FittedPart> parts;
    bool prefix_names = true;

    Table transform(const Table& table) const;
    Table inverse_transform(const Table& table, const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  Traits traits() const;
  void declare(Options& options);
  Names inputs(const Table& features) const;
  Learned learn(const Task& task) const;
  std::pair<Learned, Table> learn_transform(const Task& task) const;
};

/// Gives its columns as they are.
struct Passthrough {
  CAUCE_STEP(Passthrough);

  /// It learns nothing.
  struct Learned {
    static Table transform(const Table& table) { return table; }
    static Table inverse_transform(const Table& table, const Signature& /*signature*/) { return table; }
    static void plan_row(RowPlan& plan);
    static void plan_inverse(RowPlan& plan) { plan_row(plan); }
    static void save(ArchiveWriter& /*archive*/) {}
    static Learned load(const ArchiveReader& /*archive*/, const Signature& /*signature*/) { return {}; }
  };

  static Traits traits() {
    return {.takes_missing = true, .takes_categories = true, .takes_timestamps = true};
  }
  static void declare(Options& /*options*/) {}
  static Learned learn(const Task& /*task*/) { return {}; }
};

/// Reads no column and gives none. In a ColumnTransformer it keeps its columns out of the remainder.
struct Drop : Passthrough {
  CAUCE_STEP(Drop);

  static Names inputs(const Table& /*features*/) { return {}; }
};

}  // namespace cauce
