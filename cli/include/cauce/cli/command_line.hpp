/// The `cauce` command line, for a program that knows some set of steps.
///
///     int main(int argc, char** argv) { return run_command_line(argc, argv,
///     {builtin_steps().with<MyStep>()}); }
#pragma once

#include <cauce/core/registry.hpp>

namespace cauce {

/// What a program brings to the command line.
struct Program {
  Registry steps;  ///< The steps that it can fit and load.
  /// Called, before any data is read, when a command needs a step that `steps` lacks. It may replace the
  /// process.
  std::function<void()> on_unknown_step = [] {};
};

/// Runs one command. Returns 0 on success, 1 for bad data or a failure, and 2 for bad usage.
int run_command_line(int argc, char** argv, const Program& program);

}  // namespace cauce
