#include <ATen/TensorOperators.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <cauce/data/padding.hpp>
#include <cauce/nn/masked.hpp>
#include <cauce/nn/randomness.hpp>

#undef CHECK
#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

using Operation = std::function<at::Tensor(const at::Tensor& values, const at::Tensor& mask)>;

at::Tensor numbers(std::vector<double> items) { return to_tensor(Array{std::move(items)}); }

std::vector<double> items(const at::Tensor& tensor) { return to_vector(to_array<double>(tensor)); }

/// Up to 4 sequences of up to 5 steps, some of them empty.
std::vector<at::Tensor> random_sequences(Random& random) {
  std::vector<at::Tensor> sequences(1 + random.below(4));
  for (at::Tensor& sequence : sequences)
    sequence = keyed_uniform({static_cast<std::int64_t>(random.below(6)), 2}, 3, random);
  return sequences;
}

at::Tensor attend(const at::Tensor& values, const at::Tensor& mask) {
  const at::Tensor heads = values.unsqueeze(1);
  return masked_attention(heads, heads, heads, mask, /*causal=*/true).squeeze(1);
}

}  // namespace

TEST_CASE("a real zero counts, and padding does not") {
  const Padded batch = pad({numbers({2, 0, 3}), numbers({1, 2, 3, 4, 5}), numbers({0, 6})});
  CHECK(items(masked_mean(batch.values, batch.mask)) == std::vector{5.0 / 3, 3.0, 3.0});

  const at::Tensor zeros = batch.values * 0;
  const BatchLoss by_token = masked_mse_loss(batch.values, zeros, batch.mask, Average::by_token);
  const BatchLoss by_sequence = masked_mse_loss(batch.values, zeros, batch.mask, Average::by_sequence);
  CHECK(by_token.value.item<double>() == doctest::Approx((13 + 55 + 36) / 10.0));
  CHECK(by_token.weight == 10);
  CHECK(by_sequence.value.item<double>() == doctest::Approx((13 / 3.0 + 11 + 18) / 3));
  CHECK(by_sequence.weight == 3);
}

TEST_CASE("a masked loss has no NaN from its padding, nor from an empty mask") {
  for (const bool is_empty : {false, true}) {
    const at::Tensor prediction = numbers({1, 2, 3}).requires_grad_();
    const at::Tensor mask = numbers({1, 0, 1}) > (is_empty ? 1 : 0);
    const at::Tensor loss =
        masked_mse_loss(prediction, numbers({0, missing_number, 5}), mask, Average::by_token).value;
    loss.backward();
    CHECK(loss.item<double>() == (is_empty ? 0 : 2.5));
    CHECK(items(prediction.grad()) ==
          (is_empty ? std::vector<double>{0, 0, 0} : std::vector<double>{1, 0, -2}));
  }
}

TEST_CASE("each operation gives what the sequence gives alone") {
  Random random{1};
  for (int round = 0; round < 40; ++round) {
    const std::vector<at::Tensor> sequences = random_sequences(random);
    const auto [values, lengths, mask] =
        pad(sequences, {.side = round % 2 == 0 ? Side::right : Side::left, .value = 99});
    for (std::int64_t i = 0; const at::Tensor& alone : sequences) {
      const auto check = [&](const Operation& operation, const std::function<at::Tensor()>& expected) {
        at::Tensor found = operation(values, mask)[i];
        if (alone.size(0) == 0) {
          CHECK(found.abs().sum().item<double>() == 0);
          return;
        }
        if (found.dim() == 2) found = found.index_select(0, mask[i].nonzero().flatten());
        CHECK(largest_gap(items(found), items(expected())) < 1e-5);
      };
      check(masked_sum, [&] { return alone.sum(0); });
      check(masked_mean, [&] { return alone.mean(0); });
      check(masked_max, [&] { return alone.amax(0); });
      check(masked_last, [&] { return alone[-1]; });
      check(masked_softmax, [&] { return alone.softmax(0); });
      check(attend,
            [&] { return at::scaled_dot_product_attention(alone, alone, alone, {}, 0, /*is_causal=*/true); });
      ++i;
    }
  }
}

TEST_CASE("NaN or infinity in the padding changes no output and no gradient") {
  const auto loss_by = [](Average average) {
    return [average](const at::Tensor& values, const at::Tensor& mask) {
      return masked_cross_entropy(values, mask.to(at::kLong) * 8 - 7, mask, average).value +
             masked_mse_loss(values, values.detach() * 2, mask, average).value;
    };
  };
  const std::vector<Operation> operations{zero_padding,
                                          masked_sum,
                                          masked_mean,
                                          masked_max,
                                          masked_last,
                                          masked_softmax,
                                          attend,
                                          loss_by(Average::by_token),
                                          loss_by(Average::by_sequence)};
  Random random{2};
  for (int round = 0; round < 30; ++round) {
    const std::vector<at::Tensor> sequences = random_sequences(random);
    for (const Operation& operation : operations) {
      const auto results = [&](double padding) {
        const Padded batch = pad(sequences, {.value = padding});
        const at::Tensor values = batch.values.clone().requires_grad_();
        const at::Tensor output = operation(values, batch.mask);
        output.sin().sum().backward();
        return std::pair{items(output), values.numel() == 0 ? std::vector<double>{} : items(values.grad())};
      };
      CHECK((results(missing_number) == results(0)));
      CHECK((results(std::numeric_limits<double>::infinity()) == results(0)));
    }
  }
}

TEST_CASE("the key padding mask leaves each sequence a key, and shapes that do not match are refused") {
  const at::Tensor mask = numbers({1, 0, 0, 0}).view({2, 2}) > 0;
  CHECK(items(key_padding_mask(mask)) == std::vector<double>{0, 1, 0, 1});

  const at::Tensor values = numbers({1, 2, 3, 4, 5, 6, 7, 8}).view({2, 2, 2});
  CHECK_FAILS(DataError, "expected Bool", masked_sum(values, mask.to(at::kFloat)));
  CHECK_FAILS(DataError, "do not start with the mask's shape", masked_sum(values.view({2, 4}), mask));
  CHECK_FAILS(DataError, "cannot compare",
              masked_mse_loss(values, values.select(2, 0), mask, Average::by_token));
}
