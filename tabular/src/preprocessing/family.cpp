#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/distributions.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/reduction.hpp>
#include <cauce/tabular/scalers.hpp>

#include "families.hpp"

namespace cauce {

Registry with_preprocessing(const Registry& registry) {
  return registry.with<ColumnTransformer, Passthrough, Drop, SimpleImputer>()
      .with<StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler>()
      .with<OneHotEncoder, OrdinalEncoder, TargetEncoder>()
      .with<QuantileTransformer, PowerTransformer, KBinsDiscretizer>()
      .with<PolynomialFeatures, DateParts, SignedLog>()
      .with<PCA, VarianceThreshold, SelectKBest>();
}

}  // namespace cauce
