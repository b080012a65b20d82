// Prints the folds of every splitter and the value of every metric, as JSON lines, for test_selection.py.
#include <cauce/io/csv.hpp>
#include <cauce/tabular/folds.hpp>
#include <cauce/tabular/metrics.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace cauce;

namespace {

void print_folds(const Table& table, Seed seed) {
  const Task task{table, {.target = "label", .group = "group"}};
  const auto print = [&](std::string_view name, const Splitter& splitter) {
    for (const auto& [train, test] : splitter.split(task))
      fmt::print("[\"{}\", {}, {}]\n", name, train, test);
  };
  print("ShuffleSplit", ShuffleSplit{3, 0.3, seed});
  print("StratifiedShuffleSplit", StratifiedShuffleSplit{3, 0.3, seed});
  print("GroupShuffleSplit", GroupShuffleSplit{3, 0.3, seed});
  for (const bool shuffle : {false, true}) {
    print("KFold", KFold{4, shuffle, seed});
    print("StratifiedKFold", StratifiedKFold{4, shuffle, seed});
    print("GroupKFold", GroupKFold{4, shuffle, seed});
    print("StratifiedGroupKFold", StratifiedGroupKFold{4, shuffle, seed});
  }
  print("RepeatedKFold", RepeatedKFold{4, 3, seed});
  print("RepeatedStratifiedKFold", RepeatedStratifiedKFold{4, 3, seed});
  print("TimeSeriesSplit", TimeSeriesSplit{.n_splits = 3, .gap = 2, .max_train_size = 30});
  print("LeaveOneOut", LeaveOneOut{});
  print("LeaveOneGroupOut", LeaveOneGroupOut{});
  PredefinedSplit predefined;
  for (const std::int64_t group : table["group"].integers())
    predefined.test_fold.push_back(group % 4 * 2 - 1);
  print("PredefinedSplit", predefined);
}

void print_curves(const Table& table) {
  const auto print = [](const Table& curve) {
    for (const auto& [name, column] : curve.columns()) {
      if (name != "label" && name != "threshold") fmt::print("{}\n", column.numbers());
    }
  };
  const Column& truth = table["truth"];
  const Column& scores = table["score"];
  const Column& predicted = table["predicted"];
  const Array<double> weights = table["weight"].numbers();
  print(roc_curve(truth, scores, "b", weights));
  print(precision_recall_curve(truth, scores, "b", weights));
  print(calibration_curve(truth, scores, "b", 8));
  print(classification_report(truth, predicted, weights));
  fmt::print("{}\n",
             std::vector{roc_auc(truth, scores, "b", weights), average_precision(truth, scores, "b", weights),
                         brier(truth, scores, "b", weights), mcc(truth, predicted, weights),
                         precision(truth, predicted, "b", weights),
                         recall(truth, predicted, Averaging::macro, weights),
                         f1(truth, predicted, Averaging::weighted, weights)});
}

}  // namespace

/// With a seed it prints folds, and with none metrics.
int main(int argc, char** argv) try {
  const Table table = read_csv(argv[1]);
  if (argc > 2) {
    print_folds(table, std::stoull(argv[2]));
  } else {
    print_curves(table);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
