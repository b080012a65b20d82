#include <cauce/core/error.hpp>
#include <cauce/nn/networks.hpp>

#include <torch/nn/modules/batchnorm.h>

#include "networks/layers.hpp"
#include "shapes.hpp"

namespace cauce {
namespace {

constexpr std::int64_t last_side = 2;

}  // namespace

void ConvNetOptions::declare(Options& options) {
  options.add("in_channels", in_channels, at_least(1), "Those of an image");
  options.add("classes", classes, at_least(1), "The scores that it gives");
  options.add("widths", widths, at_least(1).up_to(16'384), "The channels of each block");
  options.add("dropout", dropout, at_least(0).below(1), "Before the scores");
  options.add("seed", seed, "Seeds the first weights");
}

ConvNetImpl::ConvNetImpl(ConvNetOptions options) : options_{std::move(options)} {
  validate_options("ConvNet", options_);
  Random draws{~options_.seed};
  std::int64_t channels = options_.in_channels;
  for (const std::int64_t width : options_.widths) {
    const std::string number = std::to_string(blocks_.size());
    const at::Tensor kernel =
        add_uniform(add_part(*this, "conv" + number), "weight", {width, channels, 3, 3}, 9 * channels, draws);
    // With the channels last, convolution, batch norm and pooling all run on whole vectors.
    kernel.set_data(kernel.detach().to(at::TensorOptions{}, false, true, at::MemoryFormat::ChannelsLast));
    blocks_.push_back({kernel, register_module("norm" + number, torch::nn::BatchNorm2d{width})});
    channels = width;
  }
  head_ = add_head(*this, channels * last_side * last_side, options_.classes, draws);
}

at::Tensor ConvNetImpl::embed(const at::Tensor& images) {
  if (images.dim() != 4 || images.size(1) != options_.in_channels) {
    throw DataError{"ConvNet found the shape {}; expected images x {} x height x width", shape_of(images),
                    options_.in_channels};
  }
  at::Tensor maps = images;
  for (const auto& [kernel, norm] : blocks_) {
    maps = norm->as<torch::nn::BatchNorm2d>()->forward(
        at::conv2d(maps, kernel, {}, /*stride=*/1, /*padding=*/1));
    maps = at::max_pool2d(maps, 2, 2, 0, 1, /*ceil_mode=*/true).relu();
  }
  if (maps.size(2) != last_side || maps.size(3) != last_side)
    maps = at::adaptive_avg_pool2d(maps, {last_side, last_side});
  return maps.flatten(1);
}

at::Tensor ConvNetImpl::forward(const at::Tensor& images) {
  return at::linear(keyed_dropout(embed(images), is_training() ? options_.dropout : 0, random), head_[0],
                    head_[1]);
}

void ConvNetImpl::pretty_print(std::ostream& stream) const { print_options(stream, "ConvNet", options_); }

}  // namespace cauce
