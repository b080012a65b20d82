// The datasets that are tensors with one row a sample.
#include <cauce/core/categories.hpp>
#include <cauce/core/error.hpp>
#include <cauce/data/table_dataset.hpp>
#include <cauce/data/tensor_dataset.hpp>

#include <cmath>

#include "datasets/finite_floats.hpp"
#include "datasets/row_copy.hpp"
#include "tensor_text.hpp"

namespace cauce {
namespace {

at::Tensor class_codes(const Column& target, const Classes& classes) {
  const Column coded = recode(target, classes.names());
  Buffer<std::int64_t> codes{coded.size()};
  for (std::size_t row = 0; row < codes.size(); ++row) {
    codes[row] = coded.codes()[row];
    if (std::cmp_greater_equal(codes[row], classes.size())) {
      throw DataError{"the label '{}' in row {} is none of the classes {}", coded.text(row), row,
                      quoted_list(classes.names().levels())};
    }
  }
  return view_tensor(Array{std::move(codes)});
}

at::Tensor finite_column(const Task& task, const std::string& name) {
  return finite_floats(task.role_columns().select({name})).squeeze(1);
}

// One row for each slot or, with a `run`, that many rows along a dimension of their own.
at::Tensor gather_blocks(const at::Tensor& tensor, const BatchRequest& request,
                         std::optional<std::size_t> run) {
  if (!tensor.defined()) return {};
  if (tensor.dim() == 0 || !tensor.is_cpu() || !tensor.is_contiguous()) {
    throw DataError{"rows are gathered from a contiguous CPU tensor; found {}, which is none",
                    shape_text(tensor)};
  }
  const std::size_t ends = tensor.size(0) + 1;
  require_rows(request.rows, ends - std::min(ends, run.value_or(1)));
  std::vector<std::int64_t> shape = tensor.sizes().vec();
  shape[0] = request.size();
  if (run) shape.insert(shape.begin() + 1, static_cast<std::int64_t>(*run));
  at::Tensor batch = request.empty(shape, tensor.scalar_type());
  if (batch.numel() > 0) {
    copy_blocks(static_cast<const std::byte*>(tensor.const_data_ptr()), tensor.nbytes() / tensor.size(0),
                batch.nbytes() / request.rows.size(), request.rows,
                static_cast<std::byte*>(batch.mutable_data_ptr()));
  }
  return batch;
}

}  // namespace

at::Tensor finite_floats(const Table& table) {
  const at::Tensor tensor = to_tensor(table);
  const std::span cells{tensor.const_data_ptr<float>(), static_cast<std::size_t>(tensor.numel())};
  std::size_t finite = 0;
  for (const float cell : cells) finite += std::isfinite(cell) ? 1 : 0;
  if (finite == cells.size()) return tensor;

  const std::size_t at =
      std::ranges::find_if(cells, [](float cell) { return !std::isfinite(cell); }) - cells.begin();
  throw DataError{"column '{}' is {} in row {}; a network needs finite numbers",
                  table.feature_names()[at % tensor.size(1)],
                  std::isnan(cells[at]) ? "missing" : "infinite as float32", at / tensor.size(1)};
}

at::Tensor gather_rows(const at::Tensor& tensor, const BatchRequest& request) {
  return gather_blocks(tensor, request, std::nullopt);
}

at::Tensor gather_runs(const at::Tensor& tensor, const BatchRequest& request, std::size_t length) {
  return gather_blocks(tensor, request, length);
}

void detail::prepare_tensors(std::span<at::Tensor> tensors) {
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    at::Tensor& tensor = tensors[i];
    if (!tensor.defined() || tensor.dim() == 0) {
      throw DataError{"tensor {} needs a first dimension that counts the samples; found {}", i,
                      shape_text(tensor)};
    }
    if (tensor.size(0) != tensors[0].size(0)) {
      throw DataError{"tensor {} has {} rows; expected {}, as tensor 0 has", i, tensor.size(0),
                      tensors[0].size(0)};
    }
    tensor = tensor.detach().cpu().resolve_conj().resolve_neg().contiguous();
  }
}

at::Tensor detail::copy_row(const at::Tensor& tensor, std::size_t row) {
  return tensor.defined() ? gather_rows(tensor, {.rows = {&row, 1}}).squeeze_(0) : tensor;
}

at::Tensor detail::named_tensor(const TensorFile& file, const std::filesystem::path& path,
                                std::string_view name) {
  if (const auto found = file.tensors.find(name); found != file.tensors.end())
    return view_tensor(found->second);
  Names known;
  for (const auto& entry : file.tensors) known.push_back(entry.first);
  throw FileError{"'{}' has no tensor '{}'{}", path.string(), name, suggestion(name, known)};
}

Targets Targets::of(const Task& task, const Classes& classes) {
  const Roles& roles = task.roles();
  Targets targets;
  if (!roles.weight.empty()) targets.weight = finite_column(task, roles.weight);
  if (roles.target.empty()) return targets;
  if (roles.problem == Problem::regression && classes.size() == 0) {
    targets.y = finite_column(task, roles.target);
  } else {
    targets.classes = classes.size() > 0 ? classes : task.source_classes();
    targets.y = class_codes(task.target(), targets.classes);
  }
  return targets;
}

void Targets::identify(Fingerprint& fingerprint) const {
  fingerprint.add_tensor(y).add_tensor(weight);
  for (const std::string& label : classes.names().levels()) fingerprint.add(label);
}

TableDataset::TableDataset(const Task& task, const Classes& classes)
    : x_{finite_floats(task.features())}, targets_{Targets::of(task, classes)} {}

Example<> TableDataset::get(std::size_t row) const {
  return {detail::copy_row(x_, row), detail::copy_row(targets_.y, row),
          detail::copy_row(targets_.weight, row)};
}

Example<> TableDataset::get_batch(const BatchRequest& request) const {
  return {gather_rows(x_, request), gather_rows(targets_.y, request), gather_rows(targets_.weight, request)};
}

void TableDataset::identify(Fingerprint& fingerprint) const { targets_.identify(fingerprint.add_tensor(x_)); }

}  // namespace cauce
