/// What a multilayer perceptron learns. It loads and predicts without LibTorch; <cauce/nn/mlp.hpp> fits it.
///
///     const Model model = load_model("penguins.cauce");
///     const Table vectors = embed(model, new_rows);  // the ids, then embedding_0, embedding_1, ...
#pragma once

#include <cauce/core/contract.hpp>

namespace cauce {

/// What a hidden layer applies to each of its sums.
enum class Activation { identity, logistic, tanh, relu };

/// A fully connected layer.
struct DenseLayer {
  Array<float> weights;  ///< A row for each output, as in PyTorch.
  Array<float> biases;   ///< One for each output.

  /// How many numbers it takes and gives.
  std::size_t inputs() const { return weights.size() / outputs(); }
  std::size_t outputs() const { return biases.size(); }
};

/// A vector for each level of a column. A level that training never saw gets zeros.
struct Embedding {
  std::string column;    ///< A category or one-hot column.
  std::size_t size = 0;  ///< The length of each vector.
  Array<float> vectors;  ///< A row for each level.
};

/// Numbers enter a network as (value - center) / scale.
struct Standardization {
  Array<double> centers;  ///< One for each feature.
  Array<double> scales;   ///< One for each feature.

  /// Writes the rows of a dense table from `begin` to `end`, each `stride` cells after the one before.
  /// Throws DataError for a value that is too large to compute with.
  void write(const Table& table, std::size_t begin, std::size_t end, float* out, std::size_t stride) const;

  /// Writes it into a node of an archive, and reads back one of `size` features.
  void save(ArchiveWriter archive) const;
  static Standardization load(const ArchiveReader& archive, std::size_t size);
};

/// A fitted multilayer perceptron.
class DenseNetwork {
 public:
  /// Everything that it learned. The first layer reads the standardised features, then each embedding.
  struct Weights {
    Standardization features = {};           ///< For the columns that have no embedding, in order.
    std::vector<Embedding> embeddings = {};  ///< For the other columns.
    std::vector<DenseLayer> layers = {};     ///< The hidden layers, with batch norm folded in, and the last.
    Activation activation = Activation::relu;  ///< Follows each layer but the last.
    Standardization target = {};               ///< For a quantity; empty for classes.
    std::size_t embedding_layer = 0;           ///< The layer whose output `transform` gives.
  };

  /// `history` has a row for each epoch of training.
  DenseNetwork(Weights weights, Table history);

  /// What it learned.
  const Weights& weights() const;
  /// The output of one layer, counted from 0, for a table that has the network's input schema.
  Table layer_output(const Table& table, std::size_t layer) const;

  /// The name and traits of the step of this kind that learns one.
  static constexpr std::string_view step_name(Kind kind) {
    if (kind == Kind::transformer) return "MLPTransformer";
    return kind == Kind::classifier ? "MLPClassifier" : "MLPRegressor";
  }
  static Traits step_traits(Kind kind);

  Array<double> predict(const Table& table) const;
  Table transform(const Table& table) const { return layer_output(table, weights().embedding_layer); }
  Table statistics(const Signature& signature) const;
  void plan_row(RowPlan& plan) const;
  void save(ArchiveWriter& archive) const;
  static DenseNetwork load(const ArchiveReader& archive, const Signature& signature);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Row-major vectors of `size` numbers as the columns `embedding_0`, `embedding_1` and so on.
Table embedding_table(std::span<const float> vectors, std::size_t size);

/// The id columns that the model was fitted with, then a layer's output. `model` is a network, or a pipeline
/// that ends in one. The default is the layer that its `transform` gives, usually the last hidden one; only
/// for a multilayer perceptron can `layer` name another.
Table embed(const Model& model, const Table& table, std::optional<std::size_t> layer = {});
/// The same with the task's own id columns, which a transformer does not remember.
Table embed(const Model& model, const Task& task, std::optional<std::size_t> layer = {});

}  // namespace cauce
