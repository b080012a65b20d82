// What a checkpoint holds. docs/checkpoints.md describes the format.
#include <ATen/core/grad_mode.h>
#include <cauce/core/observer.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <torch/version.h>

#include "optimizers/optimizers.hpp"
#include "training/run.hpp"

namespace cauce {
namespace {

void identify_loader(const Loader& loader, std::string_view name, Identity& identity) {
  for (const auto& [setting, value] : loader.settings())
    identity[fmt::format("the {} loader's {}", name, setting)] = value;
  identity[fmt::format("the {} data's fingerprint", name)] = loader.fingerprint();
}

}  // namespace

Identity Run::identify() const {
  Identity identity{{"the seed", std::to_string(options_.seed)},
                    {"the schedule", schedule_},
                    {"the monitor", ledger_.monitor()},
                    {"accumulate", std::to_string(options_.accumulate)},
                    {"clip_grad_norm", to_string(Value{options_.clip_grad_norm})},
                    {"clip_grad_value", to_string(Value{options_.clip_grad_value})}};
  trainee_.identify(identity);
  for (const auto& [name, tensor] : state_dict(trainee_.module())) {
    identity["tensor " + name] =
        fmt::format("{} [{}]", to_string(to_dtype(tensor.scalar_type())), fmt::join(tensor.sizes(), ", "));
  }
  identify_loader(training_.loader, "training", identity);
  if (validation_ != nullptr) identify_loader(validation_->loader, "validation", identity);
  if (options_.preparation) cauce::identify(*options_.preparation, "preparation", identity);
  return identity;
}

ArchiveWriter Run::snapshot() const {
  require_finite_weights();
  ArchiveWriter archive;
  put_identity(archive.child("identity"), identity_);
  archive.put("libtorch", TORCH_VERSION);
  archive.put("threads", TorchThreads::count());
  archive.put("steps", steps_);
  archive.put("batches", batches_);
  archive.put("stopped", callback_stopped_);
  archive.put_array("epoch_loss", Array{std::vector{epoch_loss_.sum, epoch_loss_.weight}});
  archive.put_array("learning_rates", Array{trainee_.rates()});
  put_state(archive.child("module"), state_dict(trainee_.module()));
  put_state(archive.child("best"), best_);
  put_optimizer(archive.child("optimizer"), trainee_.optimizer());
  ledger_.save(archive.child("history"));
  training_.loader.state().save(archive.child("training"));
  if (validation_ != nullptr) validation_->loader.state().save(archive.child("validation"));

  StateDict generators;
  for (const at::Tensor& state : generators_ ? generators_->states() : std::vector<at::Tensor>{})
    generators.emplace(std::to_string(generators.size()), state);
  put_state(archive.child("generators"), generators);
  return archive;
}

void Run::resume() {
  identity_ = identify();
  folder_.emplace(options_.checkpoints, options_.keep_checkpoints);
  const std::optional<CheckpointFolder::Found> found = folder_->newest();
  if (!found) return;
  if (const Names changes = differences(found->archive.child("identity"), identity_); !changes.empty()) {
    throw DataError{"the checkpoint '{}' is from another run: {}. Use another folder, or empty this one",
                    found->path.string(), fmt::join(changes, "; ")};
  }
  try {
    load(found->archive);
  } catch (const c10::Error& error) {
    throw FileError{"cannot load '{}': {}", found->path.string(), error.what_without_backtrace()};
  }
  folder_->set_damaged_aside();
}

void Run::load(const ArchiveReader& archive) {
  const at::NoGradGuard no_gradients;
  const StateDict own = state_dict(trainee_.module());
  if (const StateDict best = state_in(archive.child("best")); !best.empty()) {
    for (const auto& [name, tensor] : own) best_[name] = tensor.detach().clone();
    copy_state(best, best_);
  }
  copy_state(state_in(archive.child("module")), own);
  load_optimizer(archive.child("optimizer"), trainee_.optimizer());
  trainee_.set_rates(archive.finite_array("learning_rates", trainee_.rates().size()));
  ledger_.load(archive.child("history"));
  training_.loader.restore(LoaderState::load(archive.child("training")));
  if (validation_ != nullptr) validation_->loader.restore(LoaderState::load(archive.child("validation")));

  std::vector<at::Tensor> states;
  for (const auto& [number, state] : state_in(archive.child("generators"))) states.push_back(state.clone());
  if (generators_) generators_->set_states(states);
  // LibTorch's sums depend on its number of threads.
  const auto threads = archive.get<int>("threads");
  archive.require(threads >= 1 && threads <= 1024, "the run had from 1 to 1024 threads");
  if (!options_.threads) threads_.set(threads);
  if (threads != TorchThreads::count()) {
    warn(fmt::format("the checkpoint was made with {} LibTorch threads, not {}, so the last bits may differ",
                     threads, TorchThreads::count()));
  }

  resumed_step_ = steps_ = archive.get<std::size_t>("steps");
  batches_ = archive.get<std::size_t>("batches");
  callback_stopped_ = archive.get<bool>("stopped");
  const Array<double> sums = archive.finite_array("epoch_loss", 2);
  epoch_loss_ = {sums[0], sums[1]};
}

}  // namespace cauce
