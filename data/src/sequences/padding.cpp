// Padding and packing.
#include <cauce/core/error.hpp>
#include <cauce/data/packing.hpp>
#include <cauce/data/tensor_dataset.hpp>

#include <ATen/ops/cat.h>
#include <ATen/ops/scalar_tensor.h>

#include <cstring>
#include <numeric>

#include "datasets/row_copy.hpp"
#include "tensor_text.hpp"

namespace cauce {
namespace {

using Indices = std::vector<std::int64_t>;

at::Tensor joined(const std::vector<at::Tensor>& sequences) {
  if (sequences.empty()) throw DataError{"expected at least one sequence; found none"};
  const at::Tensor& first = sequences.front();
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    const at::Tensor& other = sequences[i];
    if (!other.defined() || other.dim() == 0 || other.scalar_type() != first.scalar_type() ||
        other.sizes().slice(1) != first.sizes().slice(1)) {
      throw DataError{"sequences must be alike but for their first dimension; found {} and, at {}, {}",
                      shape_text(first), i, shape_text(other)};
    }
  }
  return at::cat(sequences);
}

Rows lengths_of(const std::vector<at::Tensor>& sequences) {
  Rows lengths;
  for (const at::Tensor& each : sequences)
    lengths.push_back(each.defined() && each.dim() > 0 ? each.size(0) : 0);
  return lengths;
}

// Writes runs of the padding value, as elements of the sequences' type.
class Filler {
 public:
  Filler(double value, at::ScalarType type) {
    if (value == 0) return;
    if (!at::isFloatingType(type) && !fits(value, type)) {
      throw OptionError{"the padding value {} does not fit sequences of {}", value, c10::toString(type)};
    }
    element_ = view_stored(at::scalar_tensor(value, at::kDouble).to(type)).bytes;
  }

  std::byte* fill(std::byte* out, std::size_t bytes) const {
    if (bytes == 0) return out;
    if (element_.empty()) return static_cast<std::byte*>(std::memset(out, 0, bytes)) + bytes;
    std::ranges::copy(element_, out);
    for (std::size_t done = element_.size(); done < bytes; done *= 2) {
      std::memcpy(out + done, out, std::min(done, bytes - done));
    }
    return out + bytes;
  }

 private:
  static bool fits(double value, at::ScalarType type) {
    return at::scalar_tensor(value, at::kDouble).to(type).item<double>() == value;
  }

  Array<std::byte> element_;
};

std::size_t padded_length(std::size_t longest, const PadOptions& options) {
  if (options.pad_to_max) return *options.max_length;
  return (longest + options.multiple - 1) / options.multiple * options.multiple;
}

// For each sequence that has any, the places of its real steps among the padded ones.
struct RealSteps {
  Indices sequences;
  Indices places;
  Indices offsets{0};

  explicit RealSteps(const at::Tensor& mask) {
    const Array<bool> real = view_stored(mask).items<bool>();
    const std::int64_t steps = mask.size(1);
    for (std::int64_t sequence = 0; sequence < mask.size(0); ++sequence) {
      for (std::int64_t place = sequence * steps; place < (sequence + 1) * steps; ++place) {
        if (real[place]) places.push_back(place);
      }
      if (std::ssize(places) == offsets.back()) continue;
      sequences.push_back(sequence);
      offsets.push_back(std::ssize(places));
    }
  }

  std::int64_t length(std::int64_t i) const { return offsets[i + 1] - offsets[i]; }
};

}  // namespace

void PadOptions::validate() const {
  constexpr std::size_t most = std::size_t{1} << 31;
  if (multiple < 1 || multiple > most)
    throw OptionError{"multiple must be from 1 to {}; found {}", most, multiple};
  if (max_length && (*max_length < 1 || *max_length > most || *max_length % multiple != 0)) {
    throw OptionError{"max_length must be a multiple of {} from 1 to {}; found {}", multiple, most,
                      *max_length};
  }
  if (!max_length && (pad_to_max || truncate != Truncate::refuse)) {
    throw OptionError{"pad_to_max and truncate need a max_length"};
  }
}

std::size_t PadOptions::kept_length(std::size_t length) const {
  if (!max_length || length <= *max_length) return length;
  if (truncate != Truncate::refuse) return *max_length;
  throw DataError{
      "a sequence has {} steps, more than max_length, {}; set truncate to keep_first or keep_last", length,
      *max_length};
}

Ragged::Ragged(at::Tensor steps, std::span<const std::size_t> lengths) : steps_{std::move(steps)} {
  detail::prepare_tensors({&steps_, 1});
  const std::size_t total = steps_.size(0);
  Rows offsets{0};
  for (const std::size_t length : lengths) offsets.push_back(offsets.back() + std::min(length, total + 1));
  if (offsets.back() != total) throw DataError{"the sequences' lengths do not add up to the {} steps", total};
  offsets_ = std::move(offsets);
}

Ragged::Ragged(const std::vector<at::Tensor>& sequences) : Ragged{joined(sequences), lengths_of(sequences)} {}

std::vector<std::size_t> Ragged::lengths() const {
  Rows lengths(size());
  for (std::size_t row = 0; row < size(); ++row) lengths[row] = length(row);
  return lengths;
}

at::Tensor Ragged::operator[](std::size_t row) const {
  require_row(row, size());
  return steps_.narrow(0, static_cast<std::int64_t>(offsets_[row]), static_cast<std::int64_t>(length(row)))
      .clone();
}

Padded Ragged::pad(const BatchRequest& request, const PadOptions& options) const {
  options.validate();
  require_rows(request.rows, size());
  const std::size_t step_bytes = c10::multiply_integers(steps_.sizes().slice(1)) * steps_.element_size();
  const auto* source = static_cast<const std::byte*>(steps_.const_data_ptr());

  at::Tensor lengths = request.empty({request.size()}, at::kLong);
  auto* kept = lengths.mutable_data_ptr<std::int64_t>();
  std::vector<std::span<const std::byte>> pieces(request.rows.size());
  std::size_t longest = 0;
  request.for_each([&](std::size_t slot, std::size_t row) {
    const std::size_t count = options.kept_length(length(row));
    const std::size_t first =
        options.truncate == Truncate::keep_last ? offsets_[row + 1] - count : offsets_[row];
    pieces[slot] = {source + first * step_bytes, count * step_bytes};
    kept[slot] = static_cast<std::int64_t>(count);
    longest = std::max(longest, count);
  });

  const auto steps = static_cast<std::int64_t>(padded_length(longest, options));
  Indices shape = steps_.sizes().vec();
  shape[0] = steps;
  shape.insert(shape.begin(), request.size());
  Padded padded{request.empty(shape, steps_.scalar_type()), lengths,
                request.empty({request.size(), steps}, at::kBool)};

  const Filler filler{options.value, steps_.scalar_type()};
  auto* out = static_cast<std::byte*>(padded.values.mutable_data_ptr());
  bool* mask = padded.mask.mutable_data_ptr<bool>();
  for (std::size_t slot = 0; slot < pieces.size(); ++slot) {
    if (slot + 2 < pieces.size()) prefetch_block(pieces[slot + 2].data(), pieces[slot + 2].size());
    const std::size_t before = options.side == Side::left ? steps - kept[slot] : 0;
    const std::size_t after = steps - kept[slot] - before;
    out = filler.fill(std::ranges::copy(pieces[slot], filler.fill(out, before * step_bytes)).out,
                      after * step_bytes);
    mask = std::fill_n(std::fill_n(std::fill_n(mask, before, false), kept[slot], true), after, false);
  }
  return padded;
}

Padded pad(const std::vector<at::Tensor>& sequences, const PadOptions& options) {
  Rows all(sequences.size());
  std::iota(all.begin(), all.end(), 0);
  return Ragged{sequences}.pad({.rows = all}, options);
}

Packed::Packed(const Padded& padded) : lengths_{padded.lengths}, mask_{padded.mask} {
  const at::Tensor& values = padded.values;
  if (!values.defined() || values.dim() < 2 || !mask_.defined() || mask_.scalar_type() != at::kBool ||
      mask_.sizes() != values.sizes().slice(0, 2)) {
    throw DataError{"packing needs values of sequences x steps with a Bool mask to match; found {} and {}",
                    shape_text(values), shape_text(mask_)};
  }
  const RealSteps real{mask_};
  if (real.places.empty()) throw DataError{"cannot pack a batch in which every sequence is empty"};

  Indices sorted(real.sequences.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, std::greater{}, [&](std::int64_t i) { return real.length(i); });
  Indices unsorted(sorted.size());
  for (std::int64_t rank = 0; rank < std::ssize(sorted); ++rank) unsorted[sorted[rank]] = rank;

  Indices places;
  Indices batch_sizes(real.length(sorted.front()));
  for (std::int64_t time = 0; time < std::ssize(batch_sizes); ++time) {
    for (std::int64_t& rank = batch_sizes[time];
         rank < std::ssize(sorted) && real.length(sorted[rank]) > time; ++rank) {
      places.push_back(real.places[real.offsets[sorted[rank]] + time]);
    }
  }

  const auto on_device = [&](Indices items) {
    return view_tensor(Array{std::move(items)}).to(values.device());
  };
  batch_sizes_ = view_tensor(Array{std::move(batch_sizes)});
  sorted_ = on_device(std::move(sorted));
  unsorted_ = on_device(std::move(unsorted));
  places_ = on_device(std::move(places));
  filled_ = on_device(real.sequences);
  data_ = values.flatten(0, 1).index_select(0, places_);
}

Padded Packed::unpack(const at::Tensor& steps) const {
  if (!steps.defined() || steps.dim() == 0 || steps.size(0) != places_.size(0)) {
    throw DataError{"expected a row for each of the {} packed steps; found {}", places_.size(0),
                    shape_text(steps)};
  }
  Indices shape = steps.sizes().vec();
  shape[0] = mask_.numel();
  return {steps.new_zeros(shape).index_copy_(0, places_, steps).unflatten(0, mask_.sizes()), lengths_, mask_};
}

at::Tensor Packed::with_empty_rows(const at::Tensor& hidden, std::int64_t dim) const {
  if (!hidden.defined() || dim < 0 || dim >= hidden.dim() || hidden.size(dim) != filled_.size(0)) {
    throw DataError{"expected dimension {} to count the {} sequences that are not empty; found {}", dim,
                    filled_.size(0), shape_text(hidden)};
  }
  if (filled_.size(0) == mask_.size(0)) return hidden;
  Indices shape = hidden.sizes().vec();
  shape[dim] = mask_.size(0);
  return hidden.new_zeros(shape).index_copy_(dim, filled_, hidden);
}

}  // namespace cauce
