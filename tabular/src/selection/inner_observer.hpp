// What the user hears of the many fits inside a cross-validation: each warning once, and none of their
// progress.
#pragma once

#include <cauce/core/observer.hpp>

#include <set>

namespace cauce {

class InnerObserver : public Observer {
 public:
  enum class Warnings { once, dropped };

  explicit InnerObserver(Warnings warnings = Warnings::once) : warnings_{warnings} {}

  void on_warning(std::string_view message) override {
    const std::scoped_lock lock{mutex_};
    if (warnings_ == Warnings::once && heard_.emplace(message).second) outer_.on_warning(message);
  }

  bool cancelled() override { return outer_.cancelled(); }

  /// The observer that was current when this one was made.
  Observer& outer() const { return outer_; }

 private:
  Observer& outer_ = current_observer();
  Warnings warnings_;
  std::mutex mutex_;
  std::set<std::string> heard_;
};

/// Runs `work` with no warnings and no progress.
template <class Work>
auto quietly(const Work& work) {
  InnerObserver quiet{InnerObserver::Warnings::dropped};
  const ObserverScope scope{quiet};
  return work();
}

}  // namespace cauce
