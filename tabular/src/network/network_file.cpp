// How a DenseNetwork is stored. docs/networks.md lists the names.
#include <cauce/tabular/dense_kernels.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace cauce {
namespace {

constexpr std::array<std::string_view, 4> activation_names{"identity", "logistic", "tanh", "relu"};

void put_matrix(ArchiveWriter& archive, std::string_view key, const Array<float>& cells,
                std::size_t columns) {
  archive.put_array(key, cells,
                    {static_cast<std::int64_t>(cells.size() / columns), static_cast<std::int64_t>(columns)});
}

Array<float> finite_floats(const ArchiveReader& archive, std::string_view key,
                           std::optional<std::size_t> size = {}) {
  Array<float> cells = archive.array<float>(key, size);
  archive.require(std::ranges::all_of(cells, [](float cell) { return std::isfinite(cell); }),
                  "every weight is finite");
  return cells;
}

/// The embeddings, in the order of their columns. Each category column must have one.
std::vector<Embedding> embeddings_in(const ArchiveReader& archive, const Schema& inputs) {
  const auto columns = archive.get<Names>("columns");
  std::vector<Embedding> embeddings;
  for (const auto& [name, type, levels] : inputs.fields()) {
    if (embeddings.size() == columns.size() || columns[embeddings.size()] != name) {
      archive.require(type != ColumnType::category, "each category column has an embedding");
      continue;
    }
    const Array<float> vectors = finite_floats(archive, std::to_string(embeddings.size()));
    archive.require(
        levels.size() > 0 && !vectors.empty() && vectors.size() % levels.size() == 0 && !is_numeric(type),
        "an embedding has a vector for each level");
    embeddings.push_back({name, vectors.size() / levels.size(), vectors});
  }
  archive.require(embeddings.size() == columns.size(), "each embedding belongs to an input column");
  return embeddings;
}

std::vector<DenseLayer> layers_in(const ArchiveReader& archive, std::size_t inputs) {
  std::vector<DenseLayer> layers;
  for (std::size_t i = 0; i < archive.get<std::size_t>("count"); ++i) {
    const ArchiveReader layer = archive.child(std::to_string(i));
    const Array<float> biases = finite_floats(layer, "bias");
    layer.require(inputs > 0 && !biases.empty(), "a layer has inputs and outputs");
    layers.push_back({finite_floats(layer, "weight", inputs * biases.size()), biases});
    inputs = biases.size();
  }
  archive.require(!layers.empty(), "a network has a layer");
  return layers;
}

}  // namespace

void Standardization::save(ArchiveWriter archive) const {
  archive.put_array("centers", centers);
  archive.put_array("scales", scales);
}

Standardization Standardization::load(const ArchiveReader& archive, std::size_t size) {
  Standardization found{archive.finite_array("centers", size), archive.finite_array("scales", size)};
  archive.require(std::ranges::all_of(found.scales, [](double scale) { return std::isnormal(scale); }),
                  "no scale is 0");
  return found;
}

Standardization detail::target_in(const ArchiveReader& archive, const Signature& signature,
                                  std::size_t width) {
  if (signature.kind == Kind::classifier) {
    archive.require(classes_scored(width) == signature.classes.size(), "each class has a score");
    return {};
  }
  if (signature.kind == Kind::transformer && !archive.has("target")) return {};
  archive.require(width == 1, "a quantity has one output");
  return Standardization::load(archive.child("target"), 1);
}

void detail::put_history(ArchiveWriter archive, const Table& history) {
  archive.put("columns", history.names());
  for (const auto& [name, column] : history.columns()) archive.put_column(name, column);
}

Table detail::history_in(const ArchiveReader& archive) {
  std::vector<NamedColumn> columns;
  for (const std::string& name : archive.get<Names>("columns"))
    columns.push_back({name, archive.column(name)});
  return Table{std::move(columns)};
}

void DenseNetwork::save(ArchiveWriter& archive) const {
  const Weights& learned = weights();
  archive.put("activation", activation_names.at(static_cast<std::size_t>(learned.activation)));
  archive.put("embedding_layer", learned.embedding_layer);
  learned.features.save(archive.child("features"));
  if (!learned.target.centers.empty()) learned.target.save(archive.child("target"));

  ArchiveWriter embeddings = archive.child("embeddings");
  Names embedded;
  for (const auto& [column, size, vectors] : learned.embeddings) {
    put_matrix(embeddings, std::to_string(embedded.size()), vectors, size);
    embedded.push_back(column);
  }
  embeddings.put("columns", embedded);

  ArchiveWriter layers = archive.child("layers");
  layers.put("count", learned.layers.size());
  for (std::size_t i = 0; const DenseLayer& layer : learned.layers) {
    ArchiveWriter stored = layers.child(std::to_string(i++));
    put_matrix(stored, "weight", layer.weights, layer.inputs());
    stored.put_array("bias", layer.biases);
  }

  detail::put_history(archive.child("history"), statistics({}));
}

DenseNetwork DenseNetwork::load(const ArchiveReader& archive, const Signature& signature) {
  Weights weights{.embeddings = embeddings_in(archive.child("embeddings"), signature.inputs),
                  .embedding_layer = archive.get<std::size_t>("embedding_layer")};
  const auto* activation = std::ranges::find(activation_names, archive.get<std::string>("activation"));
  archive.require(activation != activation_names.end(), "the activation is a known one");
  weights.activation = static_cast<Activation>(activation - activation_names.begin());

  Names embedded;
  std::size_t embedded_inputs = 0;
  for (const Embedding& embedding : weights.embeddings) {
    embedded.push_back(embedding.column);
    embedded_inputs += embedding.size;
  }
  const std::size_t features = signature.inputs.empty_table().drop(embedded).feature_count();
  weights.features = Standardization::load(archive.child("features"), features);
  weights.layers = layers_in(archive.child("layers"), features + embedded_inputs);
  archive.require(weights.embedding_layer < weights.layers.size(),
                  "the embedding layer is one of the layers");

  weights.target = detail::target_in(archive, signature, weights.layers.back().outputs());
  return {std::move(weights), detail::history_in(archive.child("history"))};
}

}  // namespace cauce
