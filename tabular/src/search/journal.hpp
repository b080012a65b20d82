// The file from which an interrupted search goes on: a first line that names it, then JSON, a line a
// candidate.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>

#include "candidate.hpp"
#include "trial.hpp"

namespace cauce::search {

class Journal {
 public:
  /// Opens or starts the file. `conditions` stands for the data, folds and metrics: a line that was written
  /// under others is kept, but never used. Throws FileError if the file is something else.
  Journal(std::filesystem::path path, std::string conditions);

  /// What the file noted for the candidate, if that has `score_count` scores.
  std::optional<Trial> find(const Candidate& candidate, std::size_t score_count) const;
  /// Hands the line to the system at once, so that a killed process loses none.
  void note(const Candidate& candidate, const Trial& trial);

 private:
  std::string key_of(const Candidate& candidate) const;
  void write(std::string_view text);

  std::filesystem::path path_;
  std::string conditions_;
  std::map<std::string, Trial> noted_;
  std::ofstream file_;
};

}  // namespace cauce::search
