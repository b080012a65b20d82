#include "wrapped.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/cross_validation.hpp>
#include <cauce/tabular/linear.hpp>

#include "families.hpp"

namespace cauce {

Wrapped::Wrapped() : Wrapped{LogisticRegression{}} {}

const Part& classifier_in(const Wrapped& wrapped, std::string_view owner) {
  if (wrapped.parts.size() == 1 && wrapped.parts[0].step.traits().kind == Kind::classifier)
    return wrapped.parts[0];
  throw OptionError{"{} must have one part, a classifier", owner};
}

Traits wrapper_traits(const Wrapped& wrapped, bool uses_folds) {
  Traits traits = composite_traits(wrapped.parts);
  traits.kind = Kind::classifier;
  if (uses_folds) traits.exemptions.push_back({Check::weights, "copies of a row fall in different folds"});
  return traits;
}

std::vector<std::vector<ScoredRow>> held_out_scores(const Part& part, const Task& task,
                                                    const InnerFolds& folds) {
  const GivenFolds given{folds.split(task)};
  if (given.folds.empty()) throw DataError{"there are too few rows or groups to hold any out"};
  const Outcomes outcomes = out_of_fold(part.step, part.select(task), given).outcomes;
  std::vector<std::vector<ScoredRow>> scored(outcomes.labels.size());
  for (Code label = 0; std::vector<ScoredRow>& rows : scored) {
    for (std::size_t row = 0; const double probability : outcomes.probabilities(label)) {
      rows.push_back({probability, outcomes.truth[row] == label, outcomes.weight(row)});
      ++row;
    }
    ++label;
  }
  return scored;
}

std::vector<FittedPart> load_classifier(const ArchiveReader& archive, const Signature& signature) {
  std::vector<FittedPart> parts = archive.parts();
  archive.require(parts.size() == 1 && parts[0].model.classes().names() == signature.classes.names(),
                  "a wrapper holds one classifier, with its classes");
  return parts;
}

Registry with_wrappers(const Registry& registry) {
  return registry.with<CalibratedClassifier, ThresholdClassifier, TransformedTargetRegressor>();
}

}  // namespace cauce
