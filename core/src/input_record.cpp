// A model's profile and declarations in its file.
#include <algorithm>

#include "profiling.hpp"

namespace cauce {
namespace {

void put_profile(ArchiveWriter archive, const Profile& profile) {
  std::vector<double> missing_shares;
  std::vector<std::uint64_t> sample_sizes;
  std::vector<double> distributions;
  for (const ColumnProfile& column : profile.columns) {
    missing_shares.push_back(column.missing_share);
    sample_sizes.push_back(column.sample_size);
    std::ranges::copy(column.quantiles, std::back_inserter(distributions));
    std::ranges::copy(column.level_shares, std::back_inserter(distributions));
  }
  archive.put("rows", profile.rows);
  archive.put_array<double>("missing_shares", std::move(missing_shares));
  archive.put_array<std::uint64_t>("sample_sizes", std::move(sample_sizes));
  archive.put_array<double>("distributions", std::move(distributions));
}

void put_conventions(ArchiveWriter archive, const Conventions& conventions) {
  archive.put("missing", conventions.missing);
  if (conventions.decimal) archive.put("decimal", std::string{*conventions.decimal});
  if (conventions.dates) archive.put("day_first", conventions.dates == DateOrder::day_first);
  std::vector<Names> signs;
  signs.reserve(conventions.signs.size());
  for (const auto& [column, sign] : conventions.signs) signs.push_back({column, sign});
  if (!signs.empty()) archive.put("signs", signs);
}

Conventions conventions_in(const ArchiveReader& archive) {
  Conventions conventions{.missing = archive.get<Names>("missing")};
  if (archive.has("decimal")) conventions.decimal = archive.get<std::string>("decimal") == "," ? ',' : '.';
  if (archive.has("day_first"))
    conventions.dates = archive.get<bool>("day_first") ? DateOrder::day_first : DateOrder::month_first;
  if (!archive.has("signs")) return conventions;
  for (const Names& pair : archive.get<std::vector<Names>>("signs")) {
    archive.require(pair.size() == 2, "each sign comes with its column");
    conventions.signs.emplace(pair[0], pair[1]);
  }
  return conventions;
}

}  // namespace

void put_input_record(ArchiveWriter& archive, const Model& model) {
  if (const std::optional<Profile> profile = profile_of(model)) {
    put_profile(archive.child("training_profile"), *profile);
  }
  const Declarations& declared = declarations_of(model);
  if (!declared.columns().empty()) archive.put("declared_schema", declared.to_json());
  if (declared.conventions() != Conventions{}) put_conventions(archive.child("csv"), declared.conventions());
}

ProfileMaker profile_in(const ArchiveReader& archive, const Schema& inputs) {
  if (!archive.has("training_profile")) return {};
  const ArchiveReader stored = archive.child("training_profile");
  const Array<double> missing_shares = stored.finite_array("missing_shares", inputs.size());
  const Array<std::uint64_t> sample_sizes = stored.array<std::uint64_t>("sample_sizes", inputs.size());
  const Array<double> distributions = stored.finite_array("distributions");

  std::span<const double> rest = distributions;
  const auto take = [&](std::size_t count) {
    stored.require(count <= rest.size(), "the profile covers every column");
    const std::span<const double> taken = std::exchange(rest, rest.subspan(count)).first(count);
    return std::vector(taken.begin(), taken.end());
  };
  Profile profile{stored.get<std::size_t>("rows")};
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    ColumnProfile column{missing_shares[position], sample_sizes[position]};
    const Field& field = inputs[position];
    if (field.type == ColumnType::category) column.level_shares = take(field.levels.size());
    if (is_numeric(field.type) && column.missing_share < 1) column.quantiles = take(ColumnProfile::steps + 1);
    profile.columns.push_back(std::move(column));
  }
  return [profile = std::move(profile)] { return profile; };
}

Declarations declarations_in(const ArchiveReader& archive) {
  Declarations declared;
  if (archive.has("declared_schema"))
    declared = Declarations::from_json(archive.get<std::string>("declared_schema"));
  if (!archive.has("csv")) return declared;
  return Declarations{{declared.columns().begin(), declared.columns().end()},
                      conventions_in(archive.child("csv"))};
}

}  // namespace cauce
