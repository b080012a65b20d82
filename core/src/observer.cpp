#include <cauce/core/error.hpp>
#include <cauce/core/observer.hpp>

#include <utility>

namespace cauce {
namespace {

thread_local Observer* scoped_observer = nullptr;

}  // namespace

ObserverScope::ObserverScope(Observer& observer) : previous_{std::exchange(scoped_observer, &observer)} {}

ObserverScope::~ObserverScope() { scoped_observer = previous_; }

void WarningLog::on_warning(std::string_view message) {
  const std::scoped_lock lock{mutex_};
  warnings_.emplace_back(message);
}

std::vector<std::string> WarningLog::warnings() const {
  const std::scoped_lock lock{mutex_};
  return warnings_;
}

Observer& current_observer() {
  static Observer silent;
  return scoped_observer != nullptr ? *scoped_observer : silent;
}

void warn(std::string_view message) { current_observer().on_warning(message); }

void throw_if_cancelled() {
  if (current_observer().cancelled()) throw Cancelled{"the work was cancelled"};
}

void report_progress(const Progress& progress) {
  current_observer().on_progress(progress);
  throw_if_cancelled();
}

}  // namespace cauce
