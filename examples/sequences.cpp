// Trains a GRU to classify the sequences of a long-form CSV, which has one row for each step.
//
//     sequences [TRAIN.csv [TEST.csv]] [--sequence COLUMN] [--order COLUMN] [--target COLUMN] [--save FOLDER]
//
// The columns are `sequence`, `step` and `label` by default, and every other numeric one is a feature. With
// no test file, a quarter of the sequences are held out. With no file at all, it makes up noisy waves.
//
// The folder gets gru.cauce, and the held-out steps.csv and answers.csv to try serving/serve_sequences on.
#include <cauce/core/pipeline.hpp>
#include <cauce/core/progress_bar.hpp>
#include <cauce/data/sequence_dataset.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/nn/network_file.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/nn/trainer.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>
#include <cauce/tabular/split.hpp>

#include <torch/optim/adamw.h>

using namespace cauce;

namespace {

constexpr double least_accuracy_on_waves = 0.9;

struct Arguments {
  std::vector<std::string> files;
  std::string folder;
  LongForm columns{
      .sequence = "sequence", .order = "step", .target = "label", .problem = Problem::classification};
};

Arguments parse(std::span<char*> words) {
  Arguments arguments;
  const std::map<std::string_view, std::string*> flags{{"--sequence", &arguments.columns.sequence},
                                                       {"--order", &arguments.columns.order},
                                                       {"--target", &arguments.columns.target},
                                                       {"--save", &arguments.folder}};
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (const auto flag = flags.find(words[i]); flag != flags.end() && i + 1 < words.size()) {
      *flag->second = words[++i];
    } else if (words[i][0] != '-' && arguments.files.size() < 2) {
      arguments.files.emplace_back(words[i]);
    } else {
      throw OptionError{
          "usage: sequences [TRAIN.csv [TEST.csv]] [--sequence COLUMN] [--order COLUMN] [--target COLUMN] "
          "[--save FOLDER]"};
    }
  }
  return arguments;
}

/// Waves of 10 to 40 steps, whose class is their frequency.
Table waves() {
  std::map<std::string, std::vector<double>> cells;
  Random random{1};
  for (int sequence = 0; sequence < 600; ++sequence) {
    const int label = sequence % 3;
    const double phase = random.uniform(0, 6.3);
    for (std::size_t step = 0, length = 10 + random.below(31); step < length; ++step) {
      cells["sequence"].push_back(sequence);
      cells["step"].push_back(step);
      cells["label"].push_back(label);
      cells["wave"].push_back(std::sin(phase + 0.4 * (1 + label) * step) + 0.3 * random.normal());
      cells["noise"].push_back(random.normal());
    }
  }
  std::vector<NamedColumn> columns;
  columns.reserve(cells.size());
  for (const auto& [name, numbers] : cells) columns.push_back({name, Column::of_numbers(numbers)});
  return Table{std::move(columns)};
}

TrainTest steps_of(const Arguments& arguments) {
  const auto& [files, folder, columns] = arguments;
  const Task first = long_form(files.empty() ? waves() : read_csv(files[0]), columns);
  return files.size() < 2 ? train_test_split(first)
                          : TrainTest{first, long_form(read_csv(files[1]), columns)};
}

}  // namespace

int main(int argc, char** argv) try {
  const Arguments arguments = parse({argv, argv + argc});
  const auto [train, test] = steps_of(arguments);

  ProgressBar bar{stderr};
  const ObserverScope scope{bar};
  const auto [preparation, prepared] =
      Pipeline{{"fill", numeric_columns, SimpleImputer{}}, {"scale", StandardScaler{}}}.fit_transform(train);
  const SequenceDataset sequences{prepared};
  const SequenceDataset unseen{preparation.transform(test), {.classes = sequences.classes()}};
  DataLoader training{sequences, {.batch_size = 32, .shuffle = true}};
  DataLoader held_out{unseen, {.batch_size = 256}};

  SequenceClassifier net{
      SequenceClassifierOptions{.input_size = sequences.sequences().steps().size(1),
                                .classes = static_cast<std::int64_t>(sequences.classes().size()),
                                .bidirectional = true,
                                .dropout = 0.2}};
  torch::optim::AdamW adam{net->parameters(), 0.01};
  Trainer{net,
          adam,
          CrossEntropy{},
          {.epochs = 30, .schedule = CosineLR{.warmup_steps = 20}, .clip_grad_norm = 1}}
      .fit(training);

  const Figures scores =
      Trainer{net, adam, CrossEntropy{}, {.metrics = {accuracy_metric()}}}.evaluate(held_out);
  fmt::print("{} held-out sequences: accuracy {:.4f}, log-loss {:.4f}\n", unseen.size(),
             scores.at("accuracy"), scores.at("loss"));

  if (const std::filesystem::path folder = arguments.folder; !folder.empty()) {
    std::filesystem::create_directories(folder);
    save_network(folder / "gru.cauce", *net, {.preparation = preparation, .labels = sequences.classes()});
    write_csv(test.table(), folder / "steps.csv");
    net->eval();
    std::vector<at::Tensor> answers;
    for (const auto& batch : held_out) answers.push_back(net->forward(batch.x).detach().softmax(1));
    write_csv(to_table(at::cat(answers)).with("sequence", unseen.ids()), folder / "answers.csv");
  }
  return arguments.files.empty() && scores.at("accuracy") < least_accuracy_on_waves ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
