#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/likeliest.hpp>

#include <algorithm>

#include "answer_key.hpp"

namespace cauce {
namespace {

template <class T>
Array<T> gather_if_any(const Array<T>& items, std::span<const std::size_t> positions) {
  return items.empty() ? items : gather(items, positions);
}

}  // namespace

Outcomes Outcomes::take(std::span<const std::size_t> positions) const {
  if (!positions.empty() && std::ranges::max(positions) >= rows())
    throw DataError{"row index {} is past the {} rows", std::ranges::max(positions), rows()};
  const std::size_t width = std::max<std::size_t>(labels.size(), 1);
  Buffer<double> taken{width * positions.size()};
  for (std::size_t output = 0; output < width; ++output) {
    std::ranges::transform(positions, &taken[output * positions.size()],
                           [all = outputs.data() + output * rows()](std::size_t row) { return all[row]; });
  }
  return {.outputs = std::move(taken),
          .targets = gather_if_any(targets, positions),
          .labels = labels,
          .truth = gather_if_any(truth, positions),
          .predicted = gather_if_any(predicted, positions),
          .positive = positive,
          .weights = gather_if_any(weights, positions),
          .groups = gather_if_any(groups, positions)};
}

AnswerKey::AnswerKey(const Task& task, Kind kind, const Dictionary& labels, std::string_view positive)
    : truth_{.weights = task.weights()} {
  if (const std::string& group = task.roles().group; !group.empty())
    truth_.groups = categorize(task.role_columns()[group]).codes();
  if (kind == Kind::regressor) {
    truth_.targets = task.target().numbers();
    return;
  }
  const Column coded = recode(Column::of_codes(task.labels().codes, task.labels().classes.names()), labels);
  truth_.labels = coded.levels();
  truth_.truth = coded.codes();
  if (!positive.empty()) truth_.positive = coded.levels().find(positive);
}

Outcomes AnswerKey::mark(const Model& model, const Table& table) const {
  const Array<double> outputs = model.outputs(table);
  return mark(outputs, model.classes(), model.kind() == Kind::classifier ? model.choose(outputs) : Rows{});
}

Outcomes AnswerKey::mark(Array<double> outputs, const Classes& classes) const {
  const Rows chosen = classes.size() > 0 ? likeliest_classes(outputs, classes.size()) : Rows{};
  return mark(std::move(outputs), classes, chosen);
}

Outcomes AnswerKey::mark(Array<double> outputs, const Classes& classes, const Rows& chosen) const {
  Outcomes outcomes = truth_;
  outcomes.outputs = std::move(outputs);
  if (outcomes.kind() == Kind::regressor) return outcomes;

  std::vector<Code> codes;
  for (const std::string& name : classes.names().levels()) codes.push_back(outcomes.labels.find(name));
  Buffer<Code> predicted{chosen.size()};
  std::ranges::transform(chosen, predicted.begin(), [&](std::size_t position) { return codes[position]; });
  outcomes.predicted = std::move(predicted);
  if (classes.names() == outcomes.labels) return outcomes;

  const std::size_t rows = outcomes.rows();
  std::vector<double> spread(outcomes.labels.size() * rows);
  for (std::size_t position = 0; position < codes.size(); ++position)
    std::ranges::copy(outcomes.outputs.slice(position * rows, rows), spread.data() + codes[position] * rows);
  outcomes.outputs = std::move(spread);
  return outcomes;
}

Outcomes outcomes_of(const Model& model, const Task& task) {
  if (model.kind() == Kind::transformer)
    throw OptionError{"{} is a transformer, so it cannot be scored", model.name()};
  const AnswerKey key{task, model.kind(), model.classes().names(), model.signature().roles.positive};
  return key.mark(model, task.table());
}

}  // namespace cauce
