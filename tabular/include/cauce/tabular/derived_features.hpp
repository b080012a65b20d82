/// Steps that compute new features from each row's own cells.
///
///     Table in_thousands(const Table& table);
///     using InThousands = FunctionTransformer<"InThousands", in_thousands>;
///     const Model model = load_model("prices.cauce", builtin_steps().with<InThousands>());
#pragma once

#include <cauce/core/step.hpp>

#include <algorithm>

namespace cauce {

/// Gives the products of the features up to a degree, named as in `a^2 b`.
struct PolynomialFeatures {
  CAUCE_STEP(PolynomialFeatures);

  /// The most features that it gives.
  static constexpr std::size_t max_features = 1'000'000;

  std::size_t degree = 2;         ///< The most factors in a product.
  bool interaction_only = false;  ///< Whether no feature is multiplied by itself.
  bool include_bias = true;       ///< Whether the first output is a column of ones, named `1`.

  /// It learns nothing but keeps its options.
  struct Learned {
    std::size_t degree = 2;
    bool interaction_only = false;
    bool include_bias = true;

    Table transform(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.takes_missing = true}; }
  void declare(Options& options);
  Learned learn(const Task& /*task*/) const { return {degree, interaction_only, include_bias}; }
};

/// Replaces each timestamp column by numbers, `<column>_<part>`, in UTC. Other columns stay as they are.
struct DateParts {
  CAUCE_STEP(DateParts);

  /// Any of: days (since 1970), year, quarter, month, day, day_of_year, weekday (Monday is 0), hour and
  /// minute.
  Names extract = {"days", "year", "month", "day", "weekday", "hour"};
  bool differences = true;  ///< Whether each pair of columns gives `<later>_minus_<earlier>`, in days.

  /// It learns nothing but keeps its options.
  struct Learned {
    Names date_parts;
    bool differences = true;

    Table transform(const Table& table) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() {
    return {.takes_missing = true, .takes_categories = true, .takes_timestamps = true};
  }
  void declare(Options& options);
  Learned learn(const Task& /*task*/) const { return {extract, differences}; }
};

/// A text as a template argument.
template <std::size_t Size>
struct StepName {
  constexpr StepName(const char (&text)[Size]) { std::ranges::copy(text, letters); }
  char letters[Size] = {};
};

/// Your own function of a table as a step, with its inverse if it has one. A model file holds only its name,
/// so the program that loads one must register it. The function treats each row by itself, and takes a table
/// of no rows too.
template <StepName Name, Table (*Function)(const Table&), Table (*Inverse)(const Table&) = nullptr>
struct FunctionTransformer {
  static constexpr std::string_view name = Name.letters;  ///< What the model file calls it.

  /// Under its sanitizers, GCC cannot compare a function with null while compiling, but it can compare types.
  template <decltype(Inverse) Pointer>
  using Constant = std::integral_constant<decltype(Inverse), Pointer>;

  /// It learns nothing.
  struct Learned {
    static Table transform(const Table& table) { return Function(table); }
    static Table inverse_transform(const Table& table, const Signature& /*signature*/)
      requires(!std::same_as<Constant<Inverse>, Constant<nullptr>>)
    {
      return Inverse(table);
    }
    static void save(ArchiveWriter& /*archive*/) {}
    static Learned load(const ArchiveReader& /*archive*/, const Signature& /*signature*/) { return {}; }
  };

  /// As every step's.
  Model fit(const Task& task) const { return Step{*this}.fit(task); }
  FitOutput<> fit_transform(const Task& task) const { return Step{*this}.fit_transform(task); }

  static Traits traits() {
    return {.takes_missing = true, .takes_categories = true, .takes_timestamps = true};
  }
  static void declare(Options& /*options*/) {}
  static Learned learn(const Task& /*task*/) { return {}; }
};

/// The table with log(1 + |x|), with the sign of x, in each numeric column.
Table signed_log(const Table& table);
/// The inverse of `signed_log`.
Table signed_exp(const Table& table);

/// Pulls in a long tail. For values of 0 and above it is log(1 + x).
struct SignedLog : FunctionTransformer<"SignedLog", signed_log, signed_exp> {
  CAUCE_STEP(SignedLog);

  /// It learns nothing.
  struct Learned : FunctionTransformer::Learned {
    static void plan_row(RowPlan& plan);
    static void plan_inverse(RowPlan& plan);
    static Learned load(const ArchiveReader& /*archive*/, const Signature& /*signature*/) { return {}; }
  };

  static Learned learn(const Task& /*task*/) { return {}; }
};

}  // namespace cauce
