#include <algorithm>
#include <cmath>

#include "imported/imported.hpp"
#include "kernels/split_features.hpp"
#include "kernels/stored.hpp"
#include "linear/linear_row.hpp"
#include "preprocessing/known_levels.hpp"

namespace cauce {
namespace {

double activated(Activation activation, double sum) {
  switch (activation) {
    case Activation::logistic:
      return 1 / (1 + std::exp(-sum));
    case Activation::tanh:
      return std::tanh(sum);
    case Activation::relu:
      return std::max(sum, 0.0);
    default:
      return sum;
  }
}

}  // namespace

Table ImportedOrdinalEncoder::transform(const Table& table) const {
  return table.map([&](const Column&, std::size_t i) {
    const Column recoded = with_known_levels(table.columns()[i], encodings[i].known, handle_unknown);
    return Column::of_numbers(looked_up<double>(recoded, encodings[i].numbers, encodings[i].unknown()));
  });
}

void ImportedOrdinalEncoder::plan_row(RowPlan& plan) const {
  give_each(plan, plan.inputs(), [&](const CellRef& cell, std::size_t i) {
    const CellRef recoded = with_known_levels(plan, cell, encodings[i].known, handle_unknown);
    return looked_up(plan, recoded, encodings[i].numbers, encodings[i].unknown());
  });
}

void ImportedOrdinalEncoder::save(ArchiveWriter& archive) const {
  save_unknown(archive, handle_unknown);
  for (std::size_t i = 0; const auto& [known, numbers] : encodings) {
    ArchiveWriter column = archive.child(std::to_string(i++));
    column.put_levels("known", known);
    column.put_array("numbers", numbers);
  }
}

ImportedOrdinalEncoder ImportedOrdinalEncoder::load(const ArchiveReader& archive,
                                                    const Signature& signature) {
  ImportedOrdinalEncoder encoder{{}, load_unknown(archive)};
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    const ArchiveReader column = archive.child(std::to_string(i));
    const Dictionary known = column.levels("known");
    encoder.encodings.push_back({known, column.array<double>("numbers", known.size() + 2)});
  }
  return encoder;
}

Table ImportedLayer::transform(const Table& table) const {
  const Array<double> sums = weights.predict(table);
  Buffer<double> outputs{sums.size()};
  std::ranges::transform(sums, outputs.begin(), [this](double sum) { return activated(activation, sum); });
  Names names(weights.intercepts.size());
  for (std::size_t unit = 0; unit < names.size(); ++unit) names[unit] = "unit" + std::to_string(unit);
  return columns_of(std::move(outputs), names, table.rows());
}

void ImportedLayer::plan_row(RowPlan& plan) const {
  const std::span<double> sums = plan_scores(plan, weights);
  plan.add([this, sums] {
    for (double& sum : sums) sum = activated(activation, sum);
  });
  plan.give(sums);
}

void ImportedLayer::save(ArchiveWriter& archive) const {
  weights.save(archive);
  archive.put("activation", static_cast<int>(activation));
}

ImportedLayer ImportedLayer::load(const ArchiveReader& archive, const Signature& signature) {
  const Array<double> biases = archive.finite_array("intercepts");
  archive.require(!biases.empty(), "a layer has outputs");
  return {{archive.finite_array("coefficients", biases.size() * signature.inputs.feature_count()), biases},
          get_choice(archive, "activation", Activation::relu)};
}

}  // namespace cauce
