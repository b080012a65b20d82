#include "candidate.hpp"

#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cauce::search {
namespace {

constexpr std::string_view whole_estimator = "estimator";

/// A choice at a path. The whole estimator has the empty one.
struct Change {
  std::string_view path;
  Choice choice;
};

std::vector<Part> parts_of(const Step& step) {
  std::vector<Part> parts;
  step.edited([&](const Options& options) {
    if (options.parts() != nullptr) parts = *options.parts();
  });
  return parts;
}

Step changed(const Step& step, std::string_view path, const Choice& choice) {
  if (path.empty()) {
    if (choice.step() != nullptr) return *choice.step();
    throw OptionError{"the part {} can only be replaced by a step; found '{}'", step.name(),
                      to_string(choice.value())};
  }
  return step.edited([&](Options& options) {
    const std::string_view first = path.substr(0, path.find('.'));
    Names names;
    for (Part& part : options.parts() != nullptr ? *options.parts() : std::span<Part>{}) {
      names.push_back(part.name);
      if (part.name != first) continue;
      part.step = changed(part.step, path.substr(std::min(first.size() + 1, path.size())), choice);
      return;
    }
    if (choice.step() != nullptr)
      throw OptionError{"{} has no part '{}'{}", step.name(), first, suggestion(first, names)};
    if (!names.empty()) step.with(path, choice.value());  // Its error suggests the paths within the parts.
    options.set(path, choice.value());
  });
}

/// The point's choices: first the steps, outer before inner, and then the values.
std::vector<Change> changes_at(const Step& estimator, const Grid& grid, const Point& point) {
  std::vector<Change> changes;
  for (const auto& [path, domain] : grid) {
    const bool is_whole =
        path == whole_estimator && std::ranges::count(parts_of(estimator), path, &Part::name) == 0;
    changes.push_back({is_whole ? std::string_view{} : path, domain.at(point.shares[changes.size()])});
  }
  std::ranges::stable_sort(changes, {}, [](const Change& change) {
    return change.choice.step() != nullptr ? change.path.size() : std::string_view::npos;
  });
  return changes;
}

/// Whether `path` is `outer`, or lies inside it.
bool is_within(std::string_view path, std::string_view outer) {
  return outer.empty() || path == outer || (path.starts_with(outer) && path[outer.size()] == '.');
}

std::string inside(std::string_view outer, std::string_view name) {
  return outer.empty() ? std::string{name} : fmt::format("{}.{}", outer, name);
}

std::string identity_of(const Choice& choice) {
  if (choice.step() != nullptr) return fmt::format("{}\n", fmt::ptr(choice.step()));
  const std::string text = to_string(choice.value());
  return fmt::format("{} {} {}\n", choice.value().variant().index(), text.size(), text);
}

/// A stage is what the changes that reach it make of the estimator, so those identify it.
std::string key_of(const Step& step, const std::string& path, std::span<const Change> changes) {
  Names nested = step.shares_work() ? step.traits().nested_options : Names{};
  for (std::string& option : nested) option = inside(path, option);
  std::string key = path + '\n';
  for (const auto& [where, choice] : changes) {
    const bool reaches = is_within(where, path) || is_within(path, where);
    if (reaches && std::ranges::count(nested, where) == 0)
      key.append(where).append(" ").append(identity_of(choice));
  }
  return key;
}

void lay_out(const Part& part, const std::string& path, std::span<const Change> changes,
             std::vector<Stage>& stages) {
  const auto* type = std::get_if<ColumnsOfType>(&part.columns.choice());
  if (part.step.name() == Pipeline::name && type != nullptr && *type == all_columns) {
    for (const Part& inner : parts_of(part.step)) lay_out(inner, inside(path, inner.name), changes, stages);
  } else {
    stages.push_back({part, key_of(part.step, path, changes)});
  }
}

void require_well_formed(const Grid& grid) {
  if (grid.empty()) throw OptionError{"the grid is empty; give it an option to vary"};
  for (const auto& [path, domain] : grid) {
    if (!domain.is_range() && domain.choices().empty())
      throw OptionError{"the grid has no values for '{}'", path};
    if (std::ranges::count(grid, path, &Dimension::path) > 1)
      throw OptionError{"the grid has '{}' twice", path};
  }
}

}  // namespace

Candidate::Candidate(const Step& estimator, const Space& space, const Point& point) : step{estimator} {
  const Grid& grid = space.grids[point.grid];
  for (const auto& [path, domain] : grid)
    settings.push_back({path, domain.at(point.shares[settings.size()]).value()});
  const std::vector<Change> changes = changes_at(estimator, grid, point);
  for (const auto& [path, choice] : changes) step = changed(step, path, choice);
  lay_out({"", step}, "", changes, stages);
}

std::vector<Point> all_points(const Space& space, std::size_t most) {
  std::vector<Point> points;
  for (std::size_t position = 0; position < space.grids.size(); ++position) {
    std::vector<Point> of_grid{{position}};
    double count = 1;
    for (const auto& [path, domain] : space.grids[position]) {
      if (domain.is_range())
        throw OptionError{"'{}' is a range, but a grid search takes lists; search at random instead", path};
      count *= domain.choices().size();
    }
    if (points.size() + count > most)
      throw OptionError{"the grid has {} candidates or more; the limit is {}", points.size() + count, most};
    for (const auto& [path, domain] : space.grids[position]) {
      for (const Point& start : std::exchange(of_grid, {})) {
        for (std::size_t choice = 0; choice < domain.choices().size(); ++choice)
          of_grid.emplace_back(start).shares.push_back(share_for(choice, domain));
      }
    }
    std::ranges::move(of_grid, std::back_inserter(points));
  }
  return points;
}

std::vector<Candidate> specimens(const Step& estimator, const Space& space) {
  if (space.grids.empty()) require_well_formed({});
  std::vector<Candidate> found;
  for (std::size_t position = 0; position < space.grids.size(); ++position) {
    const Grid& grid = space.grids[position];
    require_well_formed(grid);
    const Point origin{position, std::vector<double>(grid.size())};
    found.emplace_back(estimator, space, origin);
    for (std::size_t dimension = 0; dimension < grid.size(); ++dimension) {
      const Domain& domain = grid[dimension].domain;
      for (std::size_t choice = 1; choice < (domain.is_range() ? 2 : domain.choices().size()); ++choice) {
        Point point = origin;
        point.shares[dimension] = domain.is_range() ? 1 : share_for(choice, domain);
        found.emplace_back(estimator, space, point);
      }
    }
  }
  return found;
}

std::string identity_of(const Space& space, const Point& point) {
  std::string identity = std::to_string(point.grid) + '\n';
  for (std::size_t i = 0; const Dimension& dimension : space.grids[point.grid])
    identity += identity_of(dimension.domain.at(point.shares[i++]));
  return identity;
}

}  // namespace cauce::search
