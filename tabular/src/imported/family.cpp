#include "families.hpp"
#include "imported/imported.hpp"

namespace cauce {

Registry with_imported_steps(const Registry& registry) {
  const Traits encoder{.takes_missing = true, .takes_categories = true};
  const Traits wrapper{.kind = Kind::classifier, .takes_missing = true, .takes_categories = true};
  return registry.with_fitted<ImportedOrdinalEncoder>("ImportedOrdinalEncoder", encoder)
      .with_fitted<ImportedLayer>("ImportedLayer", {})
      .with_fitted<ImportedSVC>("ImportedSVC", {.kind = Kind::classifier})
      .with_fitted<ImportedCalibration>("ImportedCalibration", wrapper);
}

}  // namespace cauce
