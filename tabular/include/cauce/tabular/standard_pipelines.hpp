/// A pipeline for each family of models, with the preparation that suits it.
///
///     const Model model = standard_pipeline("boosting", Kind::classifier).fit(train);
#pragma once

#include <cauce/tabular/builtin_steps.hpp>

namespace cauce {

/// dummy, logistic, ridge, knn, tree, forest, boosting, svm and mlp.
Names family_names();

/// The name of the family's step of this kind; empty if it has none. Throws OptionError for an unknown
/// family.
std::string_view step_of_family(std::string_view family, Kind kind);

/// The steps `prepare` and `model`, with default options. For `mlp`, pass a registry that has the networks.
Step standard_pipeline(std::string_view family, Kind kind, const Registry& registry = builtin_steps());

}  // namespace cauce
