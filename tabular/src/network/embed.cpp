#include <cauce/core/error.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/tabular/dense_kernels.hpp>

#include <fmt/format.h>

namespace cauce {
namespace {

/// Lets `Model::learned` reach a DenseNetwork, whichever step fitted it.
struct AnyPerceptron {
  using Learned = DenseNetwork;
  static constexpr std::string_view name = "a multilayer perceptron";
};

Table output_of_layer(const Model& model, Table table, std::size_t layer) {
  if (model.name() == Pipeline::name) {
    const std::span<const FittedPart> parts = model.parts();
    for (const FittedPart& part : parts.first(parts.size() - 1)) table = part.model.transform(table);
    return output_of_layer(parts.back().model, table, layer);
  }
  return model.learned<AnyPerceptron>().layer_output(model.checked(table), layer);
}

Table embed_with_ids(const Model& model, const Table& table, const Names& ids,
                     std::optional<std::size_t> layer) {
  const Table named = table.select(ids);
  const Table vectors = layer ? output_of_layer(model, table, *layer) : model.transform(table);
  std::vector columns(named.columns().begin(), named.columns().end());
  columns.insert(columns.end(), vectors.columns().begin(), vectors.columns().end());
  return Table{std::move(columns)};
}

}  // namespace

Table embedding_table(std::span<const float> vectors, std::size_t size) {
  if (size == 0 || vectors.size() % size != 0)
    throw DataError{"{} numbers cannot be vectors of {} each", vectors.size(), size};
  const std::size_t rows = vectors.size() / size;
  Buffer<float> transposed{vectors.size()};
  detail::transpose(vectors.data(), rows, size, transposed.data());
  const Array<float> cells = std::move(transposed);
  std::vector<NamedColumn> columns;
  columns.reserve(size);
  for (std::size_t i = 0; i < size; ++i)
    columns.push_back({fmt::format("embedding_{}", i), Column::of_floats(cells.slice(i * rows, rows))});
  return Table{std::move(columns)};
}

Table embed(const Model& model, const Table& table, std::optional<std::size_t> layer) {
  return embed_with_ids(model, table, model.signature().roles.ids, layer);
}

Table embed(const Model& model, const Task& task, std::optional<std::size_t> layer) {
  return embed_with_ids(model, task.table(), task.roles().ids, layer);
}

}  // namespace cauce
