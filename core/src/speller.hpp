// Finding a text among known ones, by the rule of <cauce/core/spelling.hpp>.
#pragma once

#include <cauce/core/dictionary.hpp>

#include <unordered_map>

namespace cauce {

/// Only its constructor allocates. It belongs to one thread.
class Speller {
 public:
  explicit Speller(Dictionary known = {});

  /// The code of `text` or of the one known text that it stands for; otherwise `missing_code`.
  Code find(std::string_view text);

 private:
  Dictionary known_;
  std::unordered_map<std::string, Code> only_match_;  // By folded text.
  std::size_t longest_ = 0;
  std::string folded_;
};

}  // namespace cauce
