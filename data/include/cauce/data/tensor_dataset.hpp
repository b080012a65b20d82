/// Tensors whose first dimension counts the samples.
///
///     DataLoader loader{TensorDataset{x, y}, {.batch_size = 256}};
///     DataLoader mapped{map_tensors("large.safetensors", "x", "y"), {.batch_size = 256}};
#pragma once

#include <cauce/data/batch_request.hpp>
#include <cauce/data/dataset_info.hpp>
#include <cauce/data/tensors.hpp>

#include <array>
#include <tuple>

namespace cauce {

/// The requested rows of a contiguous CPU tensor, copied straight into one batch.
at::Tensor gather_rows(const at::Tensor& tensor, const BatchRequest& request);
/// As above, but each slot gets `length` rows from its own on, along a new second dimension.
at::Tensor gather_runs(const at::Tensor& tensor, const BatchRequest& request, std::size_t length);

namespace detail {
/// Makes the tensors contiguous, on the CPU and free of gradients, and checks that they are equally long.
void prepare_tensors(std::span<at::Tensor> tensors);
/// A copy of one row.
at::Tensor copy_row(const at::Tensor& tensor, std::size_t row);
/// The named tensor of a mapped file.
at::Tensor named_tensor(const TensorFile& file, const std::filesystem::path& path, std::string_view name);
}  // namespace detail

/// N tensors of equal length. A sample is a tuple with a row of each, and a batch is a tuple of N tensors.
/// Contiguous CPU tensors are shared, not copied.
template <std::size_t N>
class TensorDataset {
 public:
  /// Throws DataError if the tensors' lengths differ.
  template <std::convertible_to<at::Tensor>... Tensors>
    requires(N > 0 && sizeof...(Tensors) == N)
  explicit TensorDataset(Tensors... tensors) : tensors_{std::move(tensors)...} {
    detail::prepare_tensors(tensors_);
  }

  /// The methods of a Dataset.
  std::size_t size() const { return tensors_[0].size(0); }
  auto get(std::size_t row) const {
    return std::apply([&](const auto&... each) { return std::tuple{detail::copy_row(each, row)...}; },
                      tensors_);
  }
  auto get_batch(const BatchRequest& request) const {
    return std::apply([&](const auto&... each) { return std::tuple{gather_rows(each, request)...}; },
                      tensors_);
  }
  static DatasetInfo info() { return {.thread_safe = true}; }
  void identify(Fingerprint& fingerprint) const {
    for (const at::Tensor& tensor : tensors_) fingerprint.add_tensor(tensor);
  }

 private:
  std::array<at::Tensor, N> tensors_;
};

template <class... Tensors>
TensorDataset(Tensors...) -> TensorDataset<sizeof...(Tensors)>;

/// The named tensors of a safetensors file, mapped into memory: only the rows in use are read.
template <std::convertible_to<std::string_view>... Name>
auto map_tensors(const std::filesystem::path& path, const Name&... names) {
  const TensorFile file = TensorFile::map(path);
  return TensorDataset{detail::named_tensor(file, path, names)...};
}

}  // namespace cauce
