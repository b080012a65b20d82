#include <cauce/core/observer.hpp>
#include <cauce/tabular/scalers.hpp>

#include <torch/optim/adagrad.h>
#include <torch/optim/adamw.h>
#include <torch/optim/lbfgs.h>
#include <torch/optim/rmsprop.h>

#include <set>

#include "support.hpp"

using namespace cauce;
using namespace cauce::testing;
namespace fs = std::filesystem;
namespace nn = torch::nn;
namespace optim = torch::optim;

namespace {

using MakeOptimizer = std::function<std::unique_ptr<optim::Optimizer>(const std::vector<at::Tensor>&)>;

template <class Optimizer, class Settings>
MakeOptimizer maker(const Settings& settings) {
  return [=](const std::vector<at::Tensor>& parameters) {
    return std::make_unique<Optimizer>(parameters, settings);
  };
}

/// A whole training program, on 10 rows in batches of 4, that can be run again.
struct Program {
  TrainerOptions options = {.epochs = 4};
  MakeOptimizer make_optimizer = maker<optim::Adam>(optim::AdamOptions{0.1});
  LoaderOptions batches = {.batch_size = 4, .shuffle = true};
  double dropout = 0.3;
  std::int64_t width = 5;
  Seed data_seed = 1;
  nn::Sequential net = nullptr;

  History run() {
    net = small_net(dropout, width);
    const auto optimizer = make_optimizer(net->parameters());
    DataLoader loader{line_data(10, data_seed), batches};
    return Trainer{net, *optimizer, SquaredError{}, options}.fit(loader);
  }

  void run_until(std::size_t step) const {
    struct Stopper : Observer {
      bool cancelled() override { return has_come; }
      bool has_come = false;
    } stopper;
    const ObserverScope scope{stopper};
    Program copy = *this;
    copy.options.callbacks.on_step = [&](const StepEnd& end) { stopper.has_come = end.step == step; };
    CHECK_FAILS(Cancelled, "run it again", copy.run());
  }

  /// Checks that a stop after `step` changes nothing, and returns the resumed run's history.
  History check_resumes(std::size_t step) {
    const ScratchFolder folder;
    Program broken = *this;
    broken.options.checkpoints = folder.path();
    broken.run_until(step);
    History history = broken.run();
    CHECK(history.resumed_step == step);
    CHECK(history.table == run().table);
    CHECK(gap(*broken.net, *net) == 0);
    return history;
  }
};

std::set<std::string> names_in(const ScratchFolder& folder) {
  std::set<std::string> names;
  for (const auto& file : fs::directory_iterator{folder.path()}) names.insert(file.path().filename());
  return names;
}

}  // namespace

TEST_CASE("a run resumes exactly after each of its steps") {
  for (std::size_t step = 1; step <= 12; ++step) CHECK(Program{}.check_resumes(step).steps == 12);
  for (std::size_t step = 1; step <= 8; ++step) Program{{.epochs = 4, .accumulate = 2}}.check_resumes(step);
}

TEST_CASE("every optimiser's state is restored") {
  for (const MakeOptimizer& make :
       {maker<optim::Adam>(optim::AdamOptions{0.1}.amsgrad(true)),
        maker<optim::AdamW>(optim::AdamWOptions{0.1}),
        maker<optim::SGD>(optim::SGDOptions{0.1}.momentum(0.9).dampening(0.1)),
        maker<optim::RMSprop>(optim::RMSpropOptions{}.momentum(0.5).centered(true)),
        maker<optim::Adagrad>(optim::AdagradOptions{0.1}.lr_decay(0.1)),
        maker<optim::LBFGS>(optim::LBFGSOptions{0.01}.max_iter(3))}) {
    Program{.make_optimizer = make, .dropout = 0}.check_resumes(5);
  }
}

TEST_CASE("schedules and early stopping go on where they were") {
  CHECK(Program{{.epochs = 4, .schedule = StepLR{.gamma = 0.5}}}.check_resumes(9)["learning_rate"][3] ==
        0.0125);

  const auto script = [](EpochEnd& end) {
    end.figures["loss"] = std::array{0.5, 0.3, 0.4, 0.6}.at(end.epoch - 1);
  };
  const TrainerOptions options{.epochs = 9,
                               .patience = 2,
                               .schedule = ReduceLROnPlateau{.patience = 0},
                               .callbacks = {.on_epoch_end = script}};
  const History history = Program{options}.check_resumes(10);
  CHECK(history.table.rows() == 4);
  CHECK(history.best_epoch == 2);
  CHECK(history["learning_rate"][3] == doctest::Approx(0.01));
}

TEST_CASE("the latest few stay beside the best, a finished run is not repeated, and more epochs extend it") {
  const ScratchFolder folder;
  Program program{{.epochs = 3,
                   .monitor = "loss",
                   .checkpoints = folder.path(),
                   .checkpoint_steps = 4,
                   .keep_checkpoints = 2}};
  program.run();
  CHECK(names_in(folder) == std::set<std::string>{"best.cauce", "epoch-0002-step-00000008.cauce",
                                                  "epoch-0003-step-00000009.cauce"});
  Program again = program;
  CHECK(again.run().resumed_step == 9);
  CHECK(gap(*again.net, *program.net) == 0);

  program.options.epochs = 5;
  CHECK(program.run().table == Program{{.epochs = 5}}.run().table);
}

TEST_CASE("a checkpoint from another run is refused with the difference named") {
  const ScratchFolder folder;
  const auto scaler = [](double last) {
    return StandardScaler{}.fit(Table{{"a", Column::of_numbers({1, last})}});
  };
  const Program first{
      {.epochs = 4, .schedule = CosineLR{}, .checkpoints = folder.path(), .preparation = scaler(2)}};
  first.run_until(4);
  const auto changed = [&](const std::function<void(Program&)>& change) {
    Program other = first;
    change(other);
    other.run();
  };
  CHECK_FAILS(DataError, "tensor 0.weight was 'F32 [5, 3]' and is now 'F32 [6, 3]'",
              changed([](Program& p) { p.width = 6; }));
  CHECK_FAILS(DataError, "layer 2 was", changed([](Program& p) { p.dropout = 0.5; }));
  CHECK_FAILS(DataError, "batch_size was '4' and is now '5'",
              changed([](Program& p) { p.batches.batch_size = 5; }));
  CHECK_FAILS(DataError, "training data's fingerprint", changed([](Program& p) { p.data_seed = 2; }));
  CHECK_FAILS(DataError, "preparation was", changed([&](Program& p) { p.options.preparation = scaler(3); }));
  CHECK_FAILS(DataError, "over 15 steps", changed([](Program& p) { p.options.epochs = 5; }));
  CHECK_FAILS(DataError, "the optimiser was 'Adam",
              changed([](Program& p) { p.make_optimizer = maker<optim::SGD>(0.1); }));
  CHECK_NOTHROW(changed([](Program& p) { p.batches.workers = 2; }));
}

TEST_CASE("a damaged checkpoint is passed over, and never silently restarts the run") {
  const ScratchFolder folder;
  Program program{{.epochs = 4, .checkpoints = folder.path()}};
  const History whole = program.run();
  fs::resize_file(folder / "epoch-0004-step-00000012.cauce", 500);
  WarningLog log;
  const ObserverScope scope{log};
  const History again = program.run();
  CHECK(again.resumed_step == 9);
  CHECK(again.table == whole.table);
  CHECK(log.warnings().size() == 1);
  CHECK(names_in(folder).contains("epoch-0004-step-00000012.cauce.damaged"));

  for (const std::string& name : names_in(folder)) fs::resize_file(folder / name, 100);
  CHECK_FAILS(FileError, "no checkpoint in", program.run());
}

TEST_CASE("weights that are not finite are never saved over a good checkpoint") {
  const ScratchFolder folder;
  Program program{{.epochs = 4, .checkpoints = folder.path(), .checkpoint_steps = 1, .keep_checkpoints = 1}};
  program.options.callbacks.on_step = [&](const StepEnd& end) {
    if (end.step == 5) state_dict(*program.net).at("0.bias").detach().fill_(missing_number);
  };
  CHECK_FAILS(DataError, "'0.bias' is not finite after step 5", program.run());
  program.options.callbacks = {};
  CHECK(program.run().resumed_step == 4);
}

TEST_CASE("two runs cannot share a folder") {
  const ScratchFolder folder;
  const Program second{{.checkpoints = folder.path()}};
  Program first = second;
  first.options.callbacks.on_step = [&](const StepEnd&) { Program{second}.run(); };
  CHECK_FAILS(FileError, "another run", first.run());
}

TEST_CASE("the checkpoint in tests/saved resumes to the weights that were saved with it") {
  const ScratchFolder folder;
  fs::copy(source_path("tests/saved/run"), folder.path());
  Program program{{.epochs = 4, .checkpoints = folder.path()}};
  CHECK(program.run().resumed_step == 5);
  const nn::Sequential expected = small_net();
  load_weights(*expected.ptr(), source_path("tests/saved/run.safetensors"));
  CHECK(gap(*program.net, *expected) < 1e-4);
}

TEST_CASE("write that checkpoint, if there is none" * doctest::skip()) {
  REQUIRE_FALSE(fs::exists(source_path("tests/saved/run")));
  Program program;
  program.run();
  save_weights(*program.net, source_path("tests/saved/run.safetensors"));
  program.options.checkpoints = source_path("tests/saved/run");
  program.options.keep_checkpoints = 1;
  program.run_until(5);
}
