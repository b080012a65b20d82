#include "images/render.hpp"

#include <algorithm>

#include "images/taps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "images/render.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cauce::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using Floats = hn::Vec<Tag>;
using Index = std::ptrdiff_t;

constexpr Tag d;
constexpr hn::RebindToSigned<Tag> di;
constexpr hn::Rebind<std::uint8_t, Tag> d8;

HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(d)); }

// Source pixels to convert, and where they go.
template <class T>
struct Block {
  const T* source;
  int rows;
  int columns;
  bool reversed;
  float* out;
  Index out_row_stride;
  Index out_channel_stride;
};

HWY_INLINE Floats widen(hn::Vec<decltype(d8)> bytes) { return hn::ConvertTo(d, hn::PromoteTo(di, bytes)); }
HWY_INLINE Floats load(const float* values) { return hn::LoadU(d, values); }
HWY_INLINE Floats load(const std::uint8_t* values) { return widen(hn::LoadU(d8, values)); }

// Rounds twice, as the scalar loop does.
HWY_INLINE Floats rescaled(Floats values, Rescale rescale) {
  return hn::Add(hn::Mul(values, hn::Set(d, rescale.gain)), hn::Set(d, rescale.offset));
}

// The rescaling of a channel's stored values.
HWY_INLINE Rescale rescale_of(const Rendering& job, int channel) {
  const Rescale given = job.rescale.empty() ? Rescale{} : job.rescale[channel];
  return {job.cells.bytes ? given.gain / 255 : given.gain, given.offset};
}

// Calls `convert(source, store)` for each vector of each row. The last of a row overlaps the one before.
template <bool Reversed, class T, class Convert>
HWY_INLINE void for_each_vector(const Block<T> block, const Cells cells, Convert convert) {
  const int last = block.columns - lanes();
  for (int row = 0; row < block.rows; ++row) {
    const T* source = block.source + row * cells.row_stride;
    float* out = block.out + row * block.out_row_stride;
    const auto step = [&](int column) HWY_ATTR {
      convert(source + column * cells.column_stride, [&](Floats values, Index offset) HWY_ATTR {
        hn::StoreU(Reversed ? hn::Reverse(d, values) : values, d,
                   out + offset + (Reversed ? last - column : column));
      });
    };
    for (int column = 0; column < last; column += lanes()) step(column);
    step(last);
  }
}

template <bool Reversed, class T>
void convert_planes(const Block<T>& block, const Rendering& job) {
  for (int channel = 0; channel < job.channels; ++channel) {
    Block<T> plane = block;
    plane.source += channel * job.cells.channel_stride;
    plane.out += channel * block.out_channel_stride;
    const Rescale rescale = rescale_of(job, channel);
    for_each_vector<Reversed>(plane, job.cells, [=](const T* source, auto store) HWY_ATTR {
      store(rescaled(load(source), rescale), 0);
    });
  }
}

template <bool Reversed>
void convert_colour_bytes(const Block<std::uint8_t>& block, const Rendering& job) {
  const Rescale rescale[] = {rescale_of(job, 0), rescale_of(job, 1), rescale_of(job, 2)};
  const Index plane = block.out_channel_stride;
  for_each_vector<Reversed>(block, job.cells, [=](const std::uint8_t* source, auto store) HWY_ATTR {
    hn::Vec<decltype(d8)> red, green, blue;
    hn::LoadInterleaved3(d8, source, red, green, blue);
    store(rescaled(widen(red), rescale[0]), 0);
    store(rescaled(widen(green), rescale[1]), plane);
    store(rescaled(widen(blue), rescale[2]), 2 * plane);
  });
}

template <class T>
void convert_strided(const Block<T>& block, const Rendering& job) {
  const Cells cells = job.cells;
  for (int channel = 0; channel < job.channels; ++channel) {
    const Rescale rescale = rescale_of(job, channel);
    for (int row = 0; row < block.rows; ++row) {
      const T* source = block.source + channel * cells.channel_stride + row * cells.row_stride;
      float* out = block.out + channel * block.out_channel_stride + row * block.out_row_stride;
      for (int column = 0; column < block.columns; ++column) {
        out[block.reversed ? block.columns - 1 - column : column] =
            source[column * cells.column_stride] * rescale.gain + rescale.offset;
      }
    }
  }
}

template <class T>
void convert(const Block<T>& block, const Rendering& job) {
  const bool wide = block.columns >= lanes();
  if (wide && job.cells.column_stride == 1) {
    return block.reversed ? convert_planes<true>(block, job) : convert_planes<false>(block, job);
  }
  if constexpr (sizeof(T) == 1) {
    if (wide && job.cells.column_stride == 3 && job.cells.channel_stride == 1 && job.channels == 3) {
      return block.reversed ? convert_colour_bytes<true>(block, job)
                            : convert_colour_bytes<false>(block, job);
    }
  }
  convert_strided(block, job);
}

// Comes first, as its vectors spill into the pixels that are written next.
void fill_padding(const Rendering& job, float* out) {
  const Axis x = job.x;
  const Axis y = job.y;
  const Index area = static_cast<Index>(y.total) * x.total;
  for (int channel = 0; channel < job.channels; ++channel, out += area) {
    const Floats fill =
        rescaled(hn::Set(d, job.fill), job.rescale.empty() ? Rescale{} : job.rescale[channel]);
    const auto fill_run = [&](Index begin, Index end) HWY_ATTR {
      for (; begin < end && begin + lanes() <= area; begin += lanes()) hn::StoreU(fill, d, out + begin);
      if (begin < end) hn::StoreN(fill, d, out + begin, end - begin);
    };
    Index begin = 0;
    for (int row = y.before; row < y.before + y.count; ++row) {
      const Index kept = static_cast<Index>(row) * x.total + x.before;
      fill_run(begin, kept);
      begin = kept + x.count;
    }
    fill_run(begin, area);
  }
}

// Makes each output row by blending source rows, and then blending the columns of that.
template <class T>
class Resizer {
 public:
  explicit Resizer(const Rendering& job)
      : job_{job},
        across_{job.x, lanes()},
        down_{upright(job.y), 1},
        columns_{across_.reach.end - across_.reach.begin},
        pitch_{(columns_ + across_.most) / lanes() * lanes() + 3 * lanes()},
        rows_(static_cast<std::size_t>(down_.most + 1) * job.channels * pitch_) {
    for (int i = 0; i < across_.stride; i += lanes()) {
      is_near_ &= std::abs(across_.starts[i] - across_.starts[i + lanes() - 1]) < 2 * lanes();
    }
  }

  void write(const Block<T>& target) {
    for (int row = 0; row < target.rows; ++row) {
      convert_rows_to(down_.starts[row] + down_.counts[row]);
      blend_rows(row);
      float* out = target.out + row * target.out_row_stride;
      if (is_near_ && job_.channels == 3) {
        blend_columns<true, 3>(0, out, target.out_channel_stride);
        continue;
      }
      for (int channel = 0; channel < job_.channels; ++channel, out += target.out_channel_stride)
        is_near_ ? blend_columns<true, 1>(channel, out, 0) : blend_columns<false, 1>(channel, out, 0);
    }
  }

 private:
  static Axis upright(Axis axis) {
    axis.reversed = false;
    return axis;
  }

  // `rows_` is a ring of the source rows in use, as float planes, and then the blended row.
  float* slot(int index) { return rows_.data() + static_cast<Index>(index) * job_.channels * pitch_; }
  float* blended() { return slot(down_.most); }

  void convert_rows_to(int end) {
    Rendering plain = job_;
    plain.rescale = {};
    plain.cells.bytes = false;
    const T* corner = static_cast<const T*>(job_.cells.data) + across_.reach.begin * job_.cells.column_stride;
    for (; converted_ < end; ++converted_) {
      const T* source = corner + (down_.reach.begin + converted_) * job_.cells.row_stride;
      convert(Block<T>{source, 1, columns_, false, slot(converted_ % down_.most), 0, pitch_}, plain);
    }
  }

  void blend_rows(int row) {
    float* out = blended();
    const Index size = job_.channels * pitch_;
    const int count = down_.counts[row];
    // Three source rows to a pass, which is all of them in most pictures. Spare ones have no weight.
    for (int k = 0; k < count; k += 3) {
      const auto source = [&](int i) {
        return slot((down_.starts[row] + std::min(k + i, count - 1)) % down_.most);
      };
      const auto weight = [&](int i) HWY_ATTR {
        return hn::Set(d, k + i < count ? down_.weights[static_cast<Index>(k + i) * down_.stride + row] : 0);
      };
      const float* sources[] = {source(0), source(1), source(2)};
      const Floats weights[] = {weight(0), weight(1), weight(2)};
      for (Index i = 0; i < size; i += lanes()) {
        Floats sum = k == 0 ? hn::Zero(d) : load(out + i);
        for (int j = 0; j < 3; ++j) sum = hn::MulAdd(weights[j], load(sources[j] + i), sum);
        hn::StoreU(sum, d, out + i);
      }
    }
  }

  // If a vector's pixels read from within two vectors, a shuffle picks them many times faster than a gather.
  // Channels that are done together share the offsets and weights, and fill each other's waits.
  template <bool Near, int Channels>
  void blend_columns(int first_channel, float* out, Index out_channel_stride) {
    const Index pitch = pitch_;
    const float* row = blended() + first_channel * pitch;
    Rescale rescales[Channels];
    for (int c = 0; c < Channels; ++c) rescales[c] = rescale_of(job_, first_channel + c);
    const std::int32_t* starts = across_.starts.data();
    const float* weights = across_.weights.data();
    const int count = job_.x.count;
    const int taps = across_.most;
    const Index stride = across_.stride;
    for (int i = 0; i < count; i += lanes()) {
      const int base = std::min(starts[i], starts[i + lanes() - 1]);
      const auto offsets = hn::Sub(hn::LoadU(di, starts + i), hn::Set(di, base));
      Floats sums[Channels];
      for (Floats& sum : sums) sum = hn::Zero(d);
      for (int k = 0; k < taps; ++k) {
        const Floats weight = load(weights + k * stride + i);
        for (int c = 0; c < Channels; ++c) {
          const float* near = row + c * pitch + base + k;
          const Floats values = Near ? hn::TwoTablesLookupLanes(d, load(near), load(near + lanes()),
                                                                hn::IndicesFromVec(d, offsets))
                                     : hn::GatherIndex(d, near, offsets);
          sums[c] = hn::MulAdd(weight, values, sums[c]);
        }
      }
      for (int c = 0; c < Channels; ++c) {
        const Floats pixels = rescaled(sums[c], rescales[c]);
        float* at = out + c * out_channel_stride + i;
        i + lanes() <= count ? hn::StoreU(pixels, d, at) : hn::StoreN(pixels, d, at, count - i);
      }
    }
  }

  const Rendering& job_;
  Taps across_;
  Taps down_;
  int columns_;
  Index pitch_;  // With zeros after the columns, for the taps and vectors that read past them.
  std::vector<float> rows_;
  int converted_ = 0;
  bool is_near_ = true;
};

template <class T>
void render_from(const Rendering& job, float* out) {
  const Axis& x = job.x;
  const Axis& y = job.y;
  const Index width = x.total;
  Block<T> block{static_cast<const T*>(job.cells.data),
                 y.count,
                 x.count,
                 x.reversed,
                 out + (y.before + (y.reversed ? y.count - 1 : 0)) * width + x.before,
                 y.reversed ? -width : width,
                 y.total * width};
  if (x.scaled != x.length || y.scaled != y.length) return Resizer<T>{job}.write(block);
  block.source += (y.begin + y.first) * job.cells.row_stride + (x.begin + x.first) * job.cells.column_stride;
  convert(block, job);
}

void render_any(const Rendering& job, float* out) {
  if (job.x.count < job.x.total || job.y.count < job.y.total) fill_padding(job, out);
  if (job.x.count == 0 || job.y.count == 0) return;
  job.cells.bytes ? render_from<std::uint8_t>(job, out) : render_from<float>(job, out);
}

}  // namespace cauce::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce::detail {

HWY_EXPORT(render_any);

void render(const Rendering& job, float* out) { HWY_DYNAMIC_DISPATCH(render_any)(job, out); }

}  // namespace cauce::detail
#endif
