#include "journal.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/core/sha256.hpp>

#include <nlohmann/json.hpp>

#include <cerrno>
#include <ranges>

namespace cauce::search {
namespace {

using Json = nlohmann::json;

constexpr std::string_view first_line = "{\"cauce_search_journal\":1}\n";

/// None for a line that was cut short or damaged. Its candidate is then simply run again.
std::optional<std::pair<std::string, Trial>> entry_in(std::string_view line) {
  try {
    const Json json = Json::parse(line);
    Trial trial{.seconds = json.at("seconds")};
    for (const Json& score : json.at("scores"))
      trial.scores.push_back(score.is_null() ? missing_number : score.get<double>());
    return {{json.at("key"), std::move(trial)}};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

Journal::Journal(std::filesystem::path path, std::string conditions)
    : path_{std::move(path)}, conditions_{std::move(conditions)} {
  const Array<std::byte> bytes = exists(path_) ? read_file(path_) : Array<std::byte>{};
  const std::string_view text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  if (!text.empty() && !text.starts_with(first_line))
    throw FileError{"'{}' is not a search journal, so it was left as it is", path_.string()};
  for (const auto line : std::views::split(text, '\n')) {
    if (auto entry = entry_in({line.begin(), line.end()})) noted_.insert(*std::move(entry));
  }
  file_.open(path_, std::ios::app);
  write(text.empty() ? first_line : (text.ends_with('\n') ? "" : "\n"));
}

std::optional<Trial> Journal::find(const Candidate& candidate, std::size_t score_count) const {
  const auto found = noted_.find(key_of(candidate));
  if (found == noted_.end() || found->second.scores.size() != score_count) return std::nullopt;
  return found->second;
}

void Journal::note(const Candidate& candidate, const Trial& trial) {
  Json json{{"key", key_of(candidate)}, {"scores", trial.scores}, {"seconds", trial.seconds}};
  for (const Setting& setting : candidate.settings) json["options"][setting.name] = to_string(setting.value);
  write(json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::string Journal::key_of(const Candidate& candidate) const {
  Sha256 sum;
  sum.add(conditions_).add(candidate.step.to_json());
  // The labels tell apart steps that differ in more than their declared options.
  for (const Setting& setting : candidate.settings) sum.add(to_string(setting.value) + '\n');
  return sum.hex();
}

void Journal::write(std::string_view text) {
  if (file_ << text << std::flush) return;
  throw FileError{"cannot write the journal '{}': {}", path_.string(),
                  std::generic_category().message(errno)};
}

}  // namespace cauce::search
