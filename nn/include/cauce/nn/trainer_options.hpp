/// What a Trainer is told, and what it gives back.
///
///     const TrainerOptions options{.epochs = 80, .patience = 10, .checkpoints = "run/"};
#pragma once

#include <cauce/core/model.hpp>
#include <cauce/core/random.hpp>
#include <cauce/nn/losses.hpp>
#include <cauce/nn/schedules.hpp>

#include <filesystem>
#include <map>

namespace cauce {

/// An epoch's figures by name: `loss`, `learning_rate`, `validation_loss` and `validation_<metric>`.
using Figures = std::map<std::string, double>;

/// An optimiser step that was just taken.
struct StepEnd {
  std::size_t epoch;  ///< From 1.
  std::size_t step;   ///< From 1, over the whole run.
  double loss;        ///< Of its last batch.
};

/// An epoch that was just validated. The module is in eval mode, and gradients are off.
struct EpochEnd {
  std::size_t epoch;  ///< From 1.
  Figures figures;    ///< Those that a callback adds join the history, and can be monitored.
  bool stop = false;  ///< Set it to end the run here.
};

/// Your own code inside the loop. Any of them may be empty.
struct Callbacks {
  /// Runs after the module is put in train mode, also when a run resumes in the middle of that epoch.
  std::function<void(std::size_t epoch)> on_epoch_start = {};
  std::function<void(const StepEnd&)> on_step = {};
  std::function<void(EpochEnd&)> on_epoch_end = {};
};

/// How to train.
struct TrainerOptions {
  std::size_t epochs = 10;                   ///< The most passes over the training loader.
  std::optional<std::size_t> patience = {};  ///< Stop after this many epochs in a row without improvement.
  double min_delta = 0;                      ///< The least change that counts as improvement.
  /// The figure that picks the best epoch. By default `validation_loss`; with no validation loader, `loss` if
  /// there is a patience, and otherwise the last epoch is the best.
  std::string monitor = {};
  std::optional<bool> maximize = {};  ///< Whether more of it is better; needed only for a callback's figure.
  bool restore_best = true;           ///< End with the best epoch's parameters and buffers, not the last's.
  std::vector<Metric> metrics = {};   ///< More validation figures.

  Schedule schedule = {};                      ///< How the learning rate changes.
  std::size_t accumulate = 1;                  ///< Batches to a step, which then count as one large batch.
  std::optional<double> clip_grad_norm = {};   ///< The largest norm of all the gradients together.
  std::optional<double> clip_grad_value = {};  ///< The largest size of any one of their elements.
  bool fused = true;                           ///< Step through `fused_step`.

  std::filesystem::path checkpoints = {};            ///< A folder to save the run in and resume it from.
  std::optional<std::size_t> checkpoint_epochs = 1;  ///< Save every so many epochs.
  std::optional<std::size_t> checkpoint_steps = {};  ///< Save every so many steps too.
  std::size_t keep_checkpoints = 3;                  ///< How many of the latest stay, beside the best.
  bool stop_on_signal = false;  ///< On Ctrl-C or SIGTERM, save a checkpoint and throw Cancelled.
  std::optional<Model> preparation =
      {};  ///< What prepared the data, so that a resume can tell if it changed.

  Seed seed = 0;                      ///< For the module's random draws, such as dropout.
  bool uses_global_generator = true;  ///< If not, as with cauce's networks, fits can run side by side.
  std::optional<std::size_t> threads =
      {};                        ///< LibTorch's intra-op threads; by default as set, or 1 for a tiny job.
  at::Device device = at::kCPU;  ///< Where the module and each batch are moved.
  Callbacks callbacks = {};      ///< Your own code inside the loop.
};

/// How a run went.
struct History {
  Table table;                   ///< A row for each epoch: `epoch`, then its figures.
  std::size_t best_epoch = 0;    ///< From 1.
  double best_score = 0;         ///< The monitored figure in that epoch, or else its loss.
  std::size_t steps = 0;         ///< The optimiser steps of the whole run.
  std::size_t resumed_step = 0;  ///< How many of them came from a checkpoint.
  bool stopped_early = false;    ///< Whether patience or a callback ended it.

  /// One figure for each epoch.
  Array<double> operator[](std::string_view figure) const { return table[figure].numbers(); }
};

}  // namespace cauce
