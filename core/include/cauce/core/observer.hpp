/// The library never prints: progress, warnings and cancellation go through an observer.
///
///     ProgressBar bar{stderr};
///     const ObserverScope scope{bar};
///     Model model = pipeline.fit(train);
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace cauce {

/// How far a long piece of work has come.
struct Progress {
  std::string_view activity = {};  ///< What is being done, such as "training".
  std::size_t done = 0;            ///< Units finished.
  std::size_t total = 0;           ///< Units planned.
  std::string_view detail = {};    ///< The latest figures, such as a loss.
  bool stopped_early = false;      ///< The work ends here, short of `total`.
};

/// Hears from running work. Its methods may be called from several threads at once.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Work has advanced.
  virtual void on_progress(const Progress& /*progress*/) {}
  /// The result stands, but something deserves a look.
  virtual void on_warning(std::string_view /*message*/) {}
  /// Return true to make the work throw Cancelled at its next check.
  virtual bool cancelled() { return false; }
};

/// Sends the reports of work started on this thread to `observer` while it lives. Scopes nest.
class ObserverScope {
 public:
  explicit ObserverScope(Observer& observer);
  ObserverScope(const ObserverScope&) = delete;
  ObserverScope& operator=(const ObserverScope&) = delete;
  ~ObserverScope();

 private:
  Observer* previous_;
};

/// An observer that keeps the warnings.
class WarningLog : public Observer {
 public:
  void on_warning(std::string_view message) override;
  /// The warnings so far.
  std::vector<std::string> warnings() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> warnings_;
};

/// This thread's observer; outside any scope, one that ignores everything.
Observer& current_observer();

/// Sends a warning to the current observer.
void warn(std::string_view message);

/// Throws Cancelled if the current observer asks to stop.
void throw_if_cancelled();

/// Tells the current observer of progress, then throws Cancelled if it asks to stop.
void report_progress(const Progress& progress);

}  // namespace cauce
