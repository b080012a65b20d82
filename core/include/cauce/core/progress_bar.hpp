/// An observer for programs with a console.
///
///     ProgressBar bar{stderr};
///     const ObserverScope scope{bar};
#pragma once

#include <cauce/core/observer.hpp>

#include <chrono>
#include <cstdio>
#include <mutex>

namespace cauce {

/// Writes warnings and a bar with the time left. A terminal sees the bar move; a file or pipe gets only the
/// last state of each activity.
class ProgressBar : public Observer {
 public:
  /// `stream` must outlive the bar.
  explicit ProgressBar(std::FILE* stream);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() override;

  void on_progress(const Progress& progress) override;
  void on_warning(std::string_view message) override;

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();

  std::FILE* stream_;
  bool is_terminal_;
  std::mutex mutex_;
  bool bar_is_showing_ = false;
  std::string activity_;
  std::size_t done_at_start_ = 0;
  Clock::time_point started_;
  Clock::time_point last_drawn_;
};

}  // namespace cauce
