/// Geometric changes with given parameters, from which transforms are built. Each moves the raster, boxes,
/// masks and keypoints together, and relabels the sample by the rules.
///
///     crop(sample, {.left = 50, .top = 50, .width = 50, .height = 50}, rules);
#pragma once

#include <cauce/data/label_rules.hpp>

namespace cauce {

/// Swaps an image's left and right.
void flip_horizontally(AnnotatedSample& sample, const LabelRules& rules);
/// Swaps an image's top and bottom.
void flip_vertically(AnnotatedSample& sample, const LabelRules& rules);
/// Turns an image anticlockwise by 90 degrees.
void quarter_turn(AnnotatedSample& sample, const LabelRules& rules);
/// Reverses a series in time.
void reverse(AnnotatedSample& sample, const LabelRules& rules);

/// Keeps a rectangle. What lies outside the raster is `fill`.
void crop(AnnotatedSample& sample, const Rect& rect, const LabelRules& rules, double fill = 0);
/// Adds that many columns on each side, and that many rows above and below an image.
void pad(AnnotatedSample& sample, int columns, int rows, const LabelRules& rules, double fill = 0);
/// Resizes the raster bilinearly. Masks take the label at the nearest pixel centre.
void resize(AnnotatedSample& sample, int height, int width, const LabelRules& rules);

/// A change about an image's centre, with the parameters of torchvision's `affine`.
struct AffineChange {
  double degrees = 0;      ///< Clockwise.
  double translate_x = 0;  ///< In pixels.
  double translate_y = 0;  ///< In pixels.
  double scale = 1;        ///< Above 0.
  double shear_x = 0;      ///< In degrees, less than 90.
  double shear_y = 0;      ///< In degrees, less than 90.
};

/// Warps an image bilinearly and keeps its size. A box becomes the one around its four corners.
void affine(AnnotatedSample& sample, const AffineChange& parameters, const LabelRules& rules,
            double fill = 0);

}  // namespace cauce
