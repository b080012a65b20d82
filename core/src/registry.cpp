#include <cauce/core/error.hpp>
#include <cauce/core/registry.hpp>

namespace cauce {
namespace {

template <class Map>
const auto& entry_named(const Map& entries, std::string_view name) {
  if (const auto found = entries.find(name); found != entries.end()) return found->second;
  Names names;
  for (const auto& entry : entries) names.push_back(entry.first);
  throw OptionError{"no step named '{}' is registered{}", name, suggestion(name, names)};
}

}  // namespace

std::vector<Step> Registry::steps() const {
  std::vector<Step> all;
  all.reserve(steps_.size());
  for (const auto& [name, step] : steps_) all.push_back(step);
  return all;
}

const Step& Registry::step(std::string_view name) const { return entry_named(steps_, name); }

const Registry::Loader& Registry::loader(std::string_view name) const { return entry_named(loaders_, name); }

void Registry::add(const Step& step, Loader loader) {
  steps_.insert_or_assign(std::string{step.name()}, step);
  loaders_.insert_or_assign(std::string{step.name()}, std::move(loader));
}

}  // namespace cauce
