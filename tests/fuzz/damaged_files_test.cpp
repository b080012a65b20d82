// Damages model files, specs, schemas and cells at random. Each must then work, or fail with a cauce::Error.
// For a longer search: CAUCE_FUZZ_ROUNDS=300 ./dev sanitize address fuzz
#include <cauce/core.hpp>
#include <cauce/core/ascii.hpp>
#include <cauce/tabular.hpp>

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "archive_seal.hpp"
#include "number_spelling.hpp"
#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;
using Json = nlohmann::json;

namespace {

std::size_t rounds() {
  const char* asked = std::getenv("CAUCE_FUZZ_ROUNDS");
  return parse_number<std::size_t>(asked == nullptr ? "" : asked).value_or(60);
}

template <class Items>
auto& any_of(Items& items, Random& random) {
  return *std::next(items.begin(), random.below(items.size()));
}

void collect(Json& json, std::vector<Json*>& nodes) {
  nodes.push_back(&json);
  if (!json.is_structured()) return;
  for (Json& child : json) collect(child, nodes);
}

std::string damaged_json(const std::string& text, Random& random) {
  static const Json odd_values = Json::parse(
      R"([null, true, false, 0, 1, 2, 3, -1, 65, 2147483647, 4294967296, 18446744073709551615, 1e308, 0.5, "",
          "number", "integer", "category", "timestamp", "one_hot", "classifier", "regressor", "transformer",
          [], {}, [0], ["a"], [[]]])");
  Json json = Json::parse(text);
  std::vector<Json*> nodes;
  collect(json, nodes);
  Json& node = *any_of(nodes, random);
  const std::uint64_t way = random.below(4);
  if (way == 0 && node.is_structured() && !node.empty()) {
    node.erase(std::next(node.begin(), random.below(node.size())));
  } else if (way == 1 && node.is_array() && !node.empty()) {
    node.push_back(Json(any_of(node, random)));
  } else {
    node = Json(way == 2 ? *any_of(nodes, random) : any_of(odd_values, random));
  }
  return json.dump();
}

std::string damaged_bytes(std::string text, Random& random) {
  const std::size_t position = random.below(text.size());
  if (random.below(4) == 0) return text.substr(0, position);
  text[position] =
      random.below(2) == 0 ? "019-[]{}\",:e"[random.below(12)] : static_cast<char>(random.bits());
  return text;
}

void damage(StoredTensor& tensor, Random& random) {
  const std::size_t width = element_size(tensor.dtype);
  std::vector<std::byte> bytes = to_vector(tensor.bytes);
  if (bytes.empty() || random.below(4) == 0) {
    bytes.resize(width * random.below(bytes.size() / width + 3));
    tensor.shape = {static_cast<std::int64_t>(bytes.size() / width)};
  } else {
    static constexpr std::array odd_numbers{0.0, -1.0, 1e308, -1e308, 1e-320, missing_number, HUGE_VAL};
    std::uint64_t item = random.below(2) == 0 ? random.below(70) - 3 : random.bits();
    if (tensor.dtype == dtype_of<double>()) item = std::bit_cast<std::uint64_t>(any_of(odd_numbers, random));
    std::memcpy(&bytes[width * random.below(bytes.size() / width)], &item, width);
  }
  tensor.bytes = std::move(bytes);
}

/// Counts the damaged inputs that work and those that are refused. Any other exception fails the test.
struct Trials {
  void attempt(const std::function<void()>& use) {
    try {
      use();
      ++worked;
    } catch (const Error&) {
      ++refused;
    }
  }

  ScratchFolder folder;
  std::size_t worked = 0;
  std::size_t refused = 0;
};

const Declarations declared{
    {{.name = "skewed", .type = ColumnType::number, .unit = "kg", .min = 0, .max = 1e6},
     {.name = "count", .categories = {"0", "1", "2", "3", "4", "5"}},
     {.name = "narrow", .may_be_missing = false},
     {.name = "later", .known = Known::after_outcome}},
    {',', DateOrder::day_first, {"-9"}, {{"skewed", "$"}}}};

struct Example {
  Step step;
  Task task;
};

/// Every built-in step that fits the conformance table, with parts where it needs them.
std::vector<Example> examples() {
  std::vector<Step> steps = builtin_steps().steps();
  const ColumnTransformer prepare{{"num", numeric_columns, Pipeline{SimpleImputer{}, StandardScaler{}}},
                                  {"cat", category_columns, OneHotEncoder{}}};
  steps.insert(
      steps.end(),
      {Pipeline{prepare, LogisticRegression{}}, TransformedTargetRegressor{Ridge{}, StandardScaler{}},
       CalibratedClassifier{LogisticRegression{}}, ThresholdClassifier{LogisticRegression{}}});
  std::vector<Example> found;
  for (Step step : steps) {
    for (const Setting& option : step.options()) {
      const bool counts_trees =
          option.name == "n_estimators" || (option.name == "max_iter" && step.name().starts_with("Hist"));
      if (counts_trees) step = step.with(option.name, 2);
    }
    const Traits traits =
        step.name() == "Pipeline" || !step.traits().kind_varies ? step.traits() : Traits{step.traits().kind};
    const Task task = conformance_task(traits, 90).with_declarations(declared);
    Rows two_classes;
    for (std::size_t row = 0; row < task.rows(); ++row) {
      if (task.target().text(row) != "high") two_classes.push_back(row);
    }
    for (const Task& rows : {task, Task{task.table().take(two_classes), {.target = "target"}}}) {
      Trials trial;
      trial.attempt([&] { step.fit(rows); });
      if (trial.worked == 1) found.push_back({step, rows});
    }
  }
  return found;
}

void use_fully(const Model& model, const Table& table) {
  model.statistics();
  for (const FittedPart& part : model.parts()) part.model.statistics();
  input_report(model, table);
  if (model.kind() == Kind::transformer) {
    const Table output = model.transform(table);
    to_string(output);
    model.inverse_transform(output);
  } else {
    to_string({{"prediction", model.predict(table)}});
  }
}

}  // namespace

TEST_CASE_FIXTURE(Trials, "a damaged model with a right checksum works or is refused") {
  const auto all = examples();
  CHECK(all.size() > 50);
  for (Seed example = 0; example < all.size(); ++example) {
    const auto& [step, task] = all[example];
    step.fit(task).save(folder / "whole");
    const TensorFile whole = TensorFile::read(folder / "whole");
    for (std::size_t round = 0; round < rounds(); ++round) {
      INFO(std::string{step.name()}, ", example ", example, ", round ", round);
      Random random = Random{example}.split(round);
      TensorFile file = whole;
      do {
        if (random.below(2) == 0) {
          damage(any_of(file.tensors, random).second, random);
        } else {
          file.metadata[description_key] = damaged_json(file.metadata[description_key], random);
        }
      } while (random.below(4) == 0);
      file.metadata[checksum_key] = checksum(file);
      file.write(folder / "damaged");
      attempt([&] { use_fully(load_model(folder / "damaged"), task.features()); });
    }
  }
  CHECK(std::min(worked, refused) > rounds());
}

TEST_CASE_FIXTURE(Trials, "a model with a damaged byte is refused, or is the same model") {
  const Task task = conformance_task({Kind::classifier});
  const Model model = LogisticRegression{}.fit(task);
  model.save(folder / "whole");
  const std::string whole = read_text(folder / "whole");
  for (Seed seed = 0; seed < 20 * rounds(); ++seed) {
    Random random{seed};
    attempt([&] {
      const Model loaded = load_model(folder.write("damaged", damaged_bytes(whole, random)));
      CHECK(loaded.predict_proba(task.features()) == model.predict_proba(task.features()));
    });
  }
  CHECK(refused > 15 * rounds());
}

TEST_CASE_FIXTURE(Trials, "a damaged spec or schema is read or refused") {
  const auto damaged = [](const std::string& json, Random random) {
    return random.below(3) == 0 ? damaged_bytes(json, random) : damaged_json(json, random);
  };
  const auto all = examples();
  for (Seed seed = 0; seed < 40 * rounds(); ++seed) {
    Random random{seed};
    const auto& [step, task] = any_of(all, random);
    INFO("seed ", seed);
    attempt([&] {
      const std::string json = Step::from_json(damaged(step.to_json(), random), builtin_steps()).to_json();
      CHECK(Step::from_json(json, builtin_steps()).to_json() == json);
    });
    attempt([&] {
      const Declarations read = Declarations::from_json(damaged(declared.to_json(), random));
      CHECK(std::ranges::equal(Declarations::from_json(read.to_json()).columns(), read.columns()));
      task.with_declarations(read);
    });
  }
  CHECK(std::min(worked, refused) > rounds());
}

TEST_CASE("a damaged number or date is read or refused, and a plain number has one value") {
  const Names cells{
      "-1,234.5e-3",       "(€ 12,34,567)", "+0.25 %", "12345.678", "2025-03-04T10:30:00.5+01:00",
      "4-Mar-25 10:30 pm", "13/3/2025"};
  std::size_t dates = 0;
  for (Seed seed = 0; seed < 200 * rounds(); ++seed) {
    Random random{seed};
    std::string cell = any_of(cells, random);
    while (!cell.empty() && random.below(3) > 0) cell = damaged_bytes(cell, random);
    dates += spelled_date(cell, DateOrder::day_first) ? 1 : 0;
    const std::optional<SpelledNumber> spelled = spelled_number(cell, '.');
    for (const double plain : {short_number(cell, '.'), plain_number(cell, '.')}) {
      if (!std::isnan(plain))
        CHECK_MESSAGE(spelled.value_or(SpelledNumber{missing_number, {}, {}}).value == plain, cell);
    }
  }
  CHECK(dates > rounds());
}
