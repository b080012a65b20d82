// The contract as a user's own step meets it.
#include <cauce/core/conformance.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/pipeline.hpp>

#include <cmath>
#include <locale>

#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

enum class Flaw { none, forgets, looks_at_batch, counts_threads, ignores_weights };

/// Subtracts a multiple of the first column's mean from it. It can be given a flaw.
struct Shift {
  CAUCE_STEP(Shift);

  double times = 1;
  std::optional<int> limit = {};
  Flaw flaw = Flaw::none;

  struct Learned {
    double amount = 0;
    Flaw flaw = Flaw::none;

    Table transform(const Table& table) const {
      std::vector<double> cells = to_vector(table[0].numbers());
      for (double& cell : cells) cell -= amount + (flaw == Flaw::looks_at_batch ? table.rows() : 0);
      return {{"shifted", Column::of_numbers(cells)}};
    }
    void save(ArchiveWriter& archive) const {
      archive.put("amount", flaw == Flaw::forgets ? 0 : amount);
      archive.put("flaw", static_cast<int>(flaw));
    }
    static Learned load(const ArchiveReader& archive, const Signature& /*signature*/) {
      return {archive.get<double>("amount"), static_cast<Flaw>(archive.get<int>("flaw"))};
    }
  };

  static Traits traits() { return {}; }
  void declare(Options& options) {
    options.add("times", times, above(0), "How many means");
    options.add("limit", limit, at_least(1), "Unused");
    options.add("flaw", flaw, {"none", "forgets", "looks_at_batch", "counts_threads", "ignores_weights"},
                "Its flaw");
  }
  Learned learn(const Task& task) const {
    double sum = 0;
    double total = 0;
    for (std::size_t row = 0; const double cell : task.features()[0].numbers()) {
      const double weight =
          task.weights().empty() || flaw == Flaw::ignores_weights ? 1 : task.weights()[row++];
      sum += weight * cell;
      total += weight;
    }
    return {times * sum / total + (flaw == Flaw::counts_threads ? thread_count() : 0), flaw};
  }
};

const Registry registry = Registry{}.with<Pipeline, Shift>();
const Table numbers{{"x", Column::of_numbers({1000, 1469})}};
const Step twice = Pipeline{{"first", Shift{.times = 0.5}}, {"second", Shift{}}};

}  // namespace

TEST_CASE("each step of a pipeline learns from the output of the one before") {
  const Model model = twice.fit(numbers);
  CHECK(model.part("second").learned<Shift>().amount == 617.25);
  CHECK(model.transform(numbers)["shifted"] == Column::of_numbers({-234.5, 234.5}));
  CHECK_FAILS(OptionError, "cannot predict", model.predict(numbers));
  CHECK_FAILS(OptionError, "has no inverse", model.inverse_transform(model.transform(numbers)));
}

TEST_CASE("options are reached by path, checked, and carried through JSON") {
  const Step changed = twice.with("second.times", "2.5").with("first.limit", 3).with("first.limit", "none");
  const std::vector<Setting> options = Step::from_json(changed.to_json(), registry).options();
  CHECK(options[1].value.is_none());
  CHECK(options[3].name == "second.times");
  CHECK(options[3].value == 2.5);
  CHECK_FAILS(OptionError, "did you mean 'first.times'", twice.with("first.time", 1));
  CHECK_FAILS(OptionError, "above 0", twice.with("first.times", 0));
  CHECK_FAILS(OptionError, "a whole number", twice.with("first.limit", 1.5));
  CHECK_FAILS(OptionError, "'times' of Shift: found nan", Shift{.times = NAN}.fit(numbers));
  CHECK_FAILS(OptionError, "did you mean 'Shift'", Step::from_json(R"({"step": "Shfit"})", registry));
}

TEST_CASE("a step never sees cells that it cannot take") {
  const auto fit = [](const Column& column) { return Shift{}.fit(Table{{"x", column}}); };
  CHECK_FAILS(DataError, "no rows", fit(Column{}));
  CHECK_FAILS(DataError, "'x' has an infinite value at row index 1", fit(Column::of_numbers({1, HUGE_VAL})));
  CHECK_FAILS(DataError, "SimpleImputer", fit(Column::of_numbers({1, missing_number})));
  CHECK_FAILS(DataError, "'x' holds text", fit(Column::of_texts({"a"})));
}

TEST_CASE("the conformance suite passes a sound step, and names each flaw") {
  CHECK(check_conformance(twice, registry, conformance_task({})) == Names{});
  for (const auto& [flaw, check] : {std::pair{Flaw::forgets, "persistence"},
                                    {Flaw::looks_at_batch, "single rows"},
                                    {Flaw::counts_threads, "threads"},
                                    {Flaw::ignores_weights, "weights"}}) {
    const Names failures = check_conformance(Shift{.flaw = flaw}, registry);
    REQUIRE(failures.size() == 1);
    CHECK(failures[0].starts_with(std::string{"Shift, "} + check));
  }
}

TEST_CASE("a model file is refused, whichever byte is changed or cut") {
  const ScratchFolder folder;
  const Model model = twice.fit(numbers);
  model.save(folder / "good");
  const std::string bytes = read_text(folder / "good");
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    CHECK_THROWS_AS(Model::load(folder.write("bad", bytes.substr(0, place)), registry), FileError);
    std::string changed = bytes;
    changed[place] ^= 1;
    CHECK_THROWS_AS(Model::load(folder.write("bad", changed), registry), FileError);
  }
  std::string newer = bytes;
  newer[newer.find("format_version") + 17] = '7';
  CHECK_FAILS(FileError, "version 7, and this cauce reads up to version 1",
              Model::load(folder.write("bad", newer), registry));
  CHECK_FAILS(FileError, "'Shift'", Model::load(folder / "good", Registry{}.with<Pipeline>()));
}

TEST_CASE("the global locale changes no byte of a model file") {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const ScratchFolder folder;
  const Model model = Shift{}.fit(numbers);
  model.save(folder / "plain");
  const std::locale before = std::locale::global({std::locale{}, new DecimalComma});
  Model::load(folder / "plain", registry).save(folder / "comma");
  std::locale::global(before);
  CHECK(read_text(folder / "comma") == read_text(folder / "plain"));
  CHECK(read_text(folder / "plain").find("1234.5") != std::string::npos);
}
