#include "svm/kernel_matrix.hpp"

namespace cauce {

KernelMatrix::KernelMatrix(const KernelPoints& points, std::span<const Index> rows, double cache_bytes,
                           std::size_t most_at_once)
    : points_{points}, rows_{rows}, packed_{points, rows}, stride_{packed_.padded_size()} {
  const auto capacity =
      static_cast<std::size_t>(std::min<double>(cache_bytes / (stride_ * sizeof(double)), rows.size()));
  if (capacity < std::min(most_at_once, rows.size())) return;
  slots_.resize(capacity);
  slot_of_.assign(rows.size(), none);
  cache_ = Buffer<double>{capacity * stride_};
}

void KernelMatrix::load(std::span<const Index> positions) {
  ++loads_;
  Indices absent;
  for (const Index position : positions) {
    if (slot_of_[position] == none) {
      absent.push_back(position);
    } else {
      slots_[slot_of_[position]].last_use = loads_;
    }
  }
  if (absent.empty()) return;

  // Of unused slots the first are taken, so that the memory of the others is never touched.
  Indices oldest = indices(0, slots_.size());
  std::ranges::nth_element(oldest, oldest.begin() + absent.size() - 1, {},
                           [&](Index slot) { return std::pair{slots_[slot].last_use, slot}; });
  for (std::size_t i = 0; i < absent.size(); ++i) {
    Slot& slot = slots_[oldest[i]];
    if (slot.position != none) slot_of_[slot.position] = none;
    slot = {absent[i], loads_};
    slot_of_[absent[i]] = oldest[i];
  }
  const Indices rows = picked(rows_, absent);
  in_stretches(stride_, rows.size() * (points_.depth + 20), [&](Stretch stretch) {
    std::vector<double*> out(absent.size());
    std::ranges::transform(absent, out.begin(),
                           [&](Index position) { return cached_row(position) + stretch.begin; });
    write_kernel_values(points_, rows, packed_, stretch, out.data());
  });
}

void KernelMatrix::write_block(std::span<const Index> positions, double* out) {
  const std::size_t size = positions.size();
  const std::size_t width = padded(size);
  constexpr std::size_t band = 48;
  const auto in_bands = [&](std::size_t cost, const auto& work) {
    parallel_for(block_count(size, band), size * size * cost / 8,
                 [&](std::size_t i) { work(i * band, std::min(size, (i + 1) * band)); });
  };
  if (!slots_.empty()) {
    load(positions);
    return in_bands(20, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const double* row = cached_row(positions[i]);
        double* rest =
            std::ranges::transform(positions, out + i * width, [&](Index j) { return row[j]; }).out;
        std::fill_n(rest, width - size, 0);
      }
    });
  }
  const Indices rows = picked(rows_, positions);
  const PackedPoints packed{points_, rows};
  in_bands(points_.depth + 20, [&](std::size_t begin, std::size_t end) {
    std::array<double*, band> starts{};
    for (std::size_t i = begin; i < end; ++i) starts[i - begin] = out + i * width;
    write_kernel_values(points_, std::span{rows}.subspan(begin, end - begin), packed, {0, width},
                        starts.data());
  });
}

void KernelMatrix::add_rows(std::span<const Index> positions, const double* factors, double* totals) const {
  if (slots_.empty()) return add_kernel_sums(points_, picked(rows_, positions), factors, packed_, totals);
  std::vector<const double*> terms(positions.size());
  std::ranges::transform(positions, terms.begin(), [&](Index position) { return cached_row(position); });
  in_stretches(stride_, 8 * terms.size(),
               [&](Stretch stretch) { add_terms(terms, stretch, {factors, 0, {&totals, 1}}); });
}

}  // namespace cauce
