// The peer of loader-rows: LibTorch's own loader.
#include <ATen/Parallel.h>
#include <torch/data/dataloader.h>
#include <torch/data/datasets/base.h>
#include <torch/data/datasets/map.h>
#include <torch/data/transforms/stack.h>

#include <cauce/data/tensors.hpp>

#include "epoch.hpp"

namespace cauce::bench {
namespace {

class TorchRows : public torch::data::datasets::Dataset<TorchRows> {
 public:
  explicit TorchRows(const TensorFile& data)
      : x_{view_tensor(data.tensors.at("x"))}, y_{view_tensor(data.tensors.at("y"))} {}

  torch::data::Example<> get(std::size_t row) override {
    return {x_[static_cast<std::int64_t>(row)], y_[static_cast<std::int64_t>(row)]};
  }
  std::optional<std::size_t> size() const override { return x_.size(0); }

 private:
  at::Tensor x_;
  at::Tensor y_;
};

Work torch_rows(const Input& input, std::size_t workers) {
  at::set_num_threads(1);  // Threads inside an operation only slow down batches this small.
  std::shared_ptr loader = torch::data::make_data_loader<torch::data::samplers::RandomSampler>(
      TorchRows{input.data}.map(torch::data::transforms::Stack<>{}),
      torch::data::DataLoaderOptions(input.shape.at("batch")).workers(workers));
  return epoch_work(loader, [](const torch::data::Example<>& batch) { return batch.data; });
}

const Case alone{"rows-torch", [](const Input& input) { return torch_rows(input, 0); }};
const Case with_workers{"rows-torch-workers",
                        [](const Input& input) { return torch_rows(input, input.threads); }};

}  // namespace
}  // namespace cauce::bench
