#include <cauce/core/array.hpp>
#include <cauce/data/batch_request.hpp>

#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>

#include <bit>
#include <mutex>

namespace cauce {
namespace {

// The system's allocator recycles smaller blocks well enough by itself.
constexpr std::size_t smallest_pooled = 32 << 10;
// Enough for the batches in flight; more would only hoard what a user once held.
constexpr std::size_t most_spares = 16;

// Rounds up by at most a quarter, so that batches of nearly equal size share buffers.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::bit_floor(bytes) / 4;
  return (bytes + step - 1) / step * step;
}

at::Tensor plain_tensor(std::span<const std::int64_t> shape, c10::ScalarType type) {
  return at::detail::empty_cpu({shape.data(), shape.size()}, type);
}

}  // namespace

struct TensorPool::Shelf {
  // A buffer that is out with a tensor, which may outlive the pool.
  struct Loan {
    Buffer<std::byte> buffer;
    std::weak_ptr<Shelf> home;
  };

  // The spare used last is the likeliest to be in the cache.
  Buffer<std::byte> take(std::size_t bytes) {
    const std::scoped_lock lock{mutex};
    for (auto spare = spares.end(); spare != spares.begin();) {
      --spare;
      if (spare->size() < bytes || spare->size() > 2 * bytes) continue;
      Buffer<std::byte> buffer = std::move(*spare);
      spares.erase(spare);
      return buffer;
    }
    return Buffer<std::byte>{size_class(bytes)};
  }

  static void give_back(void* context) {
    const std::unique_ptr<Loan> loan{static_cast<Loan*>(context)};
    const auto shelf = loan->home.lock();
    if (!shelf) return;
    const std::scoped_lock lock{shelf->mutex};
    if (shelf->spares.size() == most_spares) shelf->spares.erase(shelf->spares.begin());
    shelf->spares.push_back(std::move(loan->buffer));
  }

  std::mutex mutex;
  std::vector<Buffer<std::byte>> spares;
};

TensorPool::TensorPool() : shelf_{std::make_shared<Shelf>()} { shelf_->spares.reserve(most_spares); }

at::Tensor TensorPool::empty(std::span<const std::int64_t> shape, c10::ScalarType type) const {
  const at::IntArrayRef sizes{shape.data(), shape.size()};
  at::detail::check_size_nonnegative(sizes);
  const std::size_t bytes = at::detail::computeStorageNbytesContiguous(sizes, c10::elementSize(type));
  if (bytes < smallest_pooled) return plain_tensor(shape, type);

  auto* loan = new Shelf::Loan{shelf_->take(bytes), shelf_};
  c10::Storage storage{c10::Storage::use_byte_size_t{}, bytes,
                       c10::DataPtr{loan->buffer.data(), loan, Shelf::give_back, at::kCPU},
                       c10::GetAllocator(at::kCPU), /*resizable=*/true};
  auto tensor = at::detail::make_tensor<c10::TensorImpl>(
      std::move(storage), c10::DispatchKeySet{c10::DispatchKey::CPU}, c10::scalarTypeToTypeMeta(type));
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  return tensor;
}

at::Tensor BatchRequest::empty(const std::vector<std::int64_t>& shape, c10::ScalarType type) const {
  return pool != nullptr ? pool->empty(shape, type) : plain_tensor(shape, type);
}

}  // namespace cauce
