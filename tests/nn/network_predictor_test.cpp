#include <cauce/data/image_datasets.hpp>
#include <cauce/nn/network_predictor.hpp>
#include <cauce/nn/networks.hpp>
#include <cauce/tabular/scalers.hpp>

#include <thread>

// LibTorch's logging has a macro of this name.
#undef CHECK
#include "support/helpers.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

/// Its one score is the mean of its input, times a weight.
struct Mean : torch::nn::Module {
  static constexpr std::string_view network_name = "Mean";
  at::Tensor weight = register_parameter("weight", at::ones({1}));

  at::Tensor forward(const at::Tensor& x) const { return x.flatten(1).mean(1, true) * weight; }
};

std::vector<double> doubles(const at::Tensor& tensor) { return to_vector(to_array<double>(tensor)); }

/// What each network in tests/saved is asked.
std::map<std::string, NetworkPredictor::Input> saved_inputs() {
  return {{"gru", Table{{"a", Column::of_numbers({1, 5, 3})}}},
          {"conv", image_of(at::arange(16.0).view({4, 4}) / 16)}};
}

}  // namespace

TEST_CASE("8 threads share a recurrent network that its file rebuilds") {
  const ScratchFolder folder;
  const Table steps{{"a", Column::of_numbers({1, 5, 3})}, {"b", Column::of_numbers({2, 0, 7})}};
  const Model scaler = StandardScaler{}.fit(steps);
  SequenceClassifier net{SequenceClassifierOptions{.input_size = 2,
                                                   .classes = 3,
                                                   .cell = Cell::lstm,
                                                   .hidden_size = 5,
                                                   .num_layers = 2,
                                                   .dropout = 0.5,
                                                   .seed = 3}};
  save_network(folder / "net", *net,
               {scaler, InferenceTransform{SeriesContract{.min_length = 2}, {}},
                Classes{Column::of_integers({3, 5, 7})}});
  net->eval();
  const Padded batch = cauce::pad(std::vector{to_tensor(scaler.transform(steps))});
  const std::vector<double> expected = doubles(net->forward(batch).softmax(1));

  const NetworkPredictor predictor{folder / "net"};
  std::vector<double> gaps(8);
  std::vector<std::jthread> threads;
  threads.reserve(gaps.size());
  for (double& gap : gaps) {
    threads.emplace_back([&] {
      for (int i = 0; i < 20; ++i)
        gap = std::max(gap, largest_gap(predictor.predict(steps.select({"b", "a"})).probabilities, expected));
    });
  }
  threads.clear();
  CHECK(std::ranges::max(gaps) < 1e-6);
  CHECK(predictor.embed(steps) == to_vector(to_array<float>(net->embed(batch))));
  CHECK_FAILS(DataError, "lacks the column 'b'", predictor.predict(steps.drop({"b"})));
  CHECK_FAILS(DataError, "length is 1", predictor.predict(steps.slice(0, 1)));
  CHECK_FAILS(DataError, "NaN",
              predictor.predict(steps.with("a", Column::of_numbers({1, missing_number, 3}))));
  CHECK_FAILS(DataError, "neither a JPEG nor a PNG", predictor.predict(std::as_bytes(std::span{"GIF89a"})));
  CHECK_FAILS(DataError, "cannot decode", predictor.predict(std::as_bytes(std::span{"\x89PNG and no more"})));
}

TEST_CASE("a user's module is served once it is registered") {
  const ScratchFolder folder;
  const Mean net;
  net.weight.detach().fill_(4);
  save_network(folder / "net", net, {.labels = Classes{Column::of_texts({"no", "yes"})}});
  CHECK_FAILS(FileError, "'Mean' is not registered", NetworkPredictor{folder / "net"});

  const NetworkPredictor predictor{folder / "net", builtin_networks().with<Mean>()};
  const Raster grey = image_of(at::full({1, 2, 2}, 0.5));
  CHECK(predictor.predict(grey).label == "yes");
  CHECK(predictor.predict(grey).probabilities[1] == doctest::Approx(1 / (1 + std::exp(-2))));
  CHECK_FAILS(OptionError, "no embed", predictor.embed(grey));

  save_network(folder / "nameless", torch::nn::Module{});
  CHECK_FAILS(FileError, "no network_name", NetworkPredictor{folder / "nameless"});
}

TEST_CASE("the networks in tests/saved give the scores that were saved with them") {
  const TensorFile saved = TensorFile::read(source_path("tests/saved/networks.safetensors"));
  for (const auto& [name, input] : saved_inputs()) {
    const std::vector<float> scores =
        NetworkPredictor{source_path("tests/saved/" + name + ".network")}.predict(input).scores;
    CHECK(largest_gap(std::vector<double>(scores.begin(), scores.end()),
                      doubles(view_tensor(saved.tensors.at(name)))) < 1e-5);
  }
}

TEST_CASE("write those networks, if there are none" * doctest::skip()) {
  REQUIRE_FALSE(std::filesystem::exists(source_path("tests/saved/networks.safetensors")));
  const Classes labels{Column::of_texts({"no", "yes"})};
  const auto inputs = saved_inputs();
  save_network(source_path("tests/saved/gru.network"), SequenceClassifierImpl{{.hidden_size = 2}},
               {StandardScaler{}.fit(std::get<Table>(inputs.at("gru"))), {}, labels});
  save_network(source_path("tests/saved/conv.network"), ConvNetImpl{{.classes = 2, .widths = {2}}},
               {{},
                InferenceTransform{ImageContract{.channels = 1}, {Resize{6, 6}, Normalize{{0.5}, {0.25}}}},
                labels});
  TensorFile saved;
  for (const auto& [name, input] : inputs)
    saved.tensors[name] = StoredTensor::of<float>(
        NetworkPredictor{source_path("tests/saved/" + name + ".network")}.predict(input).scores);
  saved.write(source_path("tests/saved/networks.safetensors"));
}
