#include <cauce/core/ascii.hpp>
#include <cauce/core/spelling.hpp>

#include <algorithm>
#include <array>

#include "speller.hpp"

namespace cauce {
namespace {

/// Every `step`th code point from `first` to `last` is a capital, whose small letter is `shift` further on.
struct Capitals {
  int first;
  int last;
  int step;
  int shift;
};

// Those that take two bytes in UTF-8. Greek's final sigma counts as a sigma.
constexpr auto capitals = std::to_array<Capitals>({{0xc0, 0xd6, 1, 32},
                                                   {0xd8, 0xde, 1, 32},
                                                   {0x100, 0x12e, 2, 1},
                                                   {0x132, 0x136, 2, 1},
                                                   {0x139, 0x147, 2, 1},
                                                   {0x14a, 0x176, 2, 1},
                                                   {0x178, 0x178, 1, -121},
                                                   {0x179, 0x17d, 2, 1},
                                                   {0x218, 0x21a, 2, 1},
                                                   {0x386, 0x386, 1, 38},
                                                   {0x388, 0x38a, 1, 37},
                                                   {0x38c, 0x38c, 1, 64},
                                                   {0x38e, 0x38f, 1, 63},
                                                   {0x391, 0x3ab, 1, 32},
                                                   {0x3c2, 0x3c2, 1, 1},
                                                   {0x400, 0x40f, 1, 80},
                                                   {0x410, 0x42f, 1, 32},
                                                   {0x48a, 0x4be, 2, 1}});

void fold(std::string_view text, std::string& lower) {
  lower = trimmed(text);
  for (char& letter : lower) letter = ascii_lower(letter);
  for (std::size_t i = 0; i + 1 < lower.size(); ++i) {
    if ((lower[i] & 0xe0) != 0xc0) continue;
    const int point = (lower[i] & 0x1f) << 6 | (lower[i + 1] & 0x3f);
    for (const auto [first, last, step, shift] : capitals) {
      if (point < first || point > last || (point - first) % step != 0) continue;
      lower[i] = static_cast<char>(0xc0 | (point + shift) >> 6);
      lower[i + 1] = static_cast<char>(0x80 | ((point + shift) & 0x3f));
    }
  }
}

}  // namespace

Speller::Speller(Dictionary known) : known_{std::move(known)} {
  for (Code code = 0; const std::string& spelling : known_.levels()) {
    fold(spelling, folded_);
    longest_ = std::max(longest_, folded_.size());
    if (const auto [entry, is_new] = only_match_.emplace(folded_, code++); !is_new)
      entry->second = missing_code;
  }
  folded_.reserve(longest_);
}

Code Speller::find(std::string_view text) {
  const Code code = known_.find(text);
  if (code != missing_code || trimmed(text).size() > longest_) return code;
  fold(text, folded_);
  const auto match = only_match_.find(folded_);
  return match == only_match_.end() ? missing_code : match->second;
}

Names respell(std::span<const std::string> texts, const Dictionary& known) {
  Names respelled{texts.begin(), texts.end()};
  std::optional<Speller> speller;
  for (std::string& text : respelled) {
    if (known.size() == 0 || known.find(text) != missing_code) continue;
    if (!speller) speller.emplace(known);
    if (const Code code = speller->find(text); code != missing_code) text = known[code];
  }
  return respelled;
}

Names respell_names(std::span<const std::string> names, const Dictionary& known) {
  Names respelled = respell(names, known);
  if (std::ranges::equal(respelled, names)) return respelled;
  std::unordered_map<std::string, std::size_t> occurrences;
  for (const std::string& name : respelled) ++occurrences[name];
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (occurrences[respelled[i]] > 1) respelled[i] = names[i];
  }
  return respelled;
}

Column respell_levels(const Column& column, const Dictionary& known) {
  if (known.size() == 0 || column.levels() == known) return column;
  const Names levels = respell(column.levels().levels(), known);
  if (std::ranges::equal(levels, column.levels().levels())) return column;
  const Column merged = Column::of_names(levels);
  Buffer<Code> codes{column.size()};
  std::ranges::transform(column.codes(), codes.begin(),
                         [&](Code code) { return code == missing_code ? code : merged.codes()[code]; });
  return Column::of_codes(std::move(codes), merged.levels());
}

}  // namespace cauce
