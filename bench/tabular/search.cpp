#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/decision_tree.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/neighbors.hpp>
#include <cauce/tabular/scalers.hpp>
#include <cauce/tabular/search.hpp>

#include "tasks.hpp"

namespace cauce::bench {
namespace {

/// Times the grid search, with its refit.
Case searching(std::string name, const Step& estimator, const Space& space) {
  return {std::move(name), [=](const Input& input) -> Work {
            const GridSearch search{estimator, space, {.cv = StratifiedKFold{}, .metrics = {"accuracy"}}};
            const auto best_score = std::make_shared<double>();
            return {
                [=, task = task_of(input, "train")] { *best_score = search.fit(task)->results.best_score; },
                [=] { return Quality{{"best_accuracy", *best_score}}; }};
          }};
}

Pipeline prepared(const Step& model) {
  return {
      {"impute", SimpleImputer{.strategy = Impute::median}}, {"scale", StandardScaler{}}, {"model", model}};
}

const Case cases[] = {
    searching("search", DecisionTreeClassifier{},
              {{"criterion", {"gini", "entropy"}},
               {"max_depth", {"none", 5, 10, 15, 20}},
               {"min_samples_split", {2, 5, 10, 20}},
               {"min_samples_leaf", {1, 2, 5, 10}},
               {"max_features", {"all", "sqrt", "log2"}}}),
    searching("search-logistic", prepared(LogisticRegression{}),
              {{"impute.strategy", {"mean", "median"}}, {"model.C", {0.001, 0.01, 0.1, 1.0, 10.0, 100.0}}}),
    searching("search-knn", prepared(KNeighborsClassifier{}),
              {{"model.n_neighbors", {1, 3, 5, 9, 15, 25}}, {"model.weights", {"uniform", "distance"}}}),
    searching("search-boosting",
              prepared(HistGradientBoostingClassifier{.early_stopping = EarlyStopping::off}),
              {{"model.max_leaf_nodes", {7, 31}},
               {"model.learning_rate", {0.05, 0.1}},
               {"model.max_iter", {25, 50, 100}}})};

}  // namespace
}  // namespace cauce::bench
