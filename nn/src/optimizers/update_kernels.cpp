#include "optimizers/update_kernels.hpp"

#include <cauce/core/parallel.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optimizers/update_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cauce::HWY_NAMESPACE {

void adam_lanes(AdamUpdate u, std::size_t begin, std::size_t end) {
  for_each_vector(begin, end, [&](auto at) CAUCE_INLINE_LANES {
    const Floats parameter = at.load(u.parameter);
    const Floats gradient = hn::MulAdd(parameter, all(u.l2), at.load(u.gradient));
    const Floats mean = hn::MulAdd(at.load(u.mean), all(u.beta1), hn::Mul(gradient, all(1 - u.beta1)));
    Floats square =
        hn::MulAdd(at.load(u.square), all(u.beta2), hn::Mul(hn::Mul(gradient, all(1 - u.beta2)), gradient));
    at.store(mean, u.mean);
    at.store(square, u.square);
    if (u.largest_square != nullptr) {
      square = hn::Max(square, at.load(u.largest_square));
      at.store(square, u.largest_square);
    }
    const Floats direction = hn::Div(mean, hn::MulAdd(hn::Sqrt(square), all(u.root_factor), all(u.eps)));
    at.store(hn::NegMulAdd(direction, all(u.step_size), hn::Mul(parameter, all(u.shrink))), u.parameter);
  });
}

void sgd_lanes(SgdUpdate u, std::size_t begin, std::size_t end) {
  for_each_vector(begin, end, [&](auto at) CAUCE_INLINE_LANES {
    const Floats parameter = at.load(u.parameter);
    Floats direction = hn::MulAdd(parameter, all(u.l2), at.load(u.gradient));
    if (u.velocity != nullptr) {
      const Floats velocity =
          hn::MulAdd(at.load(u.velocity), all(u.momentum), hn::Mul(direction, all(u.push)));
      at.store(velocity, u.velocity);
      direction = u.nesterov ? hn::MulAdd(velocity, all(u.momentum), direction) : velocity;
    }
    at.store(hn::NegMulAdd(direction, all(u.rate), parameter), u.parameter);
  });
}

}  // namespace cauce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cauce {
namespace {

template <class Kernel, class Update>
void in_blocks(Kernel kernel, const Update& update, std::size_t count) {
  constexpr std::size_t block = 1 << 17;
  if (count <= block) return kernel(update, 0, count);
  parallel_blocks(count, block, [&](std::size_t begin, std::size_t end) { kernel(update, begin, end); });
}

}  // namespace

HWY_EXPORT(adam_lanes);
HWY_EXPORT(sgd_lanes);

void apply(const AdamUpdate& update, std::size_t count) {
  in_blocks(HWY_DYNAMIC_POINTER(adam_lanes), update, count);
}

void apply(const SgdUpdate& update, std::size_t count) {
  in_blocks(HWY_DYNAMIC_POINTER(sgd_lanes), update, count);
}

}  // namespace cauce
#endif
