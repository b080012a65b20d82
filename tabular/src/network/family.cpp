#include <cauce/tabular/dense_network.hpp>

#include "families.hpp"

namespace cauce {

Registry with_fitted_networks(const Registry& registry) {
  Registry more = registry;
  for (const Kind kind : {Kind::classifier, Kind::regressor, Kind::transformer})
    more = more.with_fitted<DenseNetwork>(DenseNetwork::step_name(kind), DenseNetwork::step_traits(kind));
  return more;
}

}  // namespace cauce
