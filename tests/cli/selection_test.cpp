#include "shell.hpp"
#include "support/reference.hpp"

using namespace cauce;
using namespace cauce::testing;
using doctest::Approx;

TEST_CASE_FIXTURE(Shell, "cv gives scikit-learn's scores") {
  write("spec.json", R"({"step": "LogisticRegression"})");
  const std::string command = "cauce cv data/iris.csv --target target --spec spec.json";
  const auto in_order = json(command + " --no-shuffle");
  const auto shuffled = json(command + " --seed 42 --metric accuracy,f1_macro");
  for (std::size_t fold = 0; fold < 5; ++fold) {
    CHECK(in_order["folds"][fold]["accuracy"] ==
          expected_numbers("/iris/stratified_5/logistic_accuracy")[fold]);
    CHECK(shuffled["folds"][fold]["accuracy"] ==
          expected_numbers("/iris/stratified_5_seed_42/logistic_accuracy")[fold]);
  }
  CHECK(in_order["scores"]["accuracy"].get<double>() == Approx{146.0 / 150});
  CHECK(shuffled["scores"].size() == 2);
  check_fails(2, "did you mean 'accuracy'", command + " --metric acuracy");
  check_fails(2, "scores a regressor", command + " --metric rmse");
  check_fails(1, "cannot fill 200 folds", command + " --folds 200");
}

TEST_CASE_FIXTURE(Shell, "search tries lists, steps and ranges, and saves the best") {
  const std::string command = "cauce search data/wine.csv --target target --model logistic ";
  const auto grid = json(command + "--grid model.C=1e-6,1 prepare.num.scale.with_mean=true,false -o best");
  CHECK(grid["candidates"].size() == 4);
  CHECK(grid["best"]["options"]["model.C"] == 1);
  CHECK(grid["best"]["score"].get<double>() ==
        Approx{json("cauce cv data/wine.csv --target target --model logistic")["scores"]["log_loss"]
                   .get<double>()});
  CHECK(json("cauce evaluate best data/wine.csv --metric mcc")["scores"]["mcc"].get<double>() == Approx{1});

  CHECK(json(command + "--grid model=DummyClassifier,SVC")["best"]["options"]["model"] == "SVC");
  CHECK(json(command + "--grid model.C=log_uniform:0.01:10 --random 7")["candidates"].size() == 7);
  const std::string guided = command + "--grid model.C=uniform:1:2 --tpe 12 --journal notes";
  // The second run has the first one's seconds, so it read them.
  CHECK(json(guided)["candidates"] == json(guided)["candidates"]);
  check_fails(2, "did you mean 'model.C'", command + "--grid C=1,2");
  check_fails(2, "no values", command + "--grid model.C=");
  check_fails(2, "is a range", command + "--grid model.C=uniform:1:2");
}

TEST_CASE_FIXTURE(Shell, "train stops on a leak until it is dropped or allowed") {
  const std::string command = "cauce train data/service_leak.csv --target incidencia ";
  check_fails(1, "Pass --drop 'resultado_posterior' or --allow 'resultado_posterior'", command + "-o model");
  CHECK(!exists(path() / "model"));
  CHECK(json(command + "--allow resultado_posterior")["test"]["accuracy"] == 1);

  const auto honest = json(command + "--drop resultado_posterior --metric f1 -o model --protocol record");
  CHECK(honest["test"]["log_loss"] < honest["baseline"]["log_loss"]);
  CHECK(honest["positive"] == "1");
  CHECK(json("cauce inspect model")["schema"].size() == 5);
  const auto record = nlohmann::json::parse(read_text(path() / "record"));
  CHECK(record["scores"]["test"] == honest["test"]);
  CHECK(record["criterion"]["better"] == "higher");
  CHECK(record["threshold"] == 0.5);
  CHECK(record["test_rows"].size() == 300);
  check_fails(2, "choose another name", command + "-o same --protocol ./same");
}
