#include <cauce/core/error.hpp>
#include <cauce/data/dataset_info.hpp>
#include <cauce/data/label_rules.hpp>

#include <algorithm>
#include <set>

namespace cauce {
namespace {

std::int64_t mapped(const std::map<std::int64_t, std::int64_t>& codes, std::int64_t label) {
  const auto found = codes.find(label);
  return found == codes.end() ? label : found->second;
}

void swap_pairs(std::vector<Keypoint>& keypoints, const LabelRules::KeypointPairs& pairs) {
  if (keypoints.empty()) return;
  for (const auto& [one, other] : pairs) {
    if (std::max(one, other) >= keypoints.size()) {
      throw DataError{"the rules pair keypoints {} and {}, but a list has only {}", one, other,
                      keypoints.size()};
    }
    std::swap(keypoints[one], keypoints[other]);
  }
}

}  // namespace

std::string_view to_string(Change change) {
  constexpr std::string_view names[] = {"horizontal_flip", "vertical_flip", "quarter_turn", "pad", "crop",
                                        "resize",          "affine",        "reversal"};
  return names[static_cast<int>(change)];
}

LabelRules LabelRules::with(const std::vector<Change>& changes, const Rule& rule) const {
  LabelRules rules = *this;
  for (const Change change : changes) rules.rules_[static_cast<int>(change)] = rule;
  return rules;
}

LabelRules LabelRules::keeps(const std::vector<Change>& changes) const {
  return with(changes, {Verdict::allowed});
}

LabelRules LabelRules::forbids(const std::vector<Change>& changes) const {
  return with(changes, {Verdict::forbidden});
}

LabelRules LabelRules::keeps_all() const {
  LabelRules rules = *this;
  for (Rule& rule : rules.rules_) {
    if (rule.verdict == Verdict::undeclared) rule.verdict = Verdict::allowed;
  }
  return rules;
}

LabelRules LabelRules::maps(Change change, const Mapping& labels, const Mapping& mask_labels) const {
  return with({change}, {Verdict::allowed, codes_of(labels), codes_of(mask_labels)});
}

LabelRules::Codes LabelRules::codes_of(const Mapping& mapping) const {
  const auto code_of = [&](const Value& label) -> std::int64_t {
    const auto* name = std::get_if<std::string>(&label.variant());
    if (name == nullptr) return label.as<std::int32_t>();
    if (classes_.size() == 0)
      throw OptionError{"to call the class '{}' by name, make the rules with the classes", *name};
    const Code code = classes_.find(*name);
    if (code == missing_code)
      throw OptionError{"there is no class '{}'{}", *name, suggestion(*name, classes_.levels())};
    return code;
  };
  Codes codes;
  for (const auto& [from, to] : mapping) {
    if (!codes.emplace(code_of(from), code_of(to)).second) {
      throw OptionError{"the label {} is mapped twice", to_string(from)};
    }
  }
  return codes;
}

LabelRules LabelRules::pairs_keypoints(KeypointPairs pairs) const {
  std::set<std::size_t> seen;
  for (const auto& [one, other] : pairs) seen.insert({one, other});
  if (seen.size() != 2 * pairs.size()) throw OptionError{"a keypoint may be in only one pair, and only once"};
  LabelRules rules = *this;
  rules.pairs_ = std::move(pairs);
  return rules;
}

LabelRules LabelRules::fills_mask_with(std::int32_t label) const {
  LabelRules rules = *this;
  rules.mask_fill_ = label;
  return rules;
}

void LabelRules::require_allowed(Change change, std::string_view user) const {
  const Verdict verdict = rules_[static_cast<int>(change)].verdict;
  if (verdict == Verdict::allowed) return;
  throw OptionError{"{} makes the change {}, {}", user, to_string(change),
                    verdict == Verdict::forbidden
                        ? "which the label rules forbid"
                        : "whose effect on the labels is not declared; say so with keeps, maps or keeps_all"};
}

void LabelRules::relabel(AnnotatedSample& sample, Change change) const {
  require_allowed(change);
  const Rule& rule = rules_[static_cast<int>(change)];
  if (sample.label) sample.label = mapped(rule.labels, *sample.label);
  for (Object& object : sample.objects) object.label = mapped(rule.labels, object.label);
  if (!rule.mask_labels.empty()) {
    Buffer<std::int32_t> mask{sample.mask.size()};
    std::ranges::transform(sample.mask, mask.begin(),
                           [&](std::int32_t label) { return mapped(rule.mask_labels, label); });
    sample.mask = std::move(mask);
  }
  if (change == Change::horizontal_flip || change == Change::vertical_flip || change == Change::reversal) {
    swap_pairs(sample.keypoints, pairs_);
    for (Object& object : sample.objects) swap_pairs(object.keypoints, pairs_);
  }
}

void LabelRules::identify(Fingerprint& fingerprint) const {
  const auto add_pairs = [&](const auto& pairs) {
    fingerprint.add(pairs.size());
    for (const auto& [first, second] : pairs) fingerprint.add(first).add(second);
  };
  for (const Rule& rule : rules_) {
    add_pairs(rule.labels);
    add_pairs(rule.mask_labels);
  }
  add_pairs(pairs_);
  fingerprint.add(mask_fill_);
}

}  // namespace cauce
