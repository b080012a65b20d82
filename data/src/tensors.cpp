#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/data/collate.hpp>
#include <cauce/data/dataset_info.hpp>
#include <cauce/data/tensors.hpp>

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>

#include "loading/torch_exponentials.hpp"
#include "tensor_text.hpp"

namespace cauce {
namespace {

using TypePair = std::pair<DType, at::ScalarType>;

constexpr TypePair type_pairs[] = {
    {DType::boolean, at::kBool}, {DType::u8, at::kByte},       {DType::i8, at::kChar},
    {DType::u16, at::kUInt16},   {DType::i16, at::kShort},     {DType::u32, at::kUInt32},
    {DType::i32, at::kInt},      {DType::u64, at::kUInt64},    {DType::i64, at::kLong},
    {DType::f16, at::kHalf},     {DType::bf16, at::kBFloat16}, {DType::f32, at::kFloat},
    {DType::f64, at::kDouble}};

void require_defined(const at::Tensor& tensor) {
  if (!tensor.defined()) throw DataError{"expected a tensor; found an undefined one"};
}

}  // namespace

at::ScalarType to_scalar_type(DType type) {
  return std::ranges::find(type_pairs, type, &TypePair::first)->second;
}

DType to_dtype(at::ScalarType type) {
  const auto* pair = std::ranges::find(type_pairs, type, &TypePair::second);
  if (pair == std::end(type_pairs))
    throw DataError{"tensors of type {} cannot be stored", c10::toString(type)};
  return pair->first;
}

at::Tensor view_tensor(const StoredTensor& stored) {
  const at::ScalarType type = to_scalar_type(stored.dtype);
  std::size_t bytes = element_size(stored.dtype);
  bool overflows = false;
  for (const std::int64_t size : stored.shape)
    overflows |= size < 0 || __builtin_mul_overflow(bytes, size, &bytes);
  if (overflows || bytes != stored.bytes.size()) {
    throw DataError{"{} bytes do not make a {} tensor of shape [{}]", stored.bytes.size(),
                    to_string(stored.dtype), fmt::join(stored.shape, ", ")};
  }
  if (bytes == 0) return at::empty(stored.shape, type);
  return at::from_blob(
      const_cast<std::byte*>(stored.bytes.data()), stored.shape, [owner = stored.bytes.owner()](void*) {},
      type);
}

at::Tensor to_tensor(const StoredTensor& stored) { return view_tensor(stored).clone(); }

at::Tensor to_tensor(const Table& table) {
  // The array is new and has no other owner, so the tensor may be written to.
  return view_tensor(to_row_major<float>(table), {static_cast<std::int64_t>(table.rows()),
                                                  static_cast<std::int64_t>(table.feature_count())});
}

StoredTensor view_stored(const at::Tensor& tensor) {
  require_defined(tensor);
  const auto plain = std::make_shared<const at::Tensor>(tensor.detach().cpu().resolve_neg().contiguous());
  const std::span bytes{static_cast<const std::byte*>(plain->const_data_ptr()), plain->nbytes()};
  return {to_dtype(tensor.scalar_type()), tensor.sizes().vec(), {bytes, plain}};
}

StoredTensor to_stored(const at::Tensor& tensor) {
  require_defined(tensor);
  return view_stored(tensor.detach().clone(at::MemoryFormat::Contiguous));
}

Table to_table(const at::Tensor& tensor, const Names& names) {
  if (!tensor.defined() || tensor.dim() < 1 || tensor.dim() > 2) {
    throw DataError{"a table needs a tensor of one or two dimensions; found {}", shape_text(tensor)};
  }
  const at::Tensor by_column = tensor.dim() == 1 ? tensor.unsqueeze(0) : tensor.t();
  const std::size_t count = by_column.size(0);
  const std::size_t rows = by_column.size(1);
  if (!names.empty() && names.size() != count) {
    throw DataError{"{} names were given for a tensor of {} columns", names.size(), count};
  }
  const bool single = tensor.scalar_type() == at::kFloat;
  const Column cells = single ? Column::of_floats(to_array<float>(by_column))
                              : Column::of_numbers(to_array<double>(by_column));
  std::vector<NamedColumn> columns;
  columns.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    columns.push_back({names.empty() ? fmt::format("x{}", i) : names[i], cells.slice(i * rows, rows)});
  }
  return {std::move(columns), rows};
}

at::Tensor stack_samples(const std::vector<at::Tensor>& tensors) {
  if (std::ranges::none_of(tensors, &at::Tensor::defined)) return {};
  const at::Tensor& first = tensors.front();
  for (const at::Tensor& other : tensors) {
    if (!other.defined() || other.sizes() != first.sizes() || other.scalar_type() != first.scalar_type()) {
      throw DataError{
          "the samples of a batch must be alike to be stacked; found {} and {}. Pad or resize them",
          shape_text(first), shape_text(other)};
    }
  }
  return at::stack(tensors);
}

Fingerprint& Fingerprint::add_tensor(const at::Tensor& tensor) {
  add(shape_text(tensor));
  return tensor.defined() ? add_items(view_stored(tensor).bytes) : *this;
}

Array<double> torch_exponentials(TorchGenerator& generator, std::size_t count) {
  at::Generator theirs = at::detail::createCPUGenerator();
  auto& engine_owner = *theirs.get<at::CPUGeneratorImpl>();
  at::mt19937 engine;
  engine.set_data({0, static_cast<int>(TorchGenerator::word_count - generator.used + 1), true,
                   static_cast<std::uint32_t>(generator.used), generator.words});
  engine_owner.set_engine(engine);

  const at::Tensor draws = at::empty(static_cast<std::int64_t>(count), at::kDouble).exponential_(1, theirs);
  const at::mt19937_data_pod after = engine_owner.engine().data();
  generator.words = after.state_;
  generator.used = after.next_;
  return view_stored(draws).items<double>();
}

}  // namespace cauce
