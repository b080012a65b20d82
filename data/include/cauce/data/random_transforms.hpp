/// The transforms for training. Names and defaults are torchvision's where it has them.
///
///     const Augmentation augmentation{rules, {RandomResizedCrop{224}, RandomHorizontalFlip{}, normalize}};
#pragma once

#include <cauce/data/transform.hpp>

namespace cauce {

/// The bounds of a random number.
struct Between {
  double low;
  double high;
};

/// Swaps left and right with probability `p`.
struct RandomHorizontalFlip {
  double p = 0.5;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Swaps top and bottom with probability `p`.
struct RandomVerticalFlip {
  double p = 0.5;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Turns anticlockwise by one of the listed numbers of quarter turns.
struct RandomQuarterTurn {
  std::vector<int> turns = {0, 1, 2, 3};

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Pads, then keeps a random rectangle of this size. A series has a height of 1.
struct RandomCrop {
  int height = 0;
  int width = height;
  int padding = 0;  ///< On each side.
  double fill = 0;  ///< On the scale of the values: 1 is white.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Keeps a rectangle of random area and proportions, and resizes it to this size.
struct RandomResizedCrop {
  int height = 0;
  int width = height;
  Between scale = {0.08, 1};           ///< Its share of the image's area.
  Between ratio = {3.0 / 4, 4.0 / 3};  ///< Its width over its height.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Rotates, shifts, scales and shears about the centre, bilinearly.
struct RandomAffine {
  double degrees = 0;      ///< The most, either way.
  double translate = 0;    ///< The most, either way, as a share of the width and of the height.
  Between scale = {1, 1};  ///< The factor.
  double shear = 0;        ///< The most degrees, either way, along x.
  double fill = 0;         ///< For pixels that come from outside.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Changes colours by random amounts, in a random order. The values must be from 0 to 1, and stay so.
struct ColorJitter {
  double brightness = 0;  ///< The factor is within this of 1.
  double contrast = 0;    ///< Likewise.
  double saturation = 0;  ///< Likewise.
  double hue = 0;         ///< The most shift, as a share of the colour wheel: up to 0.5.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Adds normal noise to each value.
struct GaussianNoise {
  double sigma = 0.1;  ///< Its standard deviation.
  bool clip = false;   ///< Whether to keep the values from 0 to 1.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// With probability `p`, overwrites a random rectangle. Boxes, masks and keypoints stay.
struct RandomErasing {
  double p = 0.5;
  Between scale = {0.02, 0.33};  ///< Its share of the image's area.
  Between ratio = {0.3, 3.3};    ///< Its height over its width.
  double value = 0;              ///< What it is overwritten with.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// The name for noise on a series.
using Jitter = GaussianNoise;

/// Multiplies each feature or channel by its own normal factor, whose mean is 1.
struct RandomScaling {
  double sigma = 0.1;  ///< The factors' standard deviation.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Overwrites a random run of a series' steps.
struct TimeMasking {
  double max_share = 0.2;  ///< The longest run, as a share of the steps.
  double value = 0;        ///< What it is overwritten with.

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

/// Reverses a series with probability `p`.
struct RandomReversal {
  double p = 0.5;

  void operator()(AnnotatedSample& sample, Draw& draw) const;
  TransformInfo info() const;
};

}  // namespace cauce
