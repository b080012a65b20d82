// What the wrappers of a classifier share.
#pragma once

#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/wrappers.hpp>

#include "kernels/sigmoid.hpp"

namespace cauce {

/// The one part. Throws OptionError, naming `owner`, unless it is a classifier.
const Part& classifier_in(const Wrapped& wrapped, std::string_view owner);

/// `uses_folds` exempts it from the check on weights.
Traits wrapper_traits(const Wrapped& wrapped, bool uses_folds);

/// For each class, the probability that each row got from a fit without it. A row that no fold tests is left
/// out.
std::vector<std::vector<ScoredRow>> held_out_scores(const Part& part, const Task& task,
                                                    const InnerFolds& folds);

/// The one fitted part, which must have the wrapper's classes.
std::vector<FittedPart> load_classifier(const ArchiveReader& archive, const Signature& signature);

}  // namespace cauce
