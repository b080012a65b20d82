// Recording, saving and loading what a model knows of its training columns.
#pragma once

#include <cauce/core/archive.hpp>
#include <cauce/core/declarations.hpp>
#include <cauce/core/profile.hpp>

namespace cauce {

/// The most rows that stand for a table.
inline constexpr std::size_t most_sampled_rows = 2048;

/// Makes a profile when asked, so that a fit only pays for copying a sample.
using ProfileMaker = std::function<Profile()>;

/// Keeps what the profile of `features` needs, and no reference to them.
ProfileMaker profiling(const Table& features);

/// The values at each of ColumnProfile::steps equal steps through `sorted`, which is not empty.
std::vector<double> quantiles_of(std::span<const double> sorted);

/// Stores the model's profile and declarations, if it has any, in its node.
void put_input_record(ArchiveWriter& archive, const Model& model);
/// The profile in a model's node; null if it has none.
ProfileMaker profile_in(const ArchiveReader& archive, const Schema& inputs);
/// The declarations in a model's node.
Declarations declarations_in(const ArchiveReader& archive);

}  // namespace cauce
