// The figures of each epoch, and what follows from them: the best epoch, and when to stop.
#pragma once

#include <cauce/core/archive.hpp>
#include <cauce/nn/trainer_options.hpp>

namespace cauce {

/// A run's record.
class Ledger {
 public:
  /// Settles which figure is monitored, and which way is better.
  Ledger(const TrainerOptions& options, bool has_validation);

  /// Adds an epoch. Throws OptionError if it lacks the monitored figure.
  void add(const Figures& figures);

  /// The epochs finished.
  std::size_t epochs() const { return scores_.size(); }
  /// The monitored figure of each, or else its loss, negated if more is better.
  std::span<const double> scores() const { return scores_; }
  /// The monitored figure and its direction, in words; empty if there is none.
  std::string monitor() const;
  /// From 1; 0 while no epoch has a finite figure.
  std::size_t best_epoch() const { return best_epoch_; }
  /// Whether the patience has run out.
  bool is_out_of_patience() const { return options_.patience && stalled_ >= *options_.patience; }
  /// The table and the best epoch. Throws DataError if there is none.
  History history() const;

  /// Stores the figures, and adds stored ones to an empty ledger.
  void save(ArchiveWriter archive) const;
  void load(const ArchiveReader& archive);

 private:
  const std::string& judged_figure() const;

  const TrainerOptions& options_;
  std::string monitor_;
  bool maximize_ = false;
  std::map<std::string, std::vector<double>> columns_;
  std::vector<double> scores_;
  std::size_t best_epoch_ = 0;
  double score_to_beat_ = std::numeric_limits<double>::infinity();
  std::size_t stalled_ = 0;
};

}  // namespace cauce
