// The main job: from a CSV file to a saved model that tells a penguin's species.
#include <cauce/io.hpp>
#include <cauce/nn/mlp.hpp>
#include <cauce/tabular.hpp>

using namespace cauce;

int main(int argc, char** argv) try {
  ProgressBar bar{stderr};
  const ObserverScope scope{bar};

  const Task task{read_csv(CAUCE_DATASETS "/penguins.csv", {.missing = {"NA"}}), {.target = "species"}};
  const auto [train, test] = train_test_split(task, {.test_size = 0.25, .seed = 42});
  fmt::print("{}\n\n{} rows to train on, {} to test on\n\n", to_string(task.table(), 4), train.rows(),
             test.rows());

  // A pipeline fits its preparation on the training rows alone.
  const ColumnTransformer prepare{
      {"num", numeric_columns, Pipeline{SimpleImputer{.strategy = Impute::median}, StandardScaler{}}},
      {"cat", category_columns, OneHotEncoder{}}};
  const Model baseline = DummyClassifier{}.fit(train);
  const Model logistic = Pipeline{{"prepare", prepare}, {"model", LogisticRegression{}}}.fit(train);
  const MLPClassifier perceptron{
      .hidden_layer_sizes = {16}, .learning_rate_init = 0.01, .tol = 1e-3, .validation_fraction = 0.2};
  const Model network = Pipeline{{"prepare", prepare}, {"model", perceptron}}.fit(train);

  fmt::print("\n{:<10}{:>10}{:>10}\n", "model", "accuracy", "log-loss");
  for (const auto& [name, model] :
       {FittedPart{"baseline", baseline}, {"logistic", logistic}, {"network", network}}) {
    const Evaluation scores = evaluate(model, test);
    fmt::print("{:<10}{:>10.3f}{:>10.3f}\n", name, scores["accuracy"], scores["log_loss"]);
  }

  const std::filesystem::path file =
      argc > 1 ? argv[1] : std::filesystem::path{argv[0]}.replace_filename("penguins.cauce");
  network.save(file);
  const Model loaded = load_model(file);
  const Table rows = test.features().slice(0, 5);
  const Table answers = loaded.predict_proba(rows)
                            .with("predicted", loaded.predict(rows))
                            .with("true", test.target().slice(0, 5));
  fmt::print("\nThe network, saved as {} and loaded again:\n{}\n", file.string(), answers);

  // Or leave the choice to the protocol, which `cauce train` runs too.
  fmt::print("\n{}\n", run_protocol(task));
  return loaded.predict_proba(test.features()) == network.predict_proba(test.features()) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
