// Serves a recurrent network from its file alone: a label and probabilities for each sequence of raw steps.
//
//     sequences --save run
//     serve_sequences run/gru.cauce run/steps.csv [SEQUENCE_COLUMN [ORDER_COLUMN]]
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/nn/network_predictor.hpp>

#include <fmt/ranges.h>

#include <algorithm>

using namespace cauce;

int main(int argc, char** argv) try {
  if (argc < 3)
    throw OptionError{"usage: serve_sequences NETWORK STEPS.csv [SEQUENCE_COLUMN [ORDER_COLUMN]]"};
  const NetworkPredictor predictor{argv[1]};
  const Table steps = read_csv(argv[2]);
  const Column sequences = categorize(steps[argc > 3 ? argv[3] : "sequence"]);
  const Column order = categorize(steps[argc > 4 ? argv[4] : "step"]);
  if (sequences.missing_count() + order.missing_count() > 0)
    throw DataError{"a step lacks its sequence or its order"};

  std::vector<Rows> members(sequences.levels().size());
  for (std::size_t row = 0; row < steps.rows(); ++row) members[sequences.codes()[row]].push_back(row);
  fmt::print("sequence\tlabel\t{}\n", fmt::join(predictor.context().labels.names().levels(), "\t"));
  for (Rows& rows : members) {
    std::ranges::sort(rows, {}, [&](std::size_t row) { return order.codes()[row]; });
    const NetworkPrediction answer = predictor.predict(steps.take(rows));
    fmt::print("{}\t{}\t{:.7f}\n", sequences.text(rows[0]), answer.label,
               fmt::join(answer.probabilities, "\t"));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
