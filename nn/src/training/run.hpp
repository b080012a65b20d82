// One call of Trainer::fit. run.cpp has its loop, and run_checkpoints.cpp its saving and resuming.
#pragma once

#include "training/checkpoint_folder.hpp"
#include "training/ledger.hpp"
#include "training/stop_signals.hpp"
#include "training/trainee.hpp"
#include "training/validation.hpp"

namespace cauce {

/// Sets LibTorch's intra-op threads, and puts them back when it ends.
class TorchThreads {
 public:
  TorchThreads() = default;
  TorchThreads(const TorchThreads&) = delete;
  TorchThreads& operator=(const TorchThreads&) = delete;
  ~TorchThreads();

  static int count();
  void set(int threads);

 private:
  std::optional<int> before_;
};

/// A module in training.
class Run {
 public:
  Run(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const detail::Feed& training,
      const detail::Feed* validation, const TrainerOptions& options);

  /// Resumes if there is a checkpoint, and trains to the end.
  History finish();

 private:
  /// The batches whose gradients wait for a step.
  struct Pending {
    std::size_t batches = 0;
    double weight = 0;
    double last_loss = 0;
    at::Tensor last_value = {};
  };

  void require_whole_batches() const;
  bool is_over() const;
  void train_epoch();
  void choose_threads(std::size_t batch_elements);
  void add_gradients(detail::Feed::ComputeLoss compute);
  void step(const detail::Feed::ComputeLoss* compute);
  void apply_schedule(bool is_epoch_start) const;
  void end_epoch();
  void keep_best();
  void require_finite_weights() const;
  void report(bool is_final) const;
  void save_or_stop(bool is_due);

  Identity identify() const;
  ArchiveWriter snapshot() const;
  void resume();
  void load(const ArchiveReader& archive);

  const TrainerOptions& options_;
  const detail::Feed& training_;
  const detail::Feed* validation_;
  Trainee trainee_;
  Ledger ledger_;
  std::size_t steps_per_epoch_;  ///< 0 for a stream.
  std::string schedule_;
  std::optional<TorchSeedScope> generators_;
  TorchThreads threads_;
  std::optional<StopSignals> signals_;
  std::optional<CheckpointFolder> folder_;
  Identity identity_;

  std::size_t steps_ = 0;
  std::size_t batches_ = 0;
  std::size_t resumed_step_ = 0;
  RunningMean epoch_loss_;
  Pending pending_;
  bool callback_stopped_ = false;
  StateDict best_;
  std::string latest_figures_;
};

}  // namespace cauce
