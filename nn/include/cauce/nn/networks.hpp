/// Ready-made modules for the Trainer. They read no global generator, and their weights have PyTorch's names.
///
///     const SequenceClassifier net{SequenceClassifierOptions{.input_size = 12, .classes = 9}};
///     const ConvNet convolutional{ConvNetOptions{.in_channels = 1, .classes = 10}};
#pragma once

#include <cauce/core/options.hpp>
#include <cauce/data/packing.hpp>
#include <cauce/nn/randomness.hpp>

#include <torch/nn/module.h>
#include <torch/nn/utils/rnn.h>

namespace cauce {

/// A kind of recurrent layer.
enum class Cell { gru, lstm };

/// The shape of a SequenceClassifier.
struct SequenceClassifierOptions {
  std::int64_t input_size = 1;    ///< The features of a step.
  std::int64_t classes = 2;       ///< The scores that it gives.
  Cell cell = Cell::gru;          ///< The kind of each layer.
  std::int64_t hidden_size = 64;  ///< The size of each layer's state.
  std::int64_t num_layers = 1;    ///< How many are stacked.
  bool bidirectional = false;     ///< Whether each also reads the sequence backwards.
  double dropout = 0;             ///< Between the layers, and before the scores.
  Seed seed = 0;                  ///< For the first weights.

  /// Declares the options.
  void declare(Options& options);
};

/// Scores a sequence by its last state. In PyTorch it is `rnn = nn.GRU(...)` or `nn.LSTM(...)`, then
/// `head = nn.Linear(...)`. Its fused CPU layers have no second derivative.
class SequenceClassifierImpl : public torch::nn::Module, public KeyedRandomness {
 public:
  /// What a network file calls it.
  static constexpr std::string_view network_name = "SequenceClassifier";

  explicit SequenceClassifierImpl(const SequenceClassifierOptions& options);
  /// The options that it was made with.
  const SequenceClassifierOptions& options() const { return options_; }

  /// Sequences x classes of raw scores. The padding is never read.
  at::Tensor forward(const Padded& batch);
  at::Tensor forward_packed(const torch::nn::utils::rnn::PackedSequence& batch);
  /// The last layer's last state, which the scores are made from. That of an empty sequence is zeros.
  at::Tensor embed(const Padded& batch);
  at::Tensor embed(const torch::nn::utils::rnn::PackedSequence& batch);

  void pretty_print(std::ostream& stream) const override;

 private:
  at::Tensor dropped(const at::Tensor& values);

  SequenceClassifierOptions options_;
  std::vector<std::vector<at::Tensor>> layers_;  // The four tensors of each layer and direction.
  std::vector<at::Tensor> head_;
};
TORCH_MODULE(SequenceClassifier);

/// The shape of a ConvNet.
struct ConvNetOptions {
  std::int64_t in_channels = 1;                 ///< Those of an image.
  std::int64_t classes = 10;                    ///< The scores that it gives.
  std::vector<std::int64_t> widths = {32, 64};  ///< The channels of each block.
  double dropout = 0.1;                         ///< Before the scores.
  Seed seed = 0;                                ///< For the first weights.

  /// Declares the options.
  void declare(Options& options);
};

/// A small network for images. Block i is `conv<i>` (3 x 3, no bias), `norm<i>`, a 2 x 2 max pool and ReLU.
/// The last one's output is averaged to 2 x 2, and `head` scores that.
class ConvNetImpl : public torch::nn::Module, public KeyedRandomness {
 public:
  /// What a network file calls it.
  static constexpr std::string_view network_name = "ConvNet";

  explicit ConvNetImpl(ConvNetOptions options);
  /// The options that it was made with.
  const ConvNetOptions& options() const { return options_; }

  /// Images x classes of raw scores, from images x channels x height x width.
  at::Tensor forward(const at::Tensor& images);
  /// What the scores are made from.
  at::Tensor embed(const at::Tensor& images);

  void pretty_print(std::ostream& stream) const override;

 private:
  struct Block {
    at::Tensor kernel;
    std::shared_ptr<torch::nn::Module> norm;
  };

  ConvNetOptions options_;
  std::vector<Block> blocks_;
  std::vector<at::Tensor> head_;
};
TORCH_MODULE(ConvNet);

}  // namespace cauce
