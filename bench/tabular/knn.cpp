#include <cauce/tabular/neighbors.hpp>

#include "tasks.hpp"

namespace cauce::bench {
namespace {

Step neighbors_for(const Input& input, const Task& task) {
  const auto option = [&](const std::string& key, std::int64_t fallback) {
    return input.shape.contains(key) ? input.shape.at(key) : fallback;
  };
  const std::size_t k = option("neighbors", 5);
  const auto metric = static_cast<Distance>(option("metric", 0));
  if (task.roles().problem == Problem::regression)
    return KNeighborsRegressor{.n_neighbors = k, .metric = metric};
  return KNeighborsClassifier{.n_neighbors = k, .metric = metric};
}

Work fitting_and_querying(const Input& input) {
  const Task train = task_of(input, "train");
  const Step step = neighbors_for(input, train);
  const auto fresh = [](const Table& table) { return table.slice(0, table.rows()); };
  return {[=, queries = task_of(input, "test").features()] {
            step.fit({fresh(train.table()), train.roles()}).predict(fresh(queries));
          },
          [=, &input] { return held_out_quality(step.fit(train), input); }};
}

const Case knn{"knn", fitting_and_querying};

}  // namespace
}  // namespace cauce::bench
