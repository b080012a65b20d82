/// The rule by which a classifier picks a class, unless it has its own.
///
///     const Rows chosen = likeliest_classes(model.outputs(table), model.classes().size());
#pragma once

#include <cauce/core/array.hpp>

namespace cauce {

/// For each row, the position of the likeliest class, and of equals the first. The outputs come class after
/// class.
inline Rows likeliest_classes(std::span<const double> outputs, std::size_t classes) {
  const std::size_t rows = outputs.size() / classes;
  Rows likeliest(rows);
  for (std::size_t label = 1; label < classes; ++label) {
    for (std::size_t row = 0; row < rows; ++row) {
      const bool is_likelier = outputs[label * rows + row] > outputs[likeliest[row] * rows + row];
      likeliest[row] = is_likelier ? label : likeliest[row];
    }
  }
  return likeliest;
}

}  // namespace cauce
