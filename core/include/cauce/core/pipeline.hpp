/// Steps in a row, fitted and saved as one.
///
///     Pipeline scale{SimpleImputer{}, StandardScaler{}};
///     Pipeline pipeline{{"prepare", scale}, {"model", LogisticRegression{}}};
#pragma once

#include <cauce/core/step.hpp>

namespace cauce {

/// Each step learns from the training output of the one before. All but the last must be transformers, and
/// the pipeline is of the last one's kind.
struct Pipeline {
  CAUCE_STEP(Pipeline);

  Pipeline() = default;
  Pipeline(std::initializer_list<Part> steps) : parts(with_names(steps)) {}
  explicit Pipeline(std::vector<Part> steps) : parts(with_names(std::move(steps))) {}

  std::vector<Part> parts;  ///< The steps, in order.

  /// The fitted steps.
  struct Learned {
    std::vector<FittedPart> parts;

    Table transform(const Table& table) const;
    Table inverse_transform(Table table, const Signature& signature) const;
    Array<double> predict(const Table& table) const;
    Rows choose(const Array<double>& outputs) const { return parts.back().model.choose(outputs); }
    void plan_row(RowPlan& plan) const;
    void plan_inverse(RowPlan& plan) const;
    void save(ArchiveWriter& archive) const { archive.put_parts(parts); }
    static Learned load(const ArchiveReader& archive, const Signature& signature);
  };

  Traits traits() const;
  void declare(Options& options) { options.add_parts(parts); }
  Names inputs(const Table& features) const;
  Learned learn(const Task& task) const;
  std::pair<Learned, Table> learn_transform(const Task& task) const;
};

/// The traits of a transformer that leaves all checking to its parts, and shares their exemptions.
Traits composite_traits(std::span<const Part> parts);

}  // namespace cauce
