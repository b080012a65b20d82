#include <torch/nn/modules/rnn.h>

#include "support.hpp"

#include <cauce/tabular/scalers.hpp>
#include <cauce/tabular/split.hpp>

namespace cauce::testing {
namespace {

std::vector<at::Tensor> three_sequences() {
  return {floats({2, 0, 3}), floats({1, 2, 3, 4, 5}), floats({0, 6})};
}

Table calls() {
  return {{"call", Column::of_texts({"b", "a", "b", "a", "b"})},
          {"step", Column::of_integers({10, 2, 9, 1, 30})},
          {"pitch", Column::of_numbers({4, 2, 3, 1, 5})},
          {"speaker", Column::of_texts({"y", "x", "y", "x", "y"})}};
}

const LongForm call_columns{.sequence = "call", .order = "step", .target = "speaker"};

TEST_CASE("the mask comes from the lengths, so a real 0 counts in a mean") {
  const auto [values, lengths, mask] = pad(three_sequences());
  CHECK(floats_of(values) == Floats{2, 0, 3, 0, 0, 1, 2, 3, 4, 5, 0, 6, 0, 0, 0});
  CHECK(integers_of(lengths) == Integers{3, 5, 2});
  CHECK(integers_of(mask) == Integers{1, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0});
  CHECK(((values * mask).sum(1) / lengths).allclose(floats({5.0F / 3, 3, 3})));
  CHECK(values.mean(1).allclose(floats({1, 3, 1.2F})));
  CHECK(1 - mask.sum().item<double>() / mask.numel() == doctest::Approx(1.0 / 3));
}

TEST_CASE("padding goes on either side, to a multiple, with stated truncation") {
  const auto padded = [](const PadOptions& options) {
    return floats_of(pad(three_sequences(), options).values);
  };
  CHECK(padded({.side = Side::left, .multiple = 3, .value = -1}) ==
        Floats{-1, -1, -1, 2, 0, 3, -1, 1, 2, 3, 4, 5, -1, -1, -1, -1, 0, 6});
  CHECK(padded({.max_length = 3, .truncate = Truncate::keep_first}) == Floats{2, 0, 3, 1, 2, 3, 0, 6, 0});
  CHECK(padded({.max_length = 3, .truncate = Truncate::keep_last}) == Floats{2, 0, 3, 3, 4, 5, 0, 6, 0});
  CHECK(padded({.max_length = 7, .pad_to_max = true}).size() == 21);
  CHECK(integers_of(pad({integers({7}), integers({8, 9})}, {.side = Side::left}).mask) ==
        Integers{0, 1, 1, 1});

  CHECK_FAILS(DataError, "5 steps, more than max_length, 3", padded({.max_length = 3}));
  CHECK_FAILS(OptionError, "multiple of 2", padded({.multiple = 2, .max_length = 5}));
  CHECK_FAILS(OptionError, "need a max_length", padded({.truncate = Truncate::keep_last}));
  CHECK_FAILS(OptionError, "does not fit", pad({integers({1})}, {.value = 0.5}));
  CHECK_FAILS(DataError, "must be alike", pad({counting({2, 3}), counting({2, 4})}));
  CHECK_FAILS(DataError, "do not add up", Ragged{counting({5}), Rows{2, 2}});
}

TEST_CASE("packing takes unsorted and empty sequences, and unpacking restores them") {
  for (const Side side : {Side::right, Side::left}) {
    const Padded padded = pad({floats({1}), floats({}), floats({2, 3, 4}), floats({5, 6})}, {.side = side});
    const Packed packed = pack(padded);
    CHECK(floats_of(packed.data()) == Floats{2, 5, 1, 3, 6, 4});
    CHECK(integers_of(packed.batch_sizes()) == Integers{3, 2, 1});
    const Padded unpacked = packed.unpack(packed.data());
    CHECK(unpacked.values.equal(padded.values));
    CHECK(integers_of(unpacked.lengths) == Integers{1, 0, 3, 2});
  }
  CHECK_FAILS(DataError, "every sequence is empty", pack(pad({floats({})})));
}

TEST_CASE("a GRU on packed input gives each sequence what it gives it alone") {
  torch::nn::GRU gru{torch::nn::GRUOptions{1, 4}.batch_first(true)};
  std::vector<at::Tensor> sequences = three_sequences();
  for (at::Tensor& sequence : sequences) sequence = sequence.unsqueeze(1);
  CHECK(shape_of(pad(sequences).values) == Shape{3, 5, 1});
  sequences.insert(sequences.begin() + 1, floats({}, {0, 1}));

  Padded padded = pad(sequences, {.value = missing_number});
  padded.values.requires_grad_();
  const Packed packed = pack(padded);
  const auto [steps, hidden] = gru->forward_with_packed_input(packed);
  const at::Tensor outputs = packed.unpack(steps).values;
  const at::Tensor last = packed.with_empty_rows(hidden)[0];
  for (const int i : {0, 2, 3}) {
    const auto [alone, alone_hidden] = gru->forward(sequences[i].unsqueeze(0));
    CHECK(outputs[i].narrow(0, 0, sequences[i].size(0)).allclose(alone[0], 1e-5, 1e-6));
    CHECK(last[i].allclose(alone_hidden[0][0], 1e-5, 1e-6));
  }
  CHECK(floats_of(last[1]) == Floats(4, 0));
  outputs.sum().backward();
  CHECK(padded.values.grad().ne(0).squeeze(2).equal(padded.mask));
}

TEST_CASE("a long-form table becomes sequences with sorted steps") {
  const SequenceDataset dataset{long_form(calls(), call_columns)};
  const auto [x, y] = whole_batch(dataset);
  CHECK(shape_of(x.values) == Shape{2, 3, 1});
  CHECK(floats_of(x.values) == Floats{1, 2, 0, 3, 4, 5});
  CHECK(integers_of(y) == Integers{0, 1});
  CHECK(dataset.ids() == Column::of_texts({"a", "b"}));
  CHECK(dataset.lengths() == Rows{2, 3});

  const auto collated = whole_batch(concat(Subset{dataset, {0}}, Subset{dataset, {1}}));
  CHECK(collated.x.values.equal(x.values));
  CHECK(collated.y.equal(y));
}

TEST_CASE("a long-form table with a repeated step, two labels or a text order is refused") {
  const auto load = [](const std::string& name, const Column& column, const SequenceOptions& options = {}) {
    return SequenceDataset{long_form(calls().with(name, column), call_columns), options};
  };
  const Column mixed = Column::of_texts({"y", "x", "x", "x", "y"});
  CHECK_FAILS(DataError, "sequence 'b' has the step 'step' = 9 twice",
              load("step", Column::of_integers({9, 2, 9, 1, 3})));
  CHECK_FAILS(DataError, "sequence 'b' has two values of 'speaker'", load("speaker", mixed));
  CHECK_FAILS(DataError, "holds text", load("step", Column::of_texts({"1", "2", "3", "4", "10"})));
  CHECK_FAILS(DataError, "'pitch' is missing in row 1",
              load("pitch", Column::of_numbers({1, missing_number, 1, 1, 1})));
  CHECK_FAILS(OptionError, "long_form", SequenceDataset{Task{calls(), {.target = "speaker"}}});
  CHECK(integers_of(whole_batch(load("speaker", mixed, {.step_targets = true})).y) ==
        Integers{0, 0, 0, 0, 1, 1});
}

TEST_CASE("a split keeps sequences whole, and a scaler learns from real training steps alone") {
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> order;
  for (std::int64_t id = 0; id < 12; ++id) {
    for (std::int64_t step = 0; step <= id; ++step) ids.push_back(id), order.push_back(step);
  }
  const Table table{{"id", Column::of_integers(ids)},
                    {"step", Column::of_integers(order)},
                    {"v", Column::of_integers(order)}};
  const auto [train, test] = train_test_split(long_form(table, {.sequence = "id", .order = "step"}));
  const SequenceDataset dataset{StandardScaler{}.fit_transform(train).output};
  CHECK(dataset.size() + SequenceDataset{test}.size() == 12);
  for (std::size_t i = 0; i < dataset.size(); ++i)
    CHECK(dataset.lengths()[i] == dataset.ids().integers()[i] + 1);

  const Padded x = whole_batch(dataset).x;
  const at::Tensor real = x.values.squeeze(2).masked_select(x.mask);
  CHECK(std::abs(real.mean().item<double>()) < 1e-6);
  CHECK(real.square().mean().item<double>() == doctest::Approx(1));
}

TEST_CASE("windows follow their length, horizon, stride and gap") {
  const WindowDataset windows{counting({10}), {.length = 3, .horizon = 2, .stride = 2, .gap = 1}};
  const auto [x, y] = whole_batch(windows);
  CHECK(floats_of(x) == Floats{0, 1, 2, 2, 3, 4, 4, 5, 6});
  CHECK(floats_of(y) == Floats{4, 5, 6, 7, 8, 9});
  CHECK(shape_of(windows.get(1).y) == Shape{2});
  CHECK(
      floats_of(whole_batch(WindowDataset{counting({4, 2}), {.length = 3, .horizon = 0}, counting({4})}).y) ==
      Floats{2, 3});
  CHECK_FAILS(DataError, "takes 11 steps, but the longest run has 10",
              WindowDataset{counting({10}), {.length = 10}});
  CHECK_FAILS(OptionError, "stride", WindowDataset{counting({10}), {.stride = 0}});
}

TEST_CASE("no window crosses a group, a jump in time or a split") {
  const Column values = Column::of_numbers({0, 10, 1, 11, 2, 12, 3, 13});
  const Task task{{{"shop", Column::of_texts({"a", "b", "a", "b", "a", "b", "a", "b"})},
                   {"day", Column::of_integers({1, 1, 2, 2, 3, 3, 4, 9})},
                   {"past", values},
                   {"sold", values}},
                  {.target = "sold", .group = "shop", .time = "day", .problem = Problem::regression}};
  const WindowDataset windows{task, {.length = 2}};
  CHECK(floats_of(whole_batch(windows).x) == Floats{0, 1, 1, 2, 10, 11, 11, 12});
  CHECK(floats_of(whole_batch(windows).y) == Floats{2, 3, 12, 13});
  CHECK(windows.first_row(3) == 3);
  CHECK(floats_of(whole_batch(WindowDataset{task, {.length = 2, .max_step = 1}}).y) == Floats{2, 3, 12});
  CHECK(floats_of(whole_batch(windows.within(Rows{0, 1, 3, 4, 5, 6})).y) == Floats{12});
}

}  // namespace
}  // namespace cauce::testing
