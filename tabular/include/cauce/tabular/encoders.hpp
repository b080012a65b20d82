/// Steps that turn categories into numbers. They take the values of a numeric column as categories too.
///
///     OneHotEncoder{.min_frequency = 10}
#pragma once

#include <cauce/core/step.hpp>
#include <cauce/tabular/folds.hpp>

namespace cauce {

/// What an encoder does with a level that it did not see in training.
enum class Unknown {
  warn,   ///< Gives the encoder's neutral value, and names the level in a warning.
  error,  ///< Throws DataError, naming the column and the level.
};

/// Which level a OneHotEncoder leaves without a feature.
enum class DropLevel {
  none,       ///< No level.
  first,      ///< Each column's first.
  if_binary,  ///< The first of a column with two.
};

/// Gives each level a 0/1 feature, `<column>_<level>`. If training had missing cells, they are the level
/// `nan`. An unknown level gives all zeros. The output stays as codes, so many levels cost no more memory
/// than few.
struct OneHotEncoder {
  CAUCE_STEP(OneHotEncoder);

  Unknown handle_unknown = Unknown::warn;  ///< What a new level does.
  double min_frequency = 0;                ///< Levels with fewer rows share the feature `infrequent`.
  std::optional<std::size_t> max_categories =
      {};                            ///< The most features a column; the rarest levels share one.
  DropLevel drop = DropLevel::none;  ///< Which level gets no feature.

  /// One column's features.
  struct Encoding {
    Dictionary known;     ///< The levels seen in training, sorted.
    Dictionary features;  ///< The levels of the output.
    Array<Code> slots;  ///< The feature of a missing cell, then of each known level; `missing_code` for none.
    Code unknown = missing_code;  ///< The feature of a new level, which only an imported encoder has.
  };

  /// The features of each column.
  struct Learned {
    std::vector<Encoding> encodings;
    Unknown handle_unknown = Unknown::warn;

    Table transform(const Table& table) const;
    Table inverse_transform(const Table& table, const Signature& signature) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true, .takes_categories = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Numbers each column's levels from 0. A missing cell stays missing, and an unknown level gives -1.
struct OrdinalEncoder {
  CAUCE_STEP(OrdinalEncoder);

  Names order = {};  ///< The levels of every column, lowest first. By default they are sorted.
  Unknown handle_unknown = Unknown::warn;  ///< What a new level does.

  /// The levels of each column, by their number.
  struct Learned {
    std::vector<Dictionary> levels;
    Unknown handle_unknown = Unknown::warn;

    Table transform(const Table& table) const;
    Table inverse_transform(const Table& table, const Signature& signature) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true, .takes_categories = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Replaces a level by the target's mean among its rows, shrunk toward the overall mean, which an unknown
/// level gets. With two classes that is the second one's share; with more, there is a column
/// `<column>_<label>` for each.
///
/// The training output is cross-fitted, so that no row sees its own target, its group's, or a later one.
struct TargetEncoder {
  CAUCE_STEP(TargetEncoder);

  std::optional<double> smooth = {};  ///< How many rows the overall mean counts as; by default, estimated.
  InnerFolds folds = {};              ///< The folds of the training output.
  Unknown handle_unknown = Unknown::warn;  ///< What a new level does.

  /// One column's values.
  struct Encoding {
    Dictionary known;      ///< The levels seen in training, sorted.
    Array<double> values;  ///< For each output, the value of a missing cell and then of each level.
  };

  /// The values of each column.
  struct Learned {
    std::vector<Encoding> encodings;
    Names labels;         ///< The classes, if there are more than two.
    Array<double> means;  ///< The overall mean of each output.
    Unknown handle_unknown = Unknown::warn;

    Table transform(const Table& table) const;
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true, .takes_categories = true}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
  std::pair<Learned, Table> learn_transform(const Task& task) const;
};

}  // namespace cauce
