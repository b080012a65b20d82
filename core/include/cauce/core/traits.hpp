/// What a step says about itself, so that cauce can check its input before the step sees it.
///
///     static Traits traits() { return {.kind = Kind::classifier, .takes_missing = true}; }
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cauce {

/// What a fitted step gives.
enum class Kind {
  transformer,  ///< A table.
  classifier,   ///< A probability for each class.
  regressor,    ///< A number.
};

/// The kind's name, as in the enumeration.
std::string_view to_string(Kind kind);

/// The promises that the conformance suite checks.
enum class Check {
  persistence,   ///< Saving and loading change no bit.
  column_order,  ///< The order of the columns does not matter to a fitted step.
  single_rows,   ///< A row alone gives what it gives in a batch.
  threads,       ///< One thread and several give the same bits.
  weights,       ///< A whole weight equals repeating the row, within rounding.
  odd_input,     ///< Empty, constant and one-row input give a result or a cauce::Error.
};

/// A promise that a step cannot keep, and why.
struct Exemption {
  Check check;
  std::string reason;
};

/// A step's kind and the input it can take. Every step takes numbers, integers and one-hot columns.
struct Traits {
  Kind kind = Kind::transformer;
  bool takes_missing = false;              ///< Missing cells.
  bool takes_categories = false;           ///< Category columns.
  bool takes_timestamps = false;           ///< Timestamp columns.
  bool kind_varies = false;                ///< Its kind follows its parts or options, as a pipeline's does.
  std::vector<Exemption> exemptions = {};  ///< Checks that the conformance suite skips.
  /// Options in which candidates may differ and yet be read off one fit, such as a tree's depth.
  std::vector<std::string> nested_options = {};
};

}  // namespace cauce
