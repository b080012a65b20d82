// Real training processes that are killed, signalled or run out of disk. Only the children use LibTorch.
#include <cauce/data/transformed.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "support.hpp"

using namespace cauce;
using namespace cauce::testing;
namespace fs = std::filesystem;
namespace nn = torch::nn;

namespace {

constexpr std::size_t total_steps = 24;
constexpr int cancelled_status = 10;
constexpr int file_error_status = 11;

/// What happens to a process after one of its steps.
struct Mishap {
  std::size_t step = 0;
  std::function<void()> strike = [] {};
};

/// Has both kinds of dropout, batch norm, augmentation, weighted sampling, workers, accumulation and a
/// schedule.
void train(const fs::path& folder, const Mishap& mishap) {
  Random random{5};
  const at::Tensor x = keyed_uniform({90, 1, 8, 8}, 1, random).abs();
  const ImageDataset images{x, x.flatten(1).narrow(1, 0, 3).argmax(1)};
  std::vector<double> weights(images.size());
  for (double& weight : weights) weight = random.uniform(0.1, 1);
  const Augmentation augmentation{LabelRules{}.keeps_all(), {RandomAffine{.degrees = 10}, GaussianNoise{}}};
  DataLoader loader{augment(images, augmentation),
                    {.batch_size = 8, .sampler = WeightedRandomSampler{weights}, .seed = 2, .workers = 4}};
  DataLoader held_out{transform(images, {}), {.batch_size = 32, .shuffle = true}};

  torch::manual_seed(1);
  const nn::Sequential net{ConvNet{ConvNetOptions{.classes = 6, .widths = {4}}}, nn::Dropout{0.2},
                           nn::Linear{6, 3}};
  torch::optim::Adam adam{net->parameters(), 0.05};
  const auto on_step = [&](const StepEnd& end) {
    if (end.step == mishap.step) mishap.strike();
  };
  const History history = Trainer{net,
                                  adam,
                                  CrossEntropy{},
                                  {.epochs = 4,
                                   .restore_best = false,
                                   .schedule = OneCycleLR{},
                                   .accumulate = 2,
                                   .checkpoints = folder,
                                   .checkpoint_steps = 2,
                                   .keep_checkpoints = 2,
                                   .stop_on_signal = true,
                                   .callbacks = {.on_step = on_step}}}
                              .fit(loader, held_out);
  save_weights(*net, folder / "weights");
  std::ofstream{folder / "losses"} << std::hexfloat << history["loss"][3] << history.best_score
                                   << history.steps;
  std::ofstream{folder / "resumed"} << history.resumed_step;
}

/// Runs it in a new process, and returns its exit status, or minus the signal that ended it.
int run(const fs::path& folder, const Mishap& mishap = {}) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    for (const int each : {SIGINT, SIGTERM}) std::signal(each, SIG_DFL);
    try {
      train(folder, mishap);
    } catch (const Cancelled&) {
      _exit(cancelled_status);
    } catch (const FileError&) {
      _exit(file_error_status);
    }
    if (mishap.step > 0) sleep(5);  // A kill that is still to come must find the process alive.
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

/// From now on, a write past this size in any file runs `handler`.
void limit_files(rlim_t bytes, void (*handler)(int)) {
  std::signal(SIGXFSZ, handler);
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_FSIZE, &limit);
}

void die(int /*signal*/ = 0) { std::raise(SIGKILL); }

bool has_half_written_file(const fs::path& folder) {
  return std::ranges::any_of(fs::directory_iterator{folder},
                             [](const auto& file) { return file.path().extension() == ".tmp"; });
}

/// Runs it to its end, checks that it ends as an unbroken run does, and returns the step that it resumed
/// from.
std::size_t check_resumes(const fs::path& folder) {
  static const ScratchFolder unbroken;
  static const int status = run(unbroken.path());
  REQUIRE(status == 0);
  REQUIRE(run(folder) == 0);
  for (const char* name : {"weights", "losses", "best.cauce"}) {
    const bool is_identical = read_text(folder / name) == read_text(unbroken / name);
    CHECK_MESSAGE(is_identical, name);
  }
  CHECK_FALSE(has_half_written_file(folder));
  return std::stoul(read_text(folder / "resumed"));
}

}  // namespace

TEST_CASE("a run that SIGKILL ends at any of 20 points resumes to the same bits") {
  Random random{9};
  for (int point = 0; point < 20; ++point) {
    const std::size_t step = 1 + random.below(total_steps - 1);
    const std::size_t amount = random.below(8000);
    CAPTURE(point);
    const std::array<std::function<void()>, 3> strikes{
        [] { die(); },
        [&] { limit_files(amount, die); },  // Dies inside the next save, after this many bytes.
        [&] {
          std::thread{[&] {
            std::this_thread::sleep_for(std::chrono::microseconds{amount});
            die();
          }}.detach();
        }};
    const ScratchFolder folder;
    CHECK(run(folder.path(), {step, strikes.at(point % 3)}) == -SIGKILL);
    if (point % 3 == 1) CHECK(has_half_written_file(folder.path()));
    CHECK(check_resumes(folder.path()) + 2 >= step);
  }
}

TEST_CASE("Ctrl-C and SIGTERM save a checkpoint at the very step, and stop") {
  const ScratchFolder folder;
  CHECK(run(folder.path(), {3, [] { std::raise(SIGINT); }}) == cancelled_status);
  CHECK(run(folder.path(), {7, [] { std::raise(SIGTERM); }}) == cancelled_status);
  CHECK(check_resumes(folder.path()) == 7);
}

TEST_CASE("a full disk is an error that loses no earlier checkpoint") {
  const ScratchFolder folder;
  CHECK(run(folder.path(), {9, [] { limit_files(1000, SIG_IGN); }}) == file_error_status);
  CHECK(check_resumes(folder.path()) == 8);
}
