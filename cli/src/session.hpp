// One run of a command: its request, its clock, and where its output goes.
#pragma once

#include <cauce/cli/command_line.hpp>
#include <cauce/core/progress_bar.hpp>

#include <nlohmann/json.hpp>

#include "request.hpp"

namespace cauce::cli {

using Json = nlohmann::ordered_json;

/// Sends progress and warnings to standard error, and the result to standard output.
class Session : public Observer {
 public:
  Session(Request given_request, const Program& given_program)
      : request{std::move(given_request)}, program{given_program} {}

  void on_progress(const Progress& progress) override;
  void on_warning(std::string_view message) override;

  /// Runs `work`, and adds its seconds to those under `name`.
  template <class Work>
  auto timed(const std::string& name, const Work& work) {
    const Stopwatch stopwatch{seconds_[name]};
    return work();
  }

  /// What --schema declares.
  Declarations declarations() const;
  /// Reads the data to fit on.
  Task read_task(const Roles& roles);
  /// Fails now, and not after the work, if the output cannot be written or would replace an input.
  void check_output() const;
  /// Prints `json`, with the seconds and warnings, if that was asked for, and otherwise `text`.
  void finish(Json json, std::string_view text) const;

  const Request request;
  const Program& program;

 private:
  struct Stopwatch {
    ~Stopwatch() {
      seconds += std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
    }

    double& seconds;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  };

  ProgressBar bar_{stderr};
  WarningLog log_;
  std::map<std::string, double> seconds_;
};

/// Writes to standard output. Throws FileError if that fails.
void print(std::string_view text);

Json json_of(const Value& value);
/// A list with an object for each row.
Json json_of(const Table& table);

/// The commands.
void fit(Session& session);
void cross_validate(Session& session);
void search(Session& session);
void train(Session& session);
void predict(Session& session);
void evaluate(Session& session);
void inspect(Session& session);
void list_options(Session& session);

}  // namespace cauce::cli
