#include "wrapped.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>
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

std::vector<std::vector<ScoredRow>> out_of_fold(const Part& part, const Task& task, const InnerFolds& folds) {
  const auto& [classes, codes] = task.labels();
  std::vector<std::vector<ScoredRow>> scored(classes.size());
  for (const auto& [train, test] : folds.split(task)) {
    const Table probabilities =
        part.step.fit(part.select(task.take(train))).predict_proba(task.features().take(test));
    for (std::size_t label = 0; label < classes.size(); ++label) {
      const Column* column = probabilities.find(classes.names()[label]);
      const Array<double> given = column != nullptr ? column->numbers() : std::vector<double>(test.size());
      for (std::size_t i = 0; const std::size_t row : test) {
        scored[label].push_back({given[i++], std::cmp_equal(codes[row], label),
                                 task.weights().empty() ? 1 : task.weights()[row]});
      }
    }
  }
  if (scored[0].empty()) throw DataError{"there are too few rows or groups to hold any out"};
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
