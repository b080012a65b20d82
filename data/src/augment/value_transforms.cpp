// The transforms that change values and leave them in place.
#include <cauce/data/fixed_transforms.hpp>

#include <fmt/ranges.h>

#include <algorithm>

#include "augment/checks.hpp"
#include "augment/rects.hpp"
#include "images/pixel_kernels.hpp"

namespace cauce {
namespace {

void erase(Raster& raster, const Rect& rect, double value) {
  raster.edit([&, shape = raster.shape()](std::span<float> values) {
    for_each_run(shape, rect,
                 [&](std::size_t offset, int count) { std::fill_n(values.begin() + offset, count, value); });
  });
}

// An image's values from 0 to 1, in one plane or three.
struct Colours {
  std::span<float> values;
  bool has_colour;
  bool is_bgr;

  detail::GreyWeights grey_weights() const {
    return is_bgr ? detail::GreyWeights{0.114F, 0.587F, 0.2989F}
                  : detail::GreyWeights{0.2989F, 0.587F, 0.114F};
  }

  double mean_grey() const {
    if (!has_colour) return detail::summarize(values).sum / values.size();
    const std::size_t area = values.size() / 3;
    double sum = 0;
    for (int i = 0; i < 3; ++i)
      sum += grey_weights()[i] * detail::summarize(values.subspan(i * area, area)).sum;
    return sum / area;
  }

  void brightness(float factor) const { detail::rescale_clamped(values, {factor, 0}); }
  void contrast(float factor) const {
    detail::rescale_clamped(values, {factor, static_cast<float>((1 - factor) * mean_grey())});
  }
  void saturation(float factor) const {
    if (has_colour) detail::scale_saturation(values, grey_weights(), factor);
  }
  void hue(float shift) const {
    if (has_colour) detail::shift_hue(values, is_bgr ? -shift : shift);
  }
};

void require_unit_range(std::span<const float> values) {
  constexpr float slack = 1e-3F;
  const detail::ValueSummary found = detail::summarize(values);
  if (!found.finite || found.lowest < -slack || found.highest > 1 + slack) {
    throw DataError{"ColorJitter needs values from 0 to 1; found {} to {}. Put it before noise and Normalize",
                    found.lowest, found.highest};
  }
}

}  // namespace

void Normalize::operator()(AnnotatedSample& sample, Draw& /*draw*/) const {
  std::vector<Rescale> channels(mean.size());
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const double gain = 1 / std.at(i);
    channels[i] = {static_cast<float>(gain), static_cast<float>(-mean[i] * gain)};
  }
  sample.raster.rescale(std::move(channels));
}

TransformInfo Normalize::info() const {
  if (mean.empty() || mean.size() != std.size()) {
    throw OptionError{"Normalize needs as many means as deviations, and at least one; found {} and {}",
                      mean.size(), std.size()};
  }
  for (const double value : mean) require_option("mean", value, -1e18, 1e18);
  for (const double value : std) require_option("std", value, 1e-18, 1e18);
  return {fmt::format("Normalize(mean={}, std={})", mean, std), {}, true};
}

void ColorJitter::operator()(AnnotatedSample& sample, Draw& draw) const {
  require_image(sample, "ColorJitter");
  const int channels = sample.raster.shape().channels;
  if (channels != 1 && channels != 3)
    throw DataError{"ColorJitter needs 1 or 3 channels; found {}", channels};
  struct Adjustment {
    void (Colours::*apply)(float) const;
    double spread;
    Between range;
  };
  const auto factor = [](auto apply, double spread) {
    return Adjustment{apply, spread, {std::max(1 - spread, 0.0), 1 + spread}};
  };
  std::array adjustments{factor(&Colours::brightness, brightness), factor(&Colours::contrast, contrast),
                         factor(&Colours::saturation, saturation),
                         Adjustment{&Colours::hue, hue, {-hue, hue}}};
  draw.random.shuffle(std::span<Adjustment>{adjustments});
  sample.raster.edit(
      [&, is_bgr = sample.raster.channel_order() == ChannelOrder::bgr](std::span<float> values) {
        require_unit_range(values);
        const Colours colours{values, channels == 3, is_bgr};
        for (const auto& [apply, spread, range] : adjustments) {
          if (spread > 0) (colours.*apply)(static_cast<float>(draw.random.uniform(range.low, range.high)));
        }
      });
}

TransformInfo ColorJitter::info() const {
  require_option("brightness", brightness, 0, 1e6);
  require_option("contrast", contrast, 0, 1e6);
  require_option("saturation", saturation, 0, 1e6);
  require_option("hue", hue, 0, 0.5);
  return {fmt::format("ColorJitter({}, {}, {}, {})", brightness, contrast, saturation, hue), {}, true};
}

void GaussianNoise::operator()(AnnotatedSample& sample, Draw& draw) const {
  sample.raster.edit([&](std::span<float> values) {
    detail::add_noise(values, static_cast<float>(sigma), draw.random.bits());
    if (clip) detail::rescale_clamped(values, {});
  });
}

TransformInfo GaussianNoise::info() const {
  require_option("sigma", sigma, 0, 1e18);
  return {fmt::format("GaussianNoise(sigma={}, clip={})", sigma, clip), {}, true};
}

void RandomErasing::operator()(AnnotatedSample& sample, Draw& draw) const {
  require_image(sample, "RandomErasing");
  if (draw.random.uniform() >= p) return;
  const auto rect = random_rect(sample.raster.shape(), scale, {1 / ratio.high, 1 / ratio.low}, draw.random);
  if (rect) erase(sample.raster, *rect, value);
}

TransformInfo RandomErasing::info() const {
  require_option("p", p, 0, 1);
  require_option("scale", scale, 1);
  require_option("ratio", ratio, 1e6);
  require_option("value", value);
  return {fmt::format("RandomErasing(p={}, scale={} to {}, ratio={} to {}, value={})", p, scale.low,
                      scale.high, ratio.low, ratio.high, value),
          {},
          true};
}

void RandomScaling::operator()(AnnotatedSample& sample, Draw& draw) const {
  std::vector<Rescale> channels(sample.raster.shape().channels);
  for (Rescale& channel : channels) channel.gain = static_cast<float>(1 + sigma * draw.random.normal());
  sample.raster.rescale(std::move(channels));
}

TransformInfo RandomScaling::info() const {
  require_option("sigma", sigma, 0, 1e6);
  return {fmt::format("RandomScaling(sigma={})", sigma), {}, true};
}

void TimeMasking::operator()(AnnotatedSample& sample, Draw& draw) const {
  require_series(sample, "TimeMasking");
  const RasterShape shape = sample.raster.shape();
  const auto steps = static_cast<int>(draw.random.below(static_cast<int>(max_share * shape.width) + 1));
  if (steps > 0) erase(sample.raster, random_place(shape, 1, steps, draw.random), value);
}

TransformInfo TimeMasking::info() const {
  require_option("max_share", max_share, 0, 1);
  require_option("value", value);
  return {fmt::format("TimeMasking(max_share={}, value={})", max_share, value), {}, true};
}

}  // namespace cauce
