#include "training/run.hpp"

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace cauce {
namespace {

const TrainerOptions& validated(const TrainerOptions& given) {
  TrainerOptions copy = given;
  Options options{"Trainer"};
  options.add("epochs", copy.epochs, at_least(1), "");
  options.add("patience", copy.patience, at_least(1), "");
  options.add("min_delta", copy.min_delta, at_least(0), "");
  options.add("accumulate", copy.accumulate, at_least(1), "");
  options.add("clip_grad_norm", copy.clip_grad_norm, above(0), "");
  options.add("clip_grad_value", copy.clip_grad_value, above(0), "");
  options.add("checkpoint_epochs", copy.checkpoint_epochs, at_least(1), "");
  options.add("checkpoint_steps", copy.checkpoint_steps, at_least(1), "");
  options.add("keep_checkpoints", copy.keep_checkpoints, at_least(1), "");
  options.add("threads", copy.threads, at_least(1).up_to(1024), "");
  options.validate();
  if (given.checkpoints.empty() && (given.checkpoint_steps || given.stop_on_signal))
    throw OptionError{"checkpoint_steps and stop_on_signal need a folder in the option checkpoints"};
  return given;  // NOLINT(bugprone-return-const-ref-from-parameter): the Trainer owns them.
}

bool is_multiple(std::size_t count, std::optional<std::size_t> of) { return of && count % *of == 0; }

std::string rows_text(std::span<const std::size_t> rows) {
  constexpr std::size_t most = 256;
  return fmt::format("{}{}", fmt::join(rows.first(std::min(most, rows.size())), ", "),
                     rows.size() > most ? fmt::format(" and {} more", rows.size() - most) : "");
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): LibTorch gave this number.
TorchThreads::~TorchThreads() {
  if (before_) at::set_num_threads(*before_);
}

int TorchThreads::count() { return at::get_num_threads(); }

void TorchThreads::set(int threads) {
  if (threads == count()) return;
  if (!before_) before_ = count();
  at::set_num_threads(threads);
}

Run::Run(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const detail::Feed& training,
         const detail::Feed* validation, const TrainerOptions& options)
    : options_{validated(options)},
      training_{training},
      validation_{validation},
      trainee_{module, optimizer, options},
      ledger_{options, validation != nullptr},
      steps_per_epoch_{block_count(training.loader.batch_count().value_or(0), options.accumulate)},
      schedule_{describe(options.schedule, steps_per_epoch_ * options.epochs)} {
  if (validation != nullptr) require_fit_to_validate(validation->loader, training.loader);
  require_whole_batches();
  // The seed itself may have drawn the first weights, whose numbers dropout must not repeat.
  if (options.uses_global_generator) generators_.emplace(Random{options.seed}.bits(), options.device);
  if (options.threads) threads_.set(static_cast<int>(*options.threads));
  if (options.stop_on_signal) signals_.emplace();
}

void Run::require_whole_batches() const {
  if (!trainee_.has_batch_norm()) return;
  const std::vector<std::size_t> sizes = training_.loader.batch_sizes();
  if (sizes.size() < 2 || sizes.back() > 1 || sizes.front() == 1) return;
  throw OptionError{
      "the last batch would have one row, which batch norm cannot learn from; set the loader's last_batch to "
      "LastBatch::merge"};
}

History Run::finish() {
  const at::AutoGradMode gradients{true};
  if (!options_.checkpoints.empty()) resume();
  trainee_.clear_gradients();
  while (!is_over()) {
    train_epoch();
    end_epoch();
  }
  set_training(trainee_.module(), false);
  History history = ledger_.history();
  if (options_.restore_best && !best_.empty()) copy_state(best_, state_dict(trainee_.module()));
  require_finite_weights();
  report(true);
  history.steps = steps_;
  history.resumed_step = resumed_step_;
  history.stopped_early = ledger_.epochs() < options_.epochs;
  return history;
}

bool Run::is_over() const {
  return ledger_.epochs() >= options_.epochs || ledger_.is_out_of_patience() || callback_stopped_;
}

void Run::train_epoch() {
  set_training(trainee_.module(), true);
  apply_schedule(true);
  if (options_.callbacks.on_epoch_start) options_.callbacks.on_epoch_start(ledger_.epochs() + 1);
  training_.for_each_batch([&](detail::Feed::ComputeLoss compute, std::size_t elements) {
    if (batches_ == 0) choose_threads(elements);
    add_gradients(compute);
    ++batches_;
    if (pending_.batches < options_.accumulate) return;
    step(options_.accumulate == 1 ? &compute : nullptr);
    save_or_stop(is_multiple(steps_, options_.checkpoint_steps));
  });
}

void Run::choose_threads(std::size_t batch_elements) {
  // Under this, waking LibTorch's threads costs more than they save.
  constexpr double tiny_job = 1 << 25;
  // Setting them is safe only for runs that take turns, as those with the global generator do.
  if (options_.threads || !generators_ || batch_elements == 0) return;
  if (static_cast<double>(trainee_.parameter_count()) * batch_elements < tiny_job) threads_.set(1);
}

void Run::add_gradients(detail::Feed::ComputeLoss compute) {
  trainee_.key_randomness(Random{options_.seed}.split(batches_));
  const BatchLoss loss = compute();
  const double value = value_of(loss);
  if (!std::isfinite(value)) {
    throw DataError{
        "the loss is {} in epoch {}, step {}, on the rows at the indices {}; check those rows, or lower the "
        "learning rate",
        value, ledger_.epochs() + 1, steps_ + 1, rows_text(training_.loader.rows())};
  }
  // Batches that share a step count by their weight, as the rows of one large batch would.
  const double scale = options_.accumulate == 1 ? 1 : loss.weight;
  if (loss.backward) {
    loss.backward(scale);
  } else if (!loss.value.requires_grad()) {
    throw DataError{"the loss does not depend on any parameter that requires a gradient"};
  } else {
    (scale == 1 ? loss.value : loss.value.mul(scale)).backward();
  }
  epoch_loss_.add(value, loss.weight);
  pending_ = {pending_.batches + 1, pending_.weight + scale, value, loss.value};
}

void Run::step(const detail::Feed::ComputeLoss* compute) {
  apply_schedule(false);
  trainee_.finish_gradients(pending_.weight > 0 ? 1 / pending_.weight : 1);
  const double loss = pending_.last_loss;
  bool is_first_call = true;
  const auto closure = [&] {
    if (std::exchange(is_first_call, false)) return pending_.last_value;
    if (compute == nullptr)
      throw OptionError{"this optimiser computes the loss several times a step, so accumulate must be 1"};
    const RunningMean before = epoch_loss_;
    trainee_.clear_gradients();
    add_gradients(*compute);
    trainee_.finish_gradients(1);
    epoch_loss_ = before;
    return pending_.last_value;
  };
  trainee_.step(std::ref(closure));
  ++steps_;
  if (options_.callbacks.on_step) options_.callbacks.on_step({ledger_.epochs() + 1, steps_, loss});
  trainee_.clear_gradients();
  pending_ = {};
  report(false);
}

void Run::apply_schedule(bool is_epoch_start) const {
  const Schedule& schedule = options_.schedule;
  const bool is_by_epoch =
      std::holds_alternative<StepLR>(schedule) || std::holds_alternative<ReduceLROnPlateau>(schedule);
  if (std::holds_alternative<ConstantLR>(schedule) || is_by_epoch != is_epoch_start) return;
  trainee_.scale_rates(rate_factor(
      schedule, {steps_, steps_per_epoch_ * options_.epochs, ledger_.epochs(), ledger_.scores()}));
}

void Run::end_epoch() {
  const bool had_leftovers = pending_.batches > 0;
  if (had_leftovers) step(nullptr);
  if (batches_ == 0) throw DataError{"the loader gave no batch to train on"};
  if (epoch_loss_.weight == 0) throw DataError{"no row had any weight in epoch {}", ledger_.epochs() + 1};

  const at::NoGradGuard no_gradients;
  set_training(trainee_.module(), false);
  EpochEnd end{ledger_.epochs() + 1,
               validation_ != nullptr ? score(*validation_, options_.metrics, "validation_") : Figures{}};
  end.figures["loss"] = std::exchange(epoch_loss_, {}).mean();
  latest_figures_ = fmt::format("epoch {}", end.epoch);
  for (const auto& [name, figure] : end.figures) latest_figures_ += fmt::format("  {} {:.4g}", name, figure);
  end.figures["learning_rate"] = trainee_.rates().front();
  if (options_.callbacks.on_epoch_end) options_.callbacks.on_epoch_end(end);
  callback_stopped_ = end.stop;

  ledger_.add(end.figures);
  if (!ledger_.monitor().empty() && ledger_.best_epoch() == end.epoch) keep_best();
  save_or_stop(is_over() || is_multiple(end.epoch, options_.checkpoint_epochs) ||
               (had_leftovers && is_multiple(steps_, options_.checkpoint_steps)));
}

void Run::keep_best() {
  for (const auto& [name, tensor] : state_dict(trainee_.module())) best_[name] = tensor.detach().clone();
  if (folder_) folder_->save_best(snapshot());
}

void Run::require_finite_weights() const {
  if (const std::optional<std::string> name = trainee_.broken_parameter()) {
    throw DataError{
        "the parameter '{}' is not finite after step {}; lower the learning rate, or clip the gradients",
        *name, steps_};
  }
}

void Run::report(bool is_final) const {
  const bool by_step = steps_per_epoch_ > 0;
  const std::size_t total = options_.epochs * (by_step ? steps_per_epoch_ : 1);
  const std::size_t done = by_step ? steps_ : ledger_.epochs();
  // An observer takes `done == total` for the end, which comes only after the last validation.
  current_observer().on_progress({"training", std::min(done, is_final ? total : total - 1), total,
                                  latest_figures_, is_final && done < total});
}

void Run::save_or_stop(bool is_due) {
  const bool must_stop = (signals_ && StopSignals::received()) || current_observer().cancelled();
  if (!folder_ && must_stop) throw Cancelled{"training was cancelled after step {}", steps_};
  if (!folder_ || (!is_due && !must_stop)) return;
  const std::filesystem::path path = folder_->save_latest(snapshot(), ledger_.epochs(), steps_);
  if (must_stop)
    throw Cancelled{"training stopped after step {}; run it again to go on from '{}'", steps_, path.string()};
}

History detail::train(torch::nn::Module& module, torch::optim::Optimizer& optimizer, const Feed& training,
                      const Feed* validation, const TrainerOptions& options) {
  return Run{module, optimizer, training, validation, options}.finish();
}

}  // namespace cauce
