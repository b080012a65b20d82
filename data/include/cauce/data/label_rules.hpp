/// What each geometric change does to a task's labels.
///
///     const LabelRules rules = LabelRules{bars.classes()}
///                                  .keeps({Change::horizontal_flip, Change::crop})
///                                  .maps(Change::quarter_turn, {{"vertical", "horizontal"}, {"horizontal",
///                                  "vertical"}}) .forbids({Change::affine});
///     const LabelRules photos = LabelRules{}.keeps_all();
#pragma once

#include <cauce/core/dictionary.hpp>
#include <cauce/core/value.hpp>
#include <cauce/data/annotated_sample.hpp>

#include <array>
#include <map>

namespace cauce {

/// The geometric changes. A reversal is that of a series in time.
enum class Change { horizontal_flip, vertical_flip, quarter_turn, pad, crop, resize, affine, reversal };

/// The change's name, as in the enumeration.
std::string_view to_string(Change change);

/// For each change: it keeps the labels, maps them, or is forbidden. At first all are undeclared, which is as
/// good as forbidden. Each declaration returns new rules, and replaces an earlier one for the same change.
class LabelRules {
 public:
  /// Pairs of a label and what it becomes, as class codes or names. Labels that are not listed stay.
  using Mapping = std::vector<std::pair<Value, Value>>;
  /// Positions in a list of keypoints.
  using KeypointPairs = std::vector<std::pair<std::size_t, std::size_t>>;

  LabelRules() = default;
  /// Rules that may call classes by name.
  explicit LabelRules(Dictionary classes) : classes_{std::move(classes)} {}

  /// These changes keep the labels.
  LabelRules keeps(const std::vector<Change>& changes) const;
  /// So does each change that is still undeclared.
  LabelRules keeps_all() const;
  /// These changes would make the labels wrong.
  LabelRules forbids(const std::vector<Change>& changes) const;
  /// The change maps the sample's and its objects' `labels`, and the labels in the sample's mask by
  /// `mask_labels`. A quarter turn is anticlockwise.
  LabelRules maps(Change change, const Mapping& labels, const Mapping& mask_labels = {}) const;
  /// These keypoints, such as the left and right eye, trade places in a flip or a reversal.
  LabelRules pairs_keypoints(KeypointPairs pairs) const;
  /// The label that the sample's mask gets where a change brings in new pixels. By default 0.
  LabelRules fills_mask_with(std::int32_t label) const;

  /// The classes that it was made with.
  const Dictionary& classes() const { return classes_; }
  /// See `fills_mask_with`.
  std::int32_t mask_fill() const { return mask_fill_; }
  /// Throws OptionError if the change is undeclared or forbidden. `user` names what makes it.
  void require_allowed(Change change, std::string_view user = "a transform") const;
  /// Does to the sample's labels what the change does, if it is allowed.
  void relabel(AnnotatedSample& sample, Change change) const;
  /// Adds the rules to a dataset's fingerprint.
  void identify(Fingerprint& fingerprint) const;

 private:
  using Codes = std::map<std::int64_t, std::int64_t>;
  enum class Verdict { undeclared, allowed, forbidden };
  struct Rule {
    Verdict verdict = Verdict::undeclared;
    Codes labels = {};
    Codes mask_labels = {};
  };

  LabelRules with(const std::vector<Change>& changes, const Rule& rule) const;
  Codes codes_of(const Mapping& mapping) const;

  Dictionary classes_;
  std::array<Rule, static_cast<std::size_t>(Change::reversal) + 1> rules_{};
  KeypointPairs pairs_;
  std::int32_t mask_fill_ = 0;
};

}  // namespace cauce
