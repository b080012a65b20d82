/// What a dataset's batch method is given.
///
///     at::Tensor get_batch(const BatchRequest& request) const {
///       at::Tensor batch = request.empty({request.size(), 3}, at::kFloat);
///       request.for_each([&](std::size_t slot, std::size_t row) { /* fill batch[slot] */ });
///       return batch;
///     }
#pragma once

#include <c10/core/ScalarType.h>
#include <cauce/core/random.hpp>

#include <atomic>
#include <memory>
#include <span>
#include <vector>

namespace at {
class Tensor;
}

namespace cauce {

/// Memory for batches. A buffer is used again only once the last tensor over it is gone, so a tensor that is
/// still held never changes. Copies share their buffers, and are safe to use from several threads.
class TensorPool {
 public:
  TensorPool();
  /// An ordinary contiguous CPU tensor whose elements are unset.
  at::Tensor empty(std::span<const std::int64_t> shape, c10::ScalarType type) const;

 private:
  struct Shelf;
  std::shared_ptr<Shelf> shelf_;
};

/// The samples of one batch. A slot is a position in the batch, and a row is a position in the dataset.
struct BatchRequest {
  std::span<const std::size_t> rows;            ///< For each slot, its row.
  Random epoch_random = Random{0};              ///< The stream of this seed and epoch.
  std::size_t position = 0;                     ///< How many samples the epoch has before this batch.
  const TensorPool* pool = nullptr;             ///< Where `empty` gets its memory, if not from LibTorch.
  std::atomic<std::size_t>* working = nullptr;  ///< Where `for_each` notes its slot, for error messages.

  /// The value of `working` outside `for_each`.
  static constexpr std::size_t no_slot = -1;

  /// The number of samples.
  std::int64_t size() const { return static_cast<std::int64_t>(rows.size()); }
  /// The draws of one sample. They depend on the seed, the epoch and its position in the epoch alone.
  Random random(std::size_t slot) const { return epoch_random.split(2 * (position + slot)); }
  /// The draws of the batch as a whole.
  Random batch_random() const { return epoch_random.split(2 * position + 1); }
  /// A tensor to fill, whose elements are unset.
  at::Tensor empty(const std::vector<std::int64_t>& shape, c10::ScalarType type) const;

  /// The same request for other rows, slot for slot.
  BatchRequest with_rows(std::span<const std::size_t> others) const {
    return {others, epoch_random, position, pool, working};
  }

  /// Calls `work(slot, row)` for each sample, so that the loader can name the one that fails or stalls.
  template <class Work>
  void for_each(Work work) const {
    for (std::size_t slot = 0; slot < rows.size(); ++slot) {
      note(slot);
      work(slot, rows[slot]);
    }
    note(no_slot);
  }

 private:
  void note(std::size_t slot) const {
    if (working != nullptr) working->store(slot, std::memory_order_relaxed);
  }
};

}  // namespace cauce
