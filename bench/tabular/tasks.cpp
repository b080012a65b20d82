#include "tasks.hpp"

#include <cauce/tabular/evaluate.hpp>

#include <cmath>

namespace cauce::bench {
namespace {

Column as_category(const Array<double>& cells, std::int64_t level_count) {
  Names levels;
  for (std::int64_t level = 0; level < level_count; ++level)
    levels.push_back("level" + std::to_string(level));
  std::vector<Code> codes;
  codes.reserve(cells.size());
  for (const double cell : cells) codes.push_back(std::isnan(cell) ? missing_code : static_cast<Code>(cell));
  return Column::of_codes(std::move(codes), Dictionary{std::move(levels)});
}

std::int64_t size_in(const Input& input, const std::string& key) {
  return input.shape.contains(key) ? input.shape.at(key) : 0;
}

}  // namespace

Table unexamined(const Table& table) { return table.slice(0, table.rows()); }

Task task_of(const Input& input, const std::string& part) {
  const StoredTensor& x = input.data.tensors.at(part + "_x");
  const std::int64_t count = x.shape[0];
  const std::int64_t rows = x.shape[1];
  std::vector<NamedColumn> columns;
  for (std::int64_t j = 0; j < count; ++j) {
    const Array<double> cells = x.items<double>().slice(j * rows, rows);
    const bool is_category = j >= count - size_in(input, "categories");
    columns.push_back({'x' + std::to_string(j), is_category ? as_category(cells, size_in(input, "levels"))
                                                            : Column::of_numbers(cells)});
  }
  const StoredTensor& y = input.data.tensors.at(part + "_y");
  const bool is_regression = y.dtype == DType::f64;
  columns.push_back({"y", is_regression ? Column::of_numbers(y.items<double>())
                                        : Column::of_integers(y.items<std::int64_t>())});
  return {Table{std::move(columns)},
          {.target = "y", .problem = is_regression ? Problem::regression : Problem::classification}};
}

Quality held_out_quality(const Model& model, const Input& input) {
  const Evaluation result = evaluate(model, task_of(input, "test"));
  if (model.kind() == Kind::regressor) return {{"rmse", result["rmse"]}};
  return {{"accuracy", result["accuracy"]}, {"log_loss", result["log_loss"]}};
}

Work fitting(const Step& step, const Input& input) {
  const auto model = std::make_shared<std::optional<Model>>();
  return {[=, train = task_of(input, "train")] {
            model->reset();
            *model = step.fit({unexamined(train.table()), train.roles()});
          },
          [=, &input] { return held_out_quality(**model, input); }};
}

Work predicting(const Step& step, const Input& input) {
  const Model model = step.fit(task_of(input, "train"));
  return {[=, rows = task_of(input, "test").features()] { model.outputs(unexamined(rows)); },
          [=, &input] { return held_out_quality(model, input); }};
}

}  // namespace cauce::bench
