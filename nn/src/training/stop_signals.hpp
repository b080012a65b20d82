// Ctrl-C and SIGTERM as a request to stop.
#pragma once

namespace cauce {

/// Notes SIGINT and SIGTERM while any of these lives. A second signal of the same kind ends the process at
/// once.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// Whether one has come.
  static bool received();
};

}  // namespace cauce
