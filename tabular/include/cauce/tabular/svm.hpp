/// Support vector machines for classes and for numbers.
///
///     const Model model = Pipeline{StandardScaler{}, SVC{.C = 10}}.fit(train);
///     const Table margins = decision_function(model, new_rows);
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/core/step.hpp>
#include <cauce/tabular/class_weight.hpp>

namespace cauce {

/// How alike two rows a and b are.
enum class Kernel {
  linear,  ///< a.b
  rbf,     ///< exp(-gamma |a - b|^2)
  poly,    ///< (gamma a.b + coef0)^degree
};

/// A kernel with its constants settled.
struct KernelFunction {
  Kernel kind = Kernel::rbf;  ///< The formula.
  double gamma = 1;           ///< The number that "scale" or "auto" stood for, or the one given.
  double coef0 = 0;           ///< The polynomial's constant.
  int degree = 3;             ///< The polynomial's degree.
};

/// What an SVM learns. It has one decision value for each pair of classes, in the order (0, 1), (0, 2), ...,
/// (1, 2), ..., where a positive value favours the second. A regressor has a single one.
struct SupportVectors {
  /// The vectors in the form that prediction reads.
  struct Prepared;

  KernelFunction kernel;           ///< The kernel that was used.
  Table vectors;                   ///< Their features, class after class. Repeated rows count as one.
  Array<std::size_t> source_rows;  ///< Their positions in the table that the task was made from.
  Array<std::size_t> counts;       ///< How many each class has. A regressor has one count.
  Array<double> dual_coef;         ///< Row r has each vector's factor against the r-th of the other classes.
  Array<double> intercepts;        ///< One for each decision value.
  Array<double> coef;              ///< For the linear kernel, a row of weights for each decision value.
  std::shared_ptr<const Prepared> prepared;  ///< For cauce's own use.
};

/// Separates each pair of classes by the widest margin.
struct SVC {
  CAUCE_STEP(SVC);

  double C = 1;  ///< The cost of a row inside the margin. NOLINT(readability-identifier-naming)
  Kernel kernel = Kernel::rbf;  ///< How alike two rows are.
  int degree = 3;               ///< For the polynomial kernel.
  /// A number; "scale", for 1 / (features * variance of all cells); or "auto", for 1 / features.
  Value gamma = "scale";
  double coef0 = 0;  ///< For the polynomial kernel.
  /// Whether to calibrate probabilities on held-out folds; the likeliest class is then the prediction. If
  /// not, fitting is faster, the margins decide, and the probabilities are only a fixed function of them.
  bool probability = true;
  double tol = 1e-3;                         ///< The largest violation of optimality that is accepted.
  double cache_size = 200;                   ///< The most megabytes of kernel rows kept, over all threads.
  ClassWeight class_weight = "none";         ///< Multiplies C for the rows of each class.
  std::optional<std::size_t> max_iter = {};  ///< The solver warns and stops after this many steps.
  Seed seed = 0;                             ///< Deals the rows into calibration folds.

  /// The machine, and how its decision values become probabilities.
  struct Learned {
    SupportVectors support;  ///< Gives the decision values.
    Array<double> sigmoids;  ///< For each pair a slope and an intercept; empty if not calibrated.

    Array<double> predict(const Table& table) const;
    /// The linear kernel's weights by feature name; for the others, the support vectors of each class.
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.kind = Kind::classifier}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Fits the flattest function that stays within `epsilon` of most targets.
struct SVR {
  CAUCE_STEP(SVR);

  double C = 1;                 ///< The cost of each unit of error. NOLINT(readability-identifier-naming)
  double epsilon = 0.1;         ///< An error up to this size costs nothing.
  Kernel kernel = Kernel::rbf;  ///< How alike two rows are.
  int degree = 3;               ///< For the polynomial kernel.
  Value gamma = "scale";        ///< As in SVC.
  double coef0 = 0;             ///< For the polynomial kernel.
  double tol = 1e-3;            ///< The largest violation of optimality that is accepted.
  double cache_size = 200;      ///< The most megabytes of kernel rows kept.
  std::optional<std::size_t> max_iter = {};  ///< The solver warns and stops after this many steps.

  /// The machine.
  struct Learned {
    SupportVectors support;  ///< Its decision value is the prediction.

    Array<double> predict(const Table& table) const;
    /// The linear kernel's weights by feature name; for the others, the number of support vectors.
    Table statistics(const Signature& signature) const;
    void plan_row(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const;
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  static Traits traits() { return {.kind = Kind::regressor}; }
  void declare(Options& options);
  Learned learn(const Task& task) const;
};

/// Which decision values an SVC with three classes or more gives. Both are as in scikit-learn.
enum class DecisionShape {
  ovr,  ///< A column for each class: its votes, plus less than a third that follows its margins.
  ovo,  ///< A column `<a> vs <b>` for each pair, positive in favour of a.
};

/// The decision values of an SVC, or of a pipeline that ends in one. With two classes there is one column,
/// named after the second and positive in its favour.
Table decision_function(const Model& model, const Table& table, DecisionShape shape = DecisionShape::ovr);

}  // namespace cauce
