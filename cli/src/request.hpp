// What the arguments ask for.
#pragma once

#include <cauce/core/random.hpp>
#include <cauce/core/task.hpp>
#include <cauce/io/read.hpp>

namespace cauce::cli {

enum class Command { fit, predict, evaluate, inspect, options };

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

  std::optional<std::size_t> threads;
  bool json = false;
  bool quiet = false;
};

/// The request or, once help or a fault of usage has been printed, the exit code.
std::variant<Request, int> parse_arguments(int argc, char** argv);

}  // namespace cauce::cli
