#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/scalers.hpp>

#include "families.hpp"

namespace cauce {

Registry with_preprocessing(const Registry& registry) {
  return registry.with<ColumnTransformer, Passthrough, Drop, SimpleImputer>()
      .with<StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler>()
      .with<OneHotEncoder>();
}

}  // namespace cauce
