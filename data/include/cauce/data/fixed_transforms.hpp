/// The transforms that draw nothing, and so serve for inference as well as training.
///
///     const InferenceTransform prepare{ResizeShorter{256}, CenterCrop{224}, Normalize{{0.5}, {0.25}}};
#pragma once

#include <cauce/data/transform.hpp>

namespace cauce {

/// Resizes bilinearly, with antialiasing. A series has a height of 1.
struct Resize {
  int height = 0;
  int width = height;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Resizes an image so that its shorter side is `size`, keeping its proportions.
struct ResizeShorter {
  int size = 0;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Keeps the middle. A smaller raster is padded with 0.
struct CenterCrop {
  int height = 0;
  int width = height;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Adds a border. A series gets only columns, which are steps.
struct Pad {
  int columns = 0;     ///< On the left and on the right.
  int rows = columns;  ///< Above and below.
  double fill = 0;     ///< On the scale of the values: 1 is white.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Subtracts a mean and divides by a deviation: one for each channel, or one for all.
struct Normalize {
  std::vector<double> mean;
  std::vector<double> std;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

}  // namespace cauce
