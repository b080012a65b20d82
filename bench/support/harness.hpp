// The C++ side of a benchmark row. The driver starts a program as `PROGRAM CASE FOLDER`.
#pragma once

#include <cauce/core/tensor_file.hpp>

#include <functional>
#include <map>
#include <string>

namespace cauce::bench {

/// Scores that show the contenders did the same job.
using Quality = std::map<std::string, double>;

/// What every contender of a row is given.
struct Input {
  TensorFile data;
  std::map<std::string, std::int64_t> shape;
  std::size_t threads;
  std::filesystem::path folder;
};

/// `run` is timed. `quality` is not, and comes after the last run.
struct Work {
  std::function<void()> run;
  std::function<Quality()> quality = [] { return Quality{}; };
};

/// Declares a case of this program: `const Case prepare{"prepare", set_up};`
struct Case {
  Case(std::string name, std::function<Work(const Input&)> set_up);
};

}  // namespace cauce::bench
