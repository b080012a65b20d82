#include <cauce/core/ascii.hpp>
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/tabular/class_weight.hpp>

#include <cmath>
#include <numeric>

namespace cauce {
namespace {

std::vector<double> balancing_factors(const Task& task) {
  const auto& [classes, codes] = task.labels();
  std::vector<double> factors = level_totals(Column::of_codes(codes, classes.names()), task.weights());
  const double share = std::accumulate(factors.begin(), factors.end(), 0.0) / factors.size();
  for (double& factor : factors) factor = share / factor;
  return factors;
}

std::vector<double> listed_factors(const Task& task, const ClassWeight& pairs) {
  const Dictionary& names = task.labels().classes.names();
  std::vector<double> factors(names.size(), 1);
  for (const std::string_view pair : Value{pairs}.as<Names>()) {
    const std::size_t colon = pair.rfind(':');
    const double factor = parse_number<double>(trimmed(pair.substr(colon + 1))).value_or(0);
    if (colon == std::string_view::npos || !std::isfinite(factor) || factor <= 0) {
      throw OptionError{
          "class_weight has '{}'; expected none, balanced, or label:factor with a factor above 0", pair};
    }
    const std::string_view label = trimmed(pair.substr(0, colon));
    if (const Code code = names.find(label); code != missing_code) {
      factors[code] = factor;
    } else if (task.source_classes().names().find(label) == missing_code) {  // A fold may lack a true class.
      throw OptionError{"class_weight names '{}', which is no class{}", label,
                        suggestion(label, names.levels())};
    }
  }
  return factors;
}

}  // namespace

void declare_class_weight(Options& options, ClassWeight& member) {
  options.add("class_weight", member, "none, balanced, or pairs such as fraud:20,ok:1");
}

Array<double> row_weights(const Task& task, const ClassWeight& class_weight) {
  if (class_weight == "none" || class_weight.empty()) return task.weights();
  const std::vector<double> factors =
      class_weight == "balanced" ? balancing_factors(task) : listed_factors(task, class_weight);
  const Array<Code>& codes = task.labels().codes;
  const Array<double>& own = task.weights();
  Buffer<double> weights{task.rows()};
  for (std::size_t row = 0; row < task.rows(); ++row)
    weights[row] = factors[codes[row]] * (own.empty() ? 1 : own[row]);
  return weights;
}

}  // namespace cauce
