#include <cauce/core/predictor.hpp>
#include <cauce/tabular/builtin_steps.hpp>

#include <fmt/format.h>

#include "requests.hpp"

namespace cauce::bench {
namespace {

std::shared_ptr<Predictor> predictor_of(const Input& input) {
  return std::make_shared<Predictor>(load_model(input.folder / "model.cauce"));
}

/// `keys` has a name or a slot for each field.
template <class Key>
Work setting_fields(const Input& input, const std::shared_ptr<Predictor>& predictor,
                    const std::vector<Key>& keys) {
  return serving(input, [=, requests = requests_of(input)](std::size_t row, std::size_t label) {
    const Key* key = keys.data();
    for (const double number : requests[row].numbers) predictor->set(*key++, number);
    for (const std::string& text : requests[row].texts) predictor->set(*key++, text);
    return predictor->predict().outputs()[label];
  });
}

Work by_name(const Input& input) {
  const auto predictor = predictor_of(input);
  return setting_fields(input, predictor, predictor->model().input_schema().names());
}

Work by_slot(const Input& input) {
  const auto predictor = predictor_of(input);
  std::vector<Predictor::Slot> slots;
  for (const Field& field : predictor->model().input_schema().fields())
    slots.push_back(predictor->slot(field.name));
  return setting_fields(input, predictor, slots);
}

Work from_json(const Input& input) {
  Names objects;
  for (const auto& [numbers, texts] : requests_of(input)) {
    std::string members;
    std::size_t field = 0;
    for (const double number : numbers)
      members += fmt::format(R"(,"x{}":{})", field++, std::isnan(number) ? "null" : fmt::to_string(number));
    for (const std::string& text : texts) members += fmt::format(R"(,"x{}":"{}")", field++, text);
    objects.push_back('{' + members.substr(1) + '}');
  }
  return serving(input, [objects, predictor = predictor_of(input)](std::size_t row, std::size_t label) {
    return predictor->set_json(objects[row]).predict().outputs()[label];
  });
}

const Case named{"by-name", by_name};
const Case slotted{"by-slot", by_slot};
const Case parsed{"json", from_json};

}  // namespace
}  // namespace cauce::bench
