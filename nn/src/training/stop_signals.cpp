#include "training/stop_signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace cauce {
namespace {

constexpr std::array signals{SIGINT, SIGTERM};

std::atomic<bool> has_come = false;
std::mutex listeners_mutex;
int listeners = 0;
std::array<struct sigaction, signals.size()> actions_before;

}  // namespace

StopSignals::StopSignals() {
  const std::scoped_lock lock{listeners_mutex};
  if (listeners++ > 0) return;
  has_come = false;
  struct sigaction action{};
  action.sa_handler = [](int) { has_come = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &actions_before[i]);
}

StopSignals::~StopSignals() {
  const std::scoped_lock lock{listeners_mutex};
  if (--listeners > 0) return;
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &actions_before[i], nullptr);
}

bool StopSignals::received() { return has_come; }

}  // namespace cauce
