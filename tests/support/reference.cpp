#include "reference.hpp"

#include <nlohmann/json.hpp>

#include "helpers.hpp"

namespace cauce::testing {
namespace {

const nlohmann::json& expected(const std::string& pointer) {
  static const auto all = nlohmann::json::parse(read_text(source_path("tests/reference/expected.json")));
  return all.at(nlohmann::json::json_pointer{pointer});
}

void flatten(const nlohmann::json& json, std::vector<double>& numbers) {
  if (!json.is_array()) return numbers.push_back(json.get<double>());
  for (const auto& item : json) flatten(item, numbers);
}

}  // namespace

double expected_number(const std::string& pointer) { return expected(pointer).get<double>(); }

std::vector<double> expected_numbers(const std::string& pointer) {
  std::vector<double> numbers;
  flatten(expected(pointer), numbers);
  return numbers;
}

Rows expected_rows(const std::string& pointer) { return expected(pointer).get<Rows>(); }

Names expected_names(const std::string& pointer) { return expected(pointer).get<Names>(); }

}  // namespace cauce::testing
