// Transforms that hold others.
#include <cauce/data/augmentation.hpp>

#include <fmt/format.h>

#include "augment/checks.hpp"

namespace cauce {
namespace {

TransformInfo combined_info(std::string_view name, std::span<const Transform> parts) {
  TransformInfo info{fmt::format("{}(", name), {}, true};
  for (const Transform& part : parts) {
    info.description += (&part == parts.data() ? "" : ", ") + part.info().description;
    info.changes.insert(info.changes.end(), part.info().changes.begin(), part.info().changes.end());
    info.thread_safe &= part.info().thread_safe;
  }
  info.description += ')';
  return info;
}

Compose allowed_steps(std::vector<Transform> steps, const LabelRules& rules) {
  for (const Transform& step : steps) {
    for (const Change change : step.info().changes) rules.require_allowed(change, step.info().description);
  }
  return Compose(std::move(steps));
}

template <class Contract>
void check_bounds(const Contract& contract) {
  if (contract.lowest) require_option("lowest", *contract.lowest);
  if (contract.highest)
    require_option("highest", *contract.highest, contract.lowest.value_or(-largest_float));
}

void check_contract(const InputContract& contract) {
  if (const auto* series = std::get_if<SeriesContract>(&contract)) check_bounds(*series);
  if (const auto* image = std::get_if<ImageContract>(&contract)) {
    check_bounds(*image);
    if (image->dtype && image->dtype != DType::u8 && image->dtype != DType::f32) {
      throw OptionError{"an image's dtype is U8 or F32; found {}", to_string(*image->dtype)};
    }
  }
}

}  // namespace

void Compose::operator()(AnnotatedSample& sample, Draw& draw) const {
  for (const Transform& step : steps) step(sample, draw);
}

TransformInfo Compose::info() const { return combined_info("Compose", steps); }

void OneOf::operator()(AnnotatedSample& sample, Draw& draw) const {
  choices.at(draw.random.below(choices.size()))(sample, draw);
}

TransformInfo OneOf::info() const {
  if (choices.empty()) throw OptionError{"OneOf needs at least one choice"};
  return combined_info("OneOf", choices);
}

void WithProbability::operator()(AnnotatedSample& sample, Draw& draw) const {
  if (draw.random.uniform() < p) step(sample, draw);
}

TransformInfo WithProbability::info() const {
  require_option("p", p, 0, 1);
  return combined_info(fmt::format("WithProbability {}", p), {&step, 1});
}

Augmentation::Augmentation(LabelRules rules, std::vector<Transform> steps, InputContract contract)
    : rules_{std::move(rules)}, steps_{allowed_steps(std::move(steps), rules_)}, contract_{contract} {
  check_contract(contract_);
}

void Augmentation::apply(AnnotatedSample& sample, Random random) const {
  check_input(contract_, sample.raster);
  sample.validate();
  Draw draw{random, rules_};
  steps_(sample, draw);
}

InferenceTransform::InferenceTransform(InputContract contract, std::vector<Step> steps)
    : contract_{contract}, steps_{std::move(steps)} {
  check_contract(contract_);
  info();
}

void InferenceTransform::apply(AnnotatedSample& sample) const {
  static const LabelRules labels_stay = LabelRules{}.keeps_all();
  check_input(contract_, sample.raster);
  sample.validate();
  Draw unused{Random{0}, labels_stay};
  for (const Step& step : steps_) std::visit([&](const auto& each) { each(sample, unused); }, step);
}

TransformInfo InferenceTransform::info() const {
  std::vector<Transform> parts;
  parts.reserve(steps_.size());
  for (const Step& step : steps_) std::visit([&](const auto& each) { parts.emplace_back(each); }, step);
  return combined_info("InferenceTransform", parts);
}

}  // namespace cauce
