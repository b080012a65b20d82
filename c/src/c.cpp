#include <cauce/c.h>
#include <cauce/core/error.hpp>
#include <cauce/core/predictor.hpp>
#include <cauce/core/version.hpp>
#include <cauce/tabular/builtin_steps.hpp>

#include <array>
#include <cstdio>

using namespace cauce;

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct cauce_model {
  Model model;
  std::vector<const char*> names = {};
  std::vector<const char*> types = {};
  std::vector<const char*> labels = {};
};

struct cauce_predictor {
  Predictor predictor;
  Table explained = {};
  std::vector<const char*> columns = {};
};
// NOLINTEND(readability-identifier-naming)

namespace {

// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error;

cauce_status failed(cauce_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

template <class Work>
cauce_status guarded(Work work) noexcept try {
  work();
  return CAUCE_OK;
} catch (const DataError& error) {
  return failed(CAUCE_BAD_ROW, error.what());
} catch (const OptionError& error) {
  return failed(CAUCE_BAD_CALL, error.what());
} catch (const std::exception& error) {
  return failed(CAUCE_FAILED, error.what());
} catch (...) {
  return failed(CAUCE_FAILED, "an unknown exception");
}

template <class T>
T* required(T* argument, const char* name) {
  if (argument == nullptr) throw OptionError{"the argument '{}' is null", name};
  return argument;
}

/// As `guarded`, and a failure ends the row.
template <class Work>
cauce_status with_row(cauce_predictor* handle, Work work) noexcept {
  const cauce_status status = guarded([&] { work(required(handle, "predictor")->predictor); });
  if (status != CAUCE_OK && handle != nullptr) handle->predictor.clear();
  return status;
}

cauce_status set_field(cauce_predictor* handle, const char* name, const FieldValue& value) noexcept {
  return with_row(handle, [&](Predictor& row) { row.set(required(name, "name"), value); });
}

}  // namespace

const char* cauce_version() { return version().data(); }  // NOLINT(bugprone-suspicious-stringview-data-usage)

const char* cauce_last_error() { return last_error.data(); }

cauce_model* cauce_model_load(const char* path) {
  cauce_model* loaded = nullptr;
  guarded([&] {
    cauce_model handle{load_model(required(path, "path"))};
    for (const Field& field : handle.model.input_schema().fields()) {
      handle.names.push_back(field.name.c_str());
      handle.types.push_back(
          to_string(field.type).data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
    }
    for (const std::string& label : handle.model.classes().names().levels())
      handle.labels.push_back(label.c_str());
    loaded = new cauce_model{std::move(handle)};
  });
  return loaded;
}

void cauce_model_free(cauce_model* model) { delete model; }

cauce_status cauce_model_describe(const cauce_model* model, cauce_description* out) {
  return guarded([&] {
    const auto& [loaded, names, types, labels] = *required(model, "model");
    *required(out, "out") = {names.size(), names.data(), types.data(), labels.size(), labels.data()};
  });
}

cauce_predictor* cauce_predictor_new(const cauce_model* model) {
  cauce_predictor* made = nullptr;
  guarded([&] { made = new cauce_predictor{required(model, "model")->model.predictor()}; });
  return made;
}

void cauce_predictor_free(cauce_predictor* predictor) { delete predictor; }

cauce_status cauce_set_number(cauce_predictor* predictor, const char* name, double value) {
  return set_field(predictor, name, value);
}

cauce_status cauce_set_integer(cauce_predictor* predictor, const char* name, int64_t value) {
  return set_field(predictor, name, value);
}

cauce_status cauce_set_text(cauce_predictor* predictor, const char* name, const char* value) {
  return set_field(predictor, name, value);
}

cauce_status cauce_set_missing(cauce_predictor* predictor, const char* name) {
  return set_field(predictor, name, std::nullopt);
}

cauce_status cauce_set_json(cauce_predictor* predictor, const char* object, size_t size) {
  return with_row(predictor, [&](Predictor& row) { row.set_json({required(object, "object"), size}); });
}

cauce_status cauce_clear(cauce_predictor* predictor) {
  return with_row(predictor, [](Predictor& row) { row.clear(); });
}

cauce_status cauce_predict(cauce_predictor* predictor, cauce_prediction* out) {
  return with_row(predictor, [&](Predictor& row) {
    cauce_prediction& answer = *required(out, "out");
    const Prediction prediction = row.predict();
    const char* label = row.model().kind() == Kind::classifier ? prediction.label().c_str() : nullptr;
    answer = {label, prediction.outputs().size(), prediction.outputs().data()};
  });
}

cauce_status cauce_explain(cauce_predictor* predictor, const char* label, cauce_explanation* out) {
  return with_row(predictor, [&](Predictor& row) {
    cauce_explanation& answer = *required(out, "out");
    const Explanation explanation = label != nullptr ? row.explain(label) : row.explain();
    const Table& table = predictor->explained = explanation.contributions;
    predictor->columns.clear();
    for (const Code code : table["column"].codes())
      predictor->columns.push_back(table["column"].levels()[code].c_str());
    answer = {explanation.is_score ? 1 : 0, explanation.baseline, table.rows(), predictor->columns.data(),
              table["contribution"].numbers().data()};
  });
}

cauce_status cauce_count_novelties(const cauce_predictor* predictor, const char* name, cauce_novelties* out) {
  return guarded([&] {
    const Predictor& counted = required(predictor, "predictor")->predictor;
    const Novelties counts = counted.novelties();
    const auto& field = counts.fields[static_cast<std::size_t>(counted.slot(required(name, "name")))];
    *required(out, "out") = {counts.rows, field.new_levels, field.missing, field.out_of_range};
  });
}
