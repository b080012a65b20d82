#include <cauce/core/conformance.hpp>
#include <cauce/core/declarations.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/profile.hpp>
#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/cross_validation.hpp>
#include <cauce/tabular/dummy.hpp>
#include <cauce/tabular/forest.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/neighbors.hpp>
#include <cauce/tabular/search.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

#include "support/reference.hpp"
#include "support/service.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

Task bundled(const std::string& name) {
  return {read_csv(source_path("datasets/" + name + ".csv")), {.target = "target"}};
}

/// The rows that each fit got.
struct Ledger {
  std::mutex mutex;
  std::vector<Rows> fits;
};

/// Passes its input on, and notes the rows that it is fitted on.
struct Spy {
  CAUCE_STEP(Spy);
  using Learned = Passthrough::Learned;

  std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
  int variant = 0;

  static Traits traits() { return Passthrough::traits(); }
  void declare(Options& options) { options.add("variant", variant, "Changes nothing"); }
  Learned learn(const Task& task) const {
    const std::scoped_lock lock{ledger->mutex};
    std::ranges::sort(ledger->fits.emplace_back(to_vector(task.source_rows())));
    return {};
  }
};

/// Predicts a number that its options decide, so that a test can script the scores.
struct Scripted {
  CAUCE_STEP(Scripted);
  using Learned = DummyRegressor::Learned;

  double x = 0;
  double y = 1;
  int z = 0;

  static Traits traits() { return {.kind = Kind::regressor}; }
  void declare(Options& options) {
    options.add("x", x, "The number");
    options.add("y", y, above(0), "Best at 0.01");
    options.add("z", z, "Best at 0");
  }
  Learned learn(const Task& /*task*/) const {
    if (x < -50) throw std::runtime_error{"x is too low"};
    return {x};
  }
};

/// The number itself, and NaN for a negative one.
const Scorer as_given{"given", Better::higher, [](const Outcomes& outcomes) {
                        return outcomes.outputs[0] < 0 ? missing_number : outcomes.outputs[0];
                      }};

/// Its error is least at one point of three dimensions.
struct Bowl : Scripted {
  CAUCE_STEP(Bowl);
  Learned learn(const Task& /*task*/) const { return {std::hypot(x - 1.5, std::log10(y) + 2, z / 4.0)}; }
};

Task zeros() {
  const Column column = Column::of_numbers(std::vector(4, 0.0));
  return {{{"x", column}, {"y", column}}, {.target = "y", .problem = Problem::regression}};
}

/// Checks that each candidate's scores are those of its own cross-validation, bit for bit.
void check_equals_separate_fits(const Step& step, const Space& space, const Task& task) {
  const SearchResults results = GridSearch{step, space, {.cv = 3}}.run(task).results;
  for (std::size_t row = 0; row < results.table.rows(); ++row) {
    Step candidate = step;
    for (const Dimension& dimension : space.grids[0])
      candidate = candidate.with(dimension.path, results.table["param_" + dimension.path].text(row));
    const Column alone =
        cross_validate(candidate, task, {.cv = 3, .metrics = {results.metric}}).folds[results.metric];
    for (std::size_t fold = 0; fold < 3; ++fold) {
      CHECK_MESSAGE(results.table["fold_" + std::to_string(fold + 1)].numbers()[row] == alone.numbers()[fold],
                    candidate.to_json());
    }
  }
}

/// Cancels once this many candidates are finished.
struct Interrupter : Observer {
  explicit Interrupter(std::size_t limit) : left{limit} {}
  void on_progress(const Progress& /*progress*/) override { left -= left > 0 ? 1 : 0; }
  bool cancelled() override { return left == 0; }
  std::atomic<std::size_t> left;
};

}  // namespace

TEST_CASE("the service table's search gives scikit-learn's scores") {
  const Service service;
  const Pipeline pipeline{{"prepare", service.prepare}, {"model", LogisticRegression{}}};
  const Space space =
      Space{{"model.C", {0.1, 1, 10}}} +
      Space{{"model.max_leaf_nodes", {7, 15}},
            {"model", {HistGradientBoostingClassifier{.max_iter = 120, .l2_regularization = 1}}}};
  const auto search = GridSearch{pipeline, space, {.cv = StratifiedKFold{3, true, 12}}}.fit(service.train);
  const Array<double> losses = search->results.table["mean_log_loss"].numbers();
  for (std::size_t i = 0; const std::string c : {"0.1", "1", "10"})
    CHECK(std::abs(losses[i++] - expected_number("/service/logistic/" + c + "/cv_log_loss")) < 1e-4);
  CHECK(std::abs(losses[3] - expected_number("/service/boosting/7/cv_log_loss")) < 0.02);
  CHECK(search->results.best_options.at(0).value == Value{0.1});
  const Outcomes validation = outcomes_of(search, service.validation);
  for (const std::string metric : {"log_loss", "roc_auc", "average_precision", "brier", "f1"})
    CHECK(std::abs(Scorer{metric}(validation)-expected_number("/service/logistic/0.1/validation/" + metric)) <
          1e-4);

  const ScratchFolder folder;
  search.save(folder / "search");
  const Fitted<GridSearch> loaded{load_model(folder / "search")};
  CHECK(loaded.predict_proba(service.test.features()) ==
        search->best().predict_proba(service.test.features()));
  CHECK(loaded.statistics() == search.statistics());
  CHECK(loaded->results.best_score == losses[0]);
}

TEST_CASE("the 480 trees of the walkthrough, by grid, at random and guided") {
  const auto [train, test] = train_test_split(bundled("wine"), {.test_size = 0.2, .seed = 42});
  const Space space{{"criterion", {"gini", "entropy"}},
                    {"max_depth", {"none", 5, 10, 15, 20}},
                    {"min_samples_split", {2, 5, 10, 20}},
                    {"min_samples_leaf", {1, 2, 5, 10}},
                    {"max_features", {"all", "sqrt", "log2"}}};
  const SearchOptions options{.cv = StratifiedKFold{}, .metrics = {"accuracy"}};
  const auto [results, best] = GridSearch{DecisionTreeClassifier{}, space, options}.run(train);
  CHECK(results.table.rows() == 480);
  CHECK(results.best_score == std::ranges::max(results.table["mean_accuracy"].numbers()));
  CHECK(results.best_score == cross_validate(best, train, {.cv = options.cv}).mean("accuracy"));
  for (const SearchResults& drawn : {RandomSearch{best, space, {50}, options}.run(train).results,
                                     TpeSearch{best, space, {50}, options}.run(train).results}) {
    CHECK(drawn.table.rows() == 50);
    CHECK(drawn.best_score <= results.best_score);
    CHECK(drawn.best_score > results.best_score - 0.03);
  }
}

TEST_CASE("shared work gives the very scores of separate fits") {
  const Space limits{
      {"max_depth", {2, "none", 4}}, {"min_samples_split", {30, 2}}, {"max_features", {"all", 2}}};
  const Space forests{
      {"n_estimators", {3, 8, 5}}, {"max_depth", {3, "none"}}, {"max_leaf_nodes", {"none", 6}}};
  const Space rounds{{"max_iter", {40, 3, 15}},
                     {"early_stopping", {"true", "false"}},
                     {"max_bins", {8, 255}},
                     {"seed", {1, 2}}};
  const Space neighbours{{"n_neighbors", {7, 1, 20}}, {"weights", {"uniform", "distance"}}};
  for (const auto& [step, space] : std::vector<std::pair<Step, Space>>{
           {DecisionTreeClassifier{}, limits},
           {DecisionTreeRegressor{}, limits},
           {DecisionTreeClassifier{.ccp_alpha = 0.01}, limits},
           {DecisionTreeClassifier{}, {{"class_weight", {"none", "balanced"}}, {"min_samples_leaf", {1, 9}}}},
           {RandomForestClassifier{}, forests},
           {RandomForestRegressor{}, forests},
           {ExtraTreesClassifier{}, forests},
           {ExtraTreesRegressor{}, forests},
           {HistGradientBoostingClassifier{.learning_rate = 0.4, .n_iter_no_change = 5}, rounds},
           {HistGradientBoostingRegressor{.learning_rate = 0.4, .subsample = 0.8}, rounds},
           {KNeighborsClassifier{}, neighbours},
           {KNeighborsRegressor{}, neighbours}}) {
    check_equals_separate_fits(step, space, conformance_task(step.traits()));
  }
  const Service service;
  check_equals_separate_fits(
      Pipeline{{"prepare", service.prepare}, {"model", KNeighborsClassifier{}}},
      {{"model.n_neighbors", {5, 25}}, {"prepare.num.simpleimputer.strategy", {"mean", "median"}}},
      service.train);
}

TEST_CASE("no held-out row reaches any fit, and each distinct prefix is fitted once a fold") {
  const auto [train, test] = train_test_split(bundled("iris"));
  const Spy first;
  const Spy second;
  const Pipeline pipeline{{"first", first},
                          {"rest", Pipeline{{"second", second}, {"model", KNeighborsClassifier{}}}}};
  const Space space{
      {"rest.model.n_neighbors", {1, 3, 5}}, {"rest.second.variant", {1, 2, 3}}, {"first.variant", {1, 2}}};
  const auto training_sets = [](const Task& task, std::size_t n_splits) {
    std::vector<Task> sets;
    for (const Fold& fold : RoleFolds{n_splits}.split(task)) sets.push_back(task.take(fold.train));
    return sets;
  };
  // Checks that the spy saw each of the tasks so many times, the refitted ones once, and nothing else.
  const auto check_saw = [](const Spy& spy, const std::vector<Task>& tasks, std::size_t times,
                            const std::vector<Task>& refits) {
    std::multiset<Rows> expected;
    const auto expect = [&](const Task& task) {
      Rows rows = to_vector(task.source_rows());
      std::ranges::sort(rows);
      expected.insert(rows);
    };
    for (std::size_t time = 0; time < times; ++time) std::ranges::for_each(tasks, expect);
    std::ranges::for_each(refits, expect);
    const std::vector<Rows> fits = std::exchange(spy.ledger->fits, {});
    CHECK(std::multiset(fits.begin(), fits.end()) == expected);
  };

  for (const std::size_t n_splits : {3, 12}) {
    const SearchOptions options{.cv = n_splits};
    for (const Step& search :
         std::vector<Step>{GridSearch{pipeline, space, options}, RandomSearch{pipeline, space, {18}, options},
                           TpeSearch{pipeline, space, {18}, options}}) {
      search.fit(train);
      check_saw(first, training_sets(train, n_splits), 2, {train});
      check_saw(second, training_sets(train, n_splits), 6, {train});

      cross_validate(search, train, {.cv = 2});
      std::vector<Task> inner;
      for (const Task& outer : training_sets(train, 2))
        std::ranges::move(training_sets(outer, n_splits), std::back_inserter(inner));
      check_saw(first, inner, 2, training_sets(train, 2));
      check_saw(second, inner, 6, training_sets(train, 2));
    }
  }
}

TEST_CASE("a candidate that fails or scores NaN never wins") {
  WarningLog log;
  const ObserverScope scope{log};
  const SearchOptions options{.cv = 2, .metrics = {as_given}};
  const SearchResults results =
      GridSearch{Scripted{}, {{"x", {-1, 0.8, 0.9, 0.9, -99}}}, options}.run(zeros()).results;
  CHECK(results.table["rank"] == Column::of_integers({4, 3, 1, 1, 4}));
  CHECK(results.best_index == 2);
  CHECK(results.table["error"].text(4) == "x is too low");
  CHECK(log.warnings() == Names{"1 of the 5 candidates failed, the first because x is too low"});
  CHECK_FAILS(DataError, "given is NaN", GridSearch{Scripted{}, {{"x", {-1, -2}}}, options}.run(zeros()));

  const Table table =
      GridSearch{KNeighborsClassifier{}, {{"n_neighbors", {500, 5}}}}.run(bundled("iris")).results.table;
  CHECK(table["rank"] == Column::of_integers({2, 1}));
  CHECK(table["error"].text(0) == "n_neighbors is 500, but there are only 120 training rows");
}

TEST_CASE("a search that cannot work is refused before any fit") {
  const Spy spy;
  const auto run = [&](const Space& space, const SearchOptions& options = {}) {
    return GridSearch{Pipeline{spy, {"model", LogisticRegression{}}}, space, options}.fit(bundled("iris"));
  };
  const Space fine{{"model.C", {1, 2}}};
  CHECK_FAILS(OptionError, "grid is empty", run({}));
  CHECK_FAILS(OptionError, "no values for 'model.C'", run({{"model.C", std::vector<double>{}}}));
  CHECK_FAILS(OptionError, "did you mean 'model.C'", run({{"C", {1}}}));
  CHECK_FAILS(OptionError, "has no option 'depth'", run({{"model.depth", {1}}}));
  CHECK_FAILS(OptionError, "has no part 'modle'", run({{"modle", {DummyClassifier{}}}}));
  CHECK_FAILS(OptionError, "above 0", run({{"model.C", {1, -1}}}));
  CHECK_FAILS(OptionError, "is a range", run({{"model.C", uniform(1, 2)}}));
  CHECK_FAILS(OptionError, "both classifiers and regressors", run({{"model", {DummyClassifier{}, Ridge{}}}}));
  CHECK_FAILS(OptionError, "the limit is",
              run({{"model.C", std::vector(1001, 1.0)}, {"model.tol", std::vector(1001, 0.1)}}));
  CHECK_FAILS(OptionError, "scores a regressor", run(fine, {.metrics = {"r2"}}));
  CHECK_FAILS(DataError, "cannot fill", run(fine, {.cv = 200}));
  CHECK_FAILS(OptionError, "time_budget", run(fine, {.time_budget = -1}));
  CHECK_FAILS(OptionError, "above 0", log_uniform(0, 1));
  CHECK(spy.ledger->fits.empty());
}

TEST_CASE("an interrupted search goes on from its journal") {
  const ScratchFolder folder;
  const ThreadLimit one{1};
  const Spy spy;
  const Task task = bundled("iris");
  const auto search = [&](const std::filesystem::path& journal) {
    return TpeSearch{
        Pipeline{spy, LogisticRegression{}},
        {{"logisticregression.C", log_uniform(0.01, 100)}, {"spy.variant", integers(0, 1 << 30)}},
        {20},
        {.cv = 2, .journal = journal}};
  };
  const auto scores = [](const Search::Verdict& verdict) { return verdict.results.table.drop({"seconds"}); };
  const Table unbroken = scores(search({}).run(task));
  {
    Interrupter interrupter{13};
    const ObserverScope scope{interrupter};
    CHECK_THROWS_AS(search(folder / "journal").run(task), Cancelled);
  }
  // As if the process was killed while it wrote the last line.
  resize_file(folder / "journal", file_size(folder / "journal") - 9);
  spy.ledger->fits.clear();
  CHECK(scores(search(folder / "journal").run(task)) == unbroken);
  CHECK(std::exchange(spy.ledger->fits, {}).size() == 2 * (20 - 12));

  search(folder / "journal").run(train_test_split(task).train);
  CHECK(spy.ledger->fits.size() == 2 * 20);
  CHECK_FAILS(FileError, "not a search journal", search(folder.write("notes", "mine")).run(task));
  CHECK(read_text(folder / "notes") == "mine");
}

TEST_CASE("a search out of time makes do with what it has") {
  const ThreadLimit one{1};
  const SearchOptions options{.cv = 2, .metrics = {as_given}, .time_budget = 1e-9};
  const SearchResults results = GridSearch{Scripted{}, {{"x", {-1, 2, 3}}}, options}.run(zeros()).results;
  CHECK(results.table.rows() == 2);
  CHECK(results.best_score == 2);
}

TEST_CASE("draws follow their ranges, and never repeat") {
  const Space space{{"x", uniform(2, 4)}, {"y", log_uniform(1e-4, 1)}, {"z", integers(1, 3)}};
  const Table table = RandomSearch{Scripted{}, space, {2000}, {.cv = 2}}.run(zeros()).results.table;
  const auto share_up_to = [&](const std::string& path, double limit) {
    return std::ranges::count_if(table["param_" + path].numbers(),
                                 [=](double cell) { return cell <= limit; }) /
           2000.0;
  };
  CHECK(std::abs(share_up_to("x", 2.5) - 0.25) < 0.04);
  CHECK(std::abs(share_up_to("y", 1e-2) - 0.5) < 0.04);
  CHECK(std::abs(share_up_to("z", 2) - 2.0 / 3) < 0.04);
  CHECK(TpeSearch{Scripted{}, {{"z", integers(1, 14)}}, {100}, {.cv = 2}}.run(zeros()).results.table.rows() ==
        14);
}

TEST_CASE("a guided search beats a random one at an equal budget, on average over seeds") {
  const Space space{{"x", uniform(-5, 5)}, {"y", log_uniform(1e-5, 1e2)}, {"z", integers(-10, 10)}};
  double guided = 0;
  double random = 0;
  for (Seed seed = 0; seed < 20; ++seed) {
    guided += TpeSearch{Bowl{}, space, {50, seed}, {.cv = 2}}.run(zeros()).results.best_score;
    random += RandomSearch{Bowl{}, space, {50, seed}, {.cv = 2}}.run(zeros()).results.best_score;
  }
  CHECK(guided < 0.7 * random);
}

TEST_CASE("the best model keeps the task's declarations and a profile, to be served alone") {
  const Task task = bundled("wine").with_declarations({{.name = "alcohol", .max = 20}});
  const Model best = GridSearch{DecisionTreeClassifier{}, {{"max_depth", {1, 2}}}}.fit(task)->best();
  CHECK(profile_of(best)->rows == 178);
  CHECK_FAILS(DataError, "alcohol",
              best.predict(task.features().slice(0, 1).with("alcohol", Column::of_numbers({40}))));
}

TEST_CASE("searches conform") {
  const Space space{{"max_depth", {2, 3}}, {"criterion", {"gini", "entropy"}}};
  const DecisionTreeClassifier tree;
  for (const Step& search :
       std::vector<Step>{GridSearch{tree, space}, RandomSearch{tree, space, {2}}, TpeSearch{tree, space}})
    CHECK(check_conformance(search, builtin_steps(), conformance_task(tree.traits())) == Names{});
}
