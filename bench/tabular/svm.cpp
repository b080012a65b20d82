#include <cauce/tabular/svm.hpp>

#include "tasks.hpp"

namespace cauce::bench {
namespace {

Step machine_for(const Input& input, bool probability) {
  const auto kernel =
      input.shape.contains("kernel") ? static_cast<Kernel>(input.shape.at("kernel")) : Kernel::rbf;
  if (input.shape.contains("classes") && input.shape.at("classes") == 0) return SVR{.kernel = kernel};
  return SVC{.kernel = kernel, .probability = probability};
}

const Case svm{"svm", [](const Input& input) { return fitting(machine_for(input, false), input); }};
const Case calibrated{"svm-calibrated",
                      [](const Input& input) { return fitting(machine_for(input, true), input); }};
const Case svm_predict{"svm-predict",
                       [](const Input& input) { return predicting(machine_for(input, false), input); }};

}  // namespace
}  // namespace cauce::bench
