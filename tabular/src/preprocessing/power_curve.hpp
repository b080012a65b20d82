// The Box-Cox and Yeo-Johnson transforms, as one curve over a value's logarithm.
#pragma once

#include "cell_maps.hpp"

namespace cauce {

/// log(x) for Box-Cox, and otherwise log(1 + |x|) with the sign of x.
CellMap logarithms(bool is_box_cox);

/// On the pivot's side of 0, `expm1(rate * (log - pivot)) / rate`. On the other side it goes on smoothly with
/// that side's rate. With a pivot of 0 it is the textbook transform; another pivot only shifts and stretches
/// it.
struct PowerCurve {
  bool is_box_cox;
  double lambda;
  double pivot;

  /// Never quite 0, where the formula becomes the logarithm itself.
  double rate(bool is_negative) const {
    const double exact = is_negative && !is_box_cox ? lambda - 2 : lambda;
    return exact == 0 ? 1e-30 : exact;
  }
  /// From logarithms to results.
  CellMap map() const;
  /// The value whose logarithm gives `result`; NaN if none does.
  double inverse(double result) const;
};

}  // namespace cauce
