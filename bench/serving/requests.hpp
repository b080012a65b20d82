// The raw rows of the serving benchmarks, and how they are timed.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

#include "support/harness.hpp"

namespace cauce::bench {

/// One row's fields: the numbers, and then the texts.
struct Request {
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

/// The test rows that rows/serving.py made.
inline std::vector<Request> requests_of(const Input& input) {
  const StoredTensor& x = input.data.tensors.at("test_x");
  const Array<double> cells = x.items<double>();
  std::vector<Request> requests(x.shape[1]);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    auto& [numbers, texts] = requests[i % requests.size()];
    if (std::ssize(numbers) < x.shape[0] - input.shape.at("categories")) {
      numbers.push_back(cells[i]);
    } else {
      texts.push_back("level" + std::to_string(std::lround(cells[i])));
    }
  }
  return requests;
}

/// Times `answer(row, label)`, which gives the probability of a class, on each test row.
template <class Answer>
Work serving(const Input& input, const Answer& answer) {
  const auto labels = input.data.tensors.at("test_y").items<std::int64_t>();
  const auto run = [=] {
    for (std::size_t row = 0; row < labels.size(); ++row) answer(row, labels[row]);
  };
  const auto quality = [=] {
    std::vector<double> nanoseconds;
    double loss = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      const auto start = std::chrono::steady_clock::now();
      const double probability = answer(row, labels[row]);
      nanoseconds.push_back(
          std::chrono::duration<double, std::nano>{std::chrono::steady_clock::now() - start}.count());
      loss -= std::log(std::max(probability, 1e-6)) / labels.size();
    }
    std::ranges::sort(nanoseconds);
    return Quality{{"log_loss", loss},
                   {"p50_ns", nanoseconds[labels.size() / 2]},
                   {"p99_ns", nanoseconds[labels.size() * 99 / 100]}};
  };
  return {run, quality};
}

}  // namespace cauce::bench
