// Prints the test rows of every splitter, a line for each fold, for test_splits.py.
#include <cauce/io/csv.hpp>
#include <cauce/tabular/folds.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace cauce;

int main(int /*argc*/, char** argv) try {
  const Table table = read_csv(argv[1]);
  const Seed seed = std::stoull(argv[2]);
  const Task task{table, {.target = "label", .group = "group"}};
  const auto print = [](std::string_view name, const std::vector<Fold>& folds) {
    for (const auto& [train, test] : folds) fmt::print("[\"{}\", {}, {}]\n", name, train, test);
  };
  print("chance", {split_rows(task, {0.3, seed, SplitBy::chance})});
  print("classes", {split_rows(task, {0.3, seed, SplitBy::classes})});
  print("group", {split_rows(task, {0.3, seed, SplitBy::group})});
  for (const bool shuffle : {false, true}) {
    print("KFold", KFold{4, shuffle, seed}.split(task));
    print("StratifiedKFold", StratifiedKFold{4, shuffle, seed}.split(task));
    print("GroupKFold", GroupKFold{4, shuffle, seed}.split(task));
  }
  print("TimeSeriesSplit", TimeSeriesSplit{.n_splits = 3, .gap = 2, .max_train_size = 30}.split(task));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
