/// The steps that a model file or a JSON description may name.
///
///     const Model model = load_model("service.cauce", builtin_steps().with<MyStep>());
#pragma once

#include <cauce/core/step.hpp>

#include <map>

namespace cauce {

/// Steps by name. It is a plain value with no global state, so static linking loses no step.
class Registry {
 public:
  /// How to rebuild a fitted step.
  struct Loader {
    Traits traits;
    detail::LearnedPointer (*load)(const ArchiveReader&, const Signature&);
  };

  /// A copy that also knows the steps S.
  template <StepType... S>
  Registry with() const {
    Registry more = *this;
    (more.add(S(), loader_for<typename S::Learned>(S().traits())), ...);
    return more;
  }

  /// A copy that can load the fitted step `name` as an L, even where the code that fits it is not linked.
  template <LearnedType L>
  Registry with_fitted(std::string_view name, Traits traits) const {
    Registry more = *this;
    more.loaders_.insert_or_assign(std::string{name}, loader_for<L>(std::move(traits)));
    return more;
  }

  /// Every step that can be fitted, with its default options, in order of name.
  std::vector<Step> steps() const;
  /// Whether a step with this name can be fitted.
  bool has_step(std::string_view name) const { return steps_.contains(name); }
  /// The step with this name and its default options. Throws OptionError if there is none.
  const Step& step(std::string_view name) const;
  /// The loader with this name. Throws OptionError if there is none.
  const Loader& loader(std::string_view name) const;

 private:
  template <LearnedType L>
  static Loader loader_for(Traits traits) {
    return {std::move(traits), [](const ArchiveReader& archive, const Signature& signature) {
              return detail::hold(L::load(archive, signature));
            }};
  }

  void add(const Step& step, Loader loader);

  std::map<std::string, Step, std::less<>> steps_;
  std::map<std::string, Loader, std::less<>> loaders_;
};

}  // namespace cauce
