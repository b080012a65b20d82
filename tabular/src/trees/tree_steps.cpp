#include "trees/tree_steps.hpp"

#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>

#include <cmath>

namespace cauce::trees {

Traits tree_traits(Kind kind, Names nested_options, std::string_view weights_differ) {
  Traits traits{.kind = kind, .takes_missing = true, .takes_categories = true, .takes_timestamps = true};
  traits.nested_options = std::move(nested_options);
  if (!weights_differ.empty()) traits.exemptions.push_back({Check::weights, std::string{weights_differ}});
  return traits;
}

Table importance_table(const Signature& signature, std::vector<double> importances) {
  const Names names = signature.inputs.names();
  return {{"column", Column::of_texts({names.begin(), names.end()})},
          {"importance", Column::of_numbers(std::move(importances))}};
}

std::size_t columns_to_draw(const MaxFeatures& option, std::size_t columns) {
  const std::string text = ascii_lower(to_string(option));
  const auto whole = [](double count) { return std::max<std::size_t>(1, static_cast<std::size_t>(count)); };
  const auto all = static_cast<double>(columns);
  if (text == "all" || text == "none") return columns;
  if (text == "sqrt") return whole(std::sqrt(all));
  if (text == "log2") return whole(std::log2(all));

  // As in scikit-learn, 1 is a count and 1.0 is a share.
  const auto count = parse_number<std::size_t>(text);
  if (count > 0U && !std::holds_alternative<double>(option.variant())) return std::min(*count, columns);
  if (const auto share = parse_number<double>(text); share > 0.0 && share <= 1.0) return whole(*share * all);
  throw OptionError{"max_features is '{}'; expected all, sqrt, log2, a count above 0, or a share up to 1.0",
                    text};
}

}  // namespace cauce::trees
