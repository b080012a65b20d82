#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/step.hpp>

#include <algorithm>

namespace cauce {
namespace {

std::span<Part> parts_of(const Options& options) {
  if (options.parts() == nullptr) return {};
  return *options.parts();
}

void set_at(Options& options, std::string_view path, const Value& value) {
  const std::size_t dot = path.find('.');
  const std::span<Part> parts = parts_of(options);
  const auto part = std::ranges::find(parts, path.substr(0, dot), &Part::name);
  if (part == parts.end()) return options.set(path, value);
  part->step = part->step.with(path.substr(dot + 1), value);
}

}  // namespace

Step Step::edited(const std::function<void(Options&)>& change) const {
  const std::shared_ptr<detail::AnyStep> copy = step_->copy();
  Options options{name()};
  copy->declare(options);
  change(options);
  Step result = *this;
  result.step_ = copy;
  return result;
}

std::vector<Setting> Step::options() const {
  std::vector<Setting> settings;
  edited([&](const Options& options) {
    settings = options.settings();
    for (const Part& part : parts_of(options)) {
      for (Setting& setting : part.step.options()) {
        setting.name.insert(0, part.name + '.');
        settings.push_back(std::move(setting));
      }
    }
  });
  return settings;
}

Step Step::with(std::string_view path, const Value& value) const {
  Names paths;
  for (Setting& setting : options()) paths.push_back(std::move(setting.name));
  if (std::ranges::find(paths, path) == paths.end()) {
    const auto within_a_part = std::ranges::find_if(paths, [&](std::string_view known) {
      return known.ends_with(path) && known[known.size() - path.size() - 1] == '.';
    });
    const std::string_view nearest_to = within_a_part == paths.end() ? path : *within_a_part;
    throw OptionError{"{} has no option '{}'{}", name(), path, suggestion(nearest_to, paths)};
  }
  return edited([&](Options& options) { set_at(options, path, value); });
}

void Step::validate() const {
  edited([this](const Options& options) {
    options.validate();
    const std::span<Part> parts = parts_of(options);
    if (options.parts() != nullptr && parts.empty()) throw OptionError{"{} has no steps", name()};
    for (const Part& part : parts) {
      if (part.name.empty() || part.name.find('.') != std::string::npos) {
        throw OptionError{"{} has a part named '{}'; expected a name with no full stop", name(), part.name};
      }
      if (std::ranges::count(parts, part.name, &Part::name) > 1) {
        throw OptionError{"{} has two parts named '{}'; names must be distinct", name(), part.name};
      }
      part.step.validate();
    }
  });
}

Task Part::select(const Task& task) const {
  return task.with_features(task.features().select(columns.pick(task.features())));
}

std::vector<Part> with_names(std::vector<Part> parts) {
  for (Part& part : parts) {
    if (!part.name.empty()) continue;
    const std::string base = ascii_lower(part.step.name());
    std::string name = base;
    for (int number = 2; std::ranges::count(parts, name, &Part::name) > 0; ++number) {
      name = base + '-' + std::to_string(number);
    }
    part.name = name;
  }
  return parts;
}

}  // namespace cauce
