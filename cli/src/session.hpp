// One run of a command: its request, its clock, and where its output goes.
#pragma once

#include <cauce/cli/command_line.hpp>
#include <cauce/core/progress_bar.hpp>

#include <nlohmann/json.hpp>

#include "request.hpp"

namespace cauce::cli {

using Json = nlohmann::ordered_json;

/// A model, and the spellings of a missing cell that its training file was read with.
struct SavedModel {
  Model model;
  Names missing;

  void save(const std::filesystem::path& path) const;
  static SavedModel load(const std::filesystem::path& path, const Registry& registry);
};

/// Sends progress and warnings to standard error, and the result to standard output.
class Session : public Observer {
 public:
  Session(Request given_request, const Program& given_program)
      : request{std::move(given_request)}, program{given_program} {}

  void on_progress(const Progress& progress) override;
  void on_warning(std::string_view message) override;

  /// Runs `work`, and notes its seconds under `name`.
  template <class Work>
  auto timed(const std::string& name, Work work) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    seconds_[name] = std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
    return result;
  }

  /// Reads the data with the types that the model expects, and those of `more` columns.
  Table read_for(const SavedModel& saved, std::vector<Field> more);
  /// Fails now, and not after the work, if the output cannot be written or would replace an input.
  void check_output() const;
  /// Prints `json`, with the seconds and warnings, if that was asked for, and otherwise `text`.
  void finish(Json json, std::string_view text) const;

  const Request request;
  const Program& program;

 private:
  ProgressBar bar_{stderr};
  WarningLog log_;
  Json seconds_ = Json::object();
};

Json json_of(const Value& value);
/// A list with an object for each row.
Json json_of(const Table& table);

/// The commands.
void fit(Session& session);
void predict(Session& session);
void evaluate(Session& session);
void inspect(Session& session);
void list_options(Session& session);

}  // namespace cauce::cli
