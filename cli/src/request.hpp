// What the arguments ask for.
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/core/task.hpp>
#include <cauce/io/read.hpp>
#include <cauce/tabular/split.hpp>

namespace cauce::cli {

enum class Command { fit, cv, search, train, predict, evaluate, inspect, options };

/// How cv, search and train hold rows out and choose.
struct Selection {
  std::size_t folds = 5;
  bool shuffle = true;
  SplitBy by = SplitBy::roles;
  Names metrics;
  Names grid;  // Each is PATH=VALUES.
  std::optional<std::size_t> random;
  std::optional<std::size_t> guided;
  std::optional<double> time_budget;
  std::filesystem::path journal;
  double test_size = 0.2;
  Names allowed;
  std::filesystem::path record;
};

struct Request {
  Command command = Command::fit;
  std::filesystem::path data;
  std::filesystem::path model_file;
  std::filesystem::path output;
  std::filesystem::path schema;
  ReadOptions reading;
  std::string described_by;

  std::string kind;
  std::filesystem::path spec;
  Names settings;  // Each is PATH=VALUE.
  std::optional<Seed> seed;
  Roles roles;
  Selection selection;

  std::optional<std::size_t> threads;
  bool json = false;
  bool quiet = false;
};

/// The request or, once help or a fault of usage has been printed, the exit code.
std::variant<Request, int> parse_arguments(int argc, char** argv);

}  // namespace cauce::cli
