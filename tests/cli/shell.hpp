// Runs the programs as a user does, from a shell.
#pragma once

#include <fmt/format.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "support/helpers.hpp"

namespace cauce::testing {

struct Result {
  int exit_code;
  std::string out;
  std::string err;
};

/// A folder with the bundled tables in `data`, and the programs on the path.
struct Shell : ScratchFolder {
  Shell() { std::filesystem::create_directory_symlink(source_path("datasets"), path() / "data"); }

  Result run(const std::string& command) const {
    const std::string line = fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >out 2>err", path().string(),
                                         CAUCE_PROGRAMS, command);
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), read_text(path() / "out"), read_text(path() / "err")};
  }

  std::string output(const std::string& command) const {
    const Result result = run(command);
    REQUIRE_MESSAGE(result.exit_code == 0, command, ": ", result.err);
    return result.out;
  }

  nlohmann::json json(const std::string& command) const {
    return nlohmann::json::parse(output(command + " --json"));
  }

  void check_fails(int exit_code, const std::string& cause, const std::string& command) const {
    const Result result = run(command);
    CHECK_MESSAGE(result.exit_code == exit_code, command);
    CHECK_MESSAGE(result.err.find(cause) != std::string::npos, command, ": ", result.err);
    CHECK(result.out.empty());
  }
};

}  // namespace cauce::testing
