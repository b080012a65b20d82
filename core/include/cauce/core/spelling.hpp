/// Matching names and levels that people type in more than one way.
///
///     respell(Names{" WEB", "post"}, Dictionary{{"shop", "web"}});  // "web", "post"
#pragma once

#include <cauce/core/table.hpp>

namespace cauce {

/// `texts`, each replaced by the one of `known` that differs from it only by surrounding space or the case of
/// Latin, Greek and Cyrillic letters, where just one does.
Names respell(std::span<const std::string> texts, const Dictionary& known);

/// The same for names, which must stay distinct: those that would become equal stay as they are.
Names respell_names(std::span<const std::string> names, const Dictionary& known);

/// A category column with its levels respelled, and merged where they become equal.
Column respell_levels(const Column& column, const Dictionary& known);

}  // namespace cauce
