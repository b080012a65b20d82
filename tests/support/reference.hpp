// What scikit-learn and PyTorch compute on the bundled tables, from tests/reference/expected.json.
#pragma once

#include <cauce/core/table.hpp>

namespace cauce::testing {

/// The number at a JSON pointer such as "/service/final/test/log_loss".
double expected_number(const std::string& pointer);
/// The numbers at a JSON pointer, with nested lists flattened.
std::vector<double> expected_numbers(const std::string& pointer);
/// The row positions at a JSON pointer.
Rows expected_rows(const std::string& pointer);
/// The texts at a JSON pointer.
Names expected_names(const std::string& pointer);

}  // namespace cauce::testing
