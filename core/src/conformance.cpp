#include <cauce/core/conformance.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/predictor.hpp>
#include <cauce/core/random.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace cauce {
namespace {

struct Subject {
  const Step& step;
  const Registry& registry;
  const Task& task;
};

class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path_.c_str()); }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                fmt::format("cauce-conformance-{:08x}", std::random_device{}());
};

void expect(bool condition, std::string_view otherwise) {
  if (!condition) throw Error{"{}", otherwise};
}

Table result_of(const Model& model, const Table& table) {
  if (model.kind() == Kind::transformer) return model.transform(table);
  if (model.kind() == Kind::classifier) return model.predict_proba(table);
  return {{"prediction", model.predict(table)}};
}

bool agree_within_rounding(const Table& a, const Table& b) {
  const auto close = [](double x, double y) {
    return std::isnan(x) ? std::isnan(y) : std::abs(x - y) <= 1e-5 * std::max(1.0, std::abs(x));
  };
  return std::ranges::equal(a.columns(), b.columns(), [&](const NamedColumn& x, const NamedColumn& y) {
    if (x.name != y.name || !is_numeric(x.column.type()) || !is_numeric(y.column.type())) return x == y;
    return std::ranges::equal(x.column.numbers(), y.column.numbers(), close);
  });
}

Task with_weights(const Task& task, std::vector<double> weights) {
  Roles roles = task.roles();
  roles.weight = "conformance weight";
  return {task.table().with(roles.weight, Column::of_numbers(std::move(weights))), roles};
}

void check_persistence(const Subject& subject) {
  const auto& [step, registry, task] = subject;
  expect(Step::from_json(step.to_json(), registry).to_json() == step.to_json(),
         "its options change through JSON");

  const Model model = step.fit(task);
  const ScratchFile first;
  const ScratchFile second;
  model.save(first.path());
  const Model loaded = Model::load(first.path(), registry);
  expect(result_of(loaded, task.features()) == result_of(model, task.features()),
         "the loaded model gives other results");
  expect(loaded.statistics() == model.statistics(), "the loaded model shows other statistics");
  loaded.save(second.path());
  expect(std::ranges::equal(read_file(first.path()), read_file(second.path())),
         "saving it again gives other bytes");
}

void check_column_order(const Subject& subject) {
  const Model model = subject.step.fit(subject.task);
  const Table all = subject.task.table();
  Names reversed = all.names();
  std::ranges::reverse(reversed);
  expect(result_of(model, all.select(reversed)) == result_of(model, subject.task.features()),
         "reversed and extra columns give other results");
}

void check_predictor(const Model& model, const Table& features, const Table& batch) {
  const auto gives_numbers = [](const Field& field) {
    return is_numeric(field.type) || field.type == ColumnType::one_hot;
  };
  if (!std::ranges::all_of(model.output_schema().fields(), gives_numbers)) return;
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const Array<double> expected = to_row_major<double>(batch);
  const std::size_t width = batch.feature_count();
  Predictor predictor = model.predictor();
  for (std::size_t row = 0; row < features.rows(); ++row) {
    expect(std::ranges::equal(predictor.set_row(features, row).predict().outputs(),
                              expected.slice(row * width, width), same),
           fmt::format("a Predictor gives another result for row index {} than a batch does", row));
  }
}

void check_single_rows(const Subject& subject) {
  const Model model = subject.step.fit(subject.task);
  const Table& features = subject.task.features();
  const Table batch = result_of(model, features);
  const std::size_t stride = features.rows() / 40 + 1;
  for (std::size_t back = 0; back < features.rows(); back += stride) {
    const std::size_t row = features.rows() - 1 - back;
    expect(result_of(model, features.slice(row, 1)) == batch.slice(row, 1),
           fmt::format("row index {} alone gives another result than in a batch", row));
  }
  expect(result_of(model, features.slice(0, 0)).names() == batch.names(), "no rows give other columns");
  check_predictor(model, features, batch);
}

void check_threads(const Subject& subject) {
  // Small tables stay on the calling thread, so this one is grown until it does not.
  constexpr std::size_t rows_that_use_threads = 20'000;
  Random random{1};
  Rows rows(std::max(subject.task.rows(), rows_that_use_threads));
  std::ranges::generate(rows, [&] { return random.below(subject.task.rows()); });
  const Task large = subject.task.take(rows);
  const auto result_with = [&](std::size_t threads) {
    const ThreadLimit limit{threads};
    return result_of(subject.step.fit(large), large.features());
  };
  expect(result_with(1) == result_with(7), "1 and 7 threads give other results");
}

void check_weights(const Subject& subject) {
  const auto& [step, registry, task] = subject;
  Random random{2};
  std::vector<double> weights;
  Rows repeated;
  for (std::size_t row = 0; row < task.rows(); ++row) {
    const std::size_t times = random.below(4);
    weights.push_back(static_cast<double>(times));
    repeated.insert(repeated.end(), times, row);
  }
  const Task copies = task.take(repeated);
  expect(agree_within_rounding(result_of(step.fit(with_weights(task, weights)), copies.features()),
                               result_of(step.fit(copies), copies.features())),
         "whole weights give other results than repeated rows");
}

void check_odd_input(const Subject& subject) {
  const auto& [step, registry, task] = subject;
  const auto missing_cells = [](const Table& table) {
    return std::ranges::any_of(table.columns(),
                               [](const auto& named) { return named.column.missing_count() > 0; });
  };
  const Task constant = task.with_features(task.features().take(Rows(task.rows(), 0)));
  for (const Task& odd : {task.take({}), task.take(Rows{0}), constant}) {
    Table result;
    try {
      result = result_of(step.fit(odd), odd.features());
    } catch (const Error&) {
      continue;
    }
    expect(missing_cells(odd.features()) || !missing_cells(result), "constant or one-row input gives NaN");
    for (const auto& [name, column] : result.columns())
      expect(!column.has_infinity(), "constant input gives infinity");
  }
}

struct NamedCheck {
  Check check;
  std::string_view name;
  void (*run)(const Subject&);
};

constexpr std::array<NamedCheck, 6> checks{{{Check::persistence, "persistence", check_persistence},
                                            {Check::column_order, "column order", check_column_order},
                                            {Check::single_rows, "single rows", check_single_rows},
                                            {Check::threads, "threads", check_threads},
                                            {Check::weights, "weights", check_weights},
                                            {Check::odd_input, "odd input", check_odd_input}}};

}  // namespace

std::vector<std::string> check_conformance(const Step& step, const Registry& registry) {
  return check_conformance(step, registry, conformance_task(step.traits()));
}

std::vector<std::string> check_conformance(const Step& step, const Registry& registry, const Task& task) {
  Observer silent;
  const ObserverScope scope{silent};
  const std::vector<Exemption> exemptions = step.traits().exemptions;
  std::vector<std::string> failures;
  for (const auto& [check, name, run] : checks) {
    const auto exemption = std::ranges::find(exemptions, check, &Exemption::check);
    try {
      if (exemption == exemptions.end()) {
        run({step, registry, task});
      } else {
        expect(!exemption->reason.empty(), "its exemption gives no reason");
      }
    } catch (const std::exception& error) {
      failures.push_back(fmt::format("{}, {}: {}", step.name(), name, error.what()));
    }
  }
  return failures;
}

}  // namespace cauce
