#include "support.hpp"

#include <cauce/data/table_stream.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/io/read.hpp>
#include <cauce/tabular/scalers.hpp>

#include <set>

#include "support/reference.hpp"

namespace cauce::testing {
namespace {

Batches sampled(std::size_t size, Sampler sampler, std::size_t batch_size = 1000, Seed seed = 0) {
  DataLoader loader{Positions{size}, {.batch_size = batch_size, .sampler = std::move(sampler), .seed = seed}};
  return epoch_of(loader);
}

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

Rows varied_lengths() {
  Random random{1};
  Rows lengths(500);
  for (std::size_t& length : lengths) length = 1 + random.below(100);
  return lengths;
}

std::size_t padded_size(const Rows& batch, const Rows& lengths) {
  return batch.size() * std::ranges::max(gather(Array{lengths}, batch));
}

TEST_CASE("tensors convert to and from arrays and tables") {
  const at::Tensor matrix = counting({3, 2});
  const Table table = to_table(matrix, {"a", "b"});
  CHECK(to_vector(table["b"].numbers()) == std::vector<double>{1, 3, 5});
  CHECK(to_tensor(table).equal(matrix));
  CHECK(to_tensor(to_stored(matrix.t().to(at::kBFloat16))).equal(matrix.t().to(at::kBFloat16)));
  CHECK(view_tensor(view_stored(matrix)).data_ptr() == matrix.data_ptr());
  CHECK(to_stored(matrix).bytes.data() != matrix.data_ptr());
  CHECK_FAILS(DataError, "do not make", floats({1, 2, 3}, {2, 2}));
  CHECK_FAILS(DataError, "one or two dimensions", to_table(counting({1, 1, 1})));
}

TEST_CASE("a gathered batch holds what index_select gives, for any width and type") {
  for (const at::ScalarType type : {at::kByte, at::kFloat, at::kDouble}) {
    for (const std::int64_t width : {0, 1, 2, 3, 64, 5000}) {
      const at::Tensor x = counting({width, 37}).to(at::kLong).to(type).t();
      DataLoader loader{TensorDataset{x, counting({37}).to(at::kLong)}, {.batch_size = 10, .shuffle = true}};
      for (const auto& [rows, indices] : loader) CHECK(rows.equal(x.index_select(0, indices)));
    }
  }
  CHECK_FAILS(DataError, "tensor 1 has 4 rows; expected 5", TensorDataset{counting({5}), counting({4})});
  CHECK_FAILS(DataError, "no sample 5", TensorDataset{counting({5})}.get(5));
}

TEST_CASE("tensors are mapped from a safetensors file") {
  const ScratchFolder folder;
  TensorFile{{{"x", to_stored(counting({4, 2}))}, {"label", to_stored(integers({7, 8, 9, 6}))}}}.write(
      folder / "data");
  DataLoader loader{map_tensors(folder / "data", "x", "label"), {.batch_size = 3}};
  const auto [x, label] = *++loader.begin();
  CHECK(floats_of(x) == Floats{6, 7});
  CHECK(integers_of(label) == Integers{6});
  CHECK_FAILS(FileError, "did you mean 'label'", map_tensors(folder / "data", "labels"));
}

TEST_CASE("every part of a task codes its labels alike") {
  const Table table{{"a", Column::of_numbers({1, 2, 3})},
                    {"w", Column::of_numbers({1, 1, 5})},
                    {"y", Column::of_texts({"cat", "ant", "dog"})}};
  const Task task{table, {.target = "y", .weight = "w"}};
  DataLoader loader{TableDataset{task.take(Rows{2, 0})}, {.batch_size = 2}};
  const Example<> batch = *loader.begin();
  CHECK(floats_of(batch.x) == Floats{3, 1});
  CHECK(integers_of(batch.y) == Integers{2, 1});
  CHECK(floats_of(batch.weight) == Floats{5, 1});

  const Classes two{Column::of_texts({"ant", "cat"})};
  CHECK_FAILS(DataError, "'dog' in row 2", TableDataset{task, two});
  CHECK_FAILS(DataError, "different classes",
              concat(TableDataset{task}, TableDataset{task.take(Rows{0}), two}));
  CHECK_FAILS(DataError, "'a' is infinite as float32 in row 1",
              TableDataset{Task{table.with("a", Column::of_numbers({1, 1e300, 3})), {.target = "y"}}});
}

TEST_CASE("samples collate by their type, or by a function") {
  struct Pair {
    at::Tensor left, right;
  };
  struct Mixed {
    static std::size_t size() { return 3; }
    static auto get(std::size_t row) {
      return std::tuple{Pair{floats({1.0F * row}), counting({2})}, static_cast<int>(row), 0.5,
                        std::to_string(row)};
    }
  };
  DataLoader loader{Mixed{}, {.batch_size = 3}};
  const auto [pair, numbers, halves, names] = *loader.begin();
  CHECK(floats_of(pair.left) == Floats{0, 1, 2});
  CHECK(shape_of(pair.right) == Shape{3, 2});
  CHECK(numbers.equal(integers({0, 1, 2})));
  CHECK(halves.element_size() == 8);
  CHECK(names == Names{"0", "1", "2"});

  DataLoader sums{Positions{5}, {.batch_size = 3}, [](const Rows& rows) {
                    return std::reduce(rows.begin(), rows.end());
                  }};
  CHECK(*++sums.begin() == 7);
  DataLoader uneven{MapDataset{Positions{2}, [](std::int64_t row) { return counting({row}); }},
                    {.batch_size = 2}};
  CHECK_FAILS(SampleError, "samples 0, 1: the samples of a batch must be alike", uneven.begin());
}

TEST_CASE("subsets, splits, concatenations and maps nest") {
  const auto [first, second] = split(Positions{6}, Rows{5, 0}, Rows{2, 3});
  const MapDataset tens{first, [](std::size_t row) { return 10 * row; }};
  DataLoader loader{concat(tens, second, Subset{second, {1}}), {.batch_size = 9}};
  CHECK(epoch_of(loader) == Batches{{50, 0, 2, 3, 3}});
  CHECK(!loader.info().random);
  CHECK(
      info_of(MapDataset{first, [](std::size_t row, Random random) { return row + random.bits(); }}).random);
  CHECK_FAILS(DataError, "sample 2 is in two parts", split(Positions{6}, Rows{1, 2}, Rows{2}));
  CHECK_FAILS(DataError, "no sample 6", Subset{Positions{6}, {6}});
}

TEST_CASE("inverse-frequency weights give PyTorch's draws on the service table") {
  const Task train = Task{read_csv(source_path("datasets/service.csv")), {.target = "incidencia"}}.take(
      expected_rows("/service/train"));
  const Rows draws =
      joined(sampled(900, WeightedRandomSampler{inverse_class_frequency(train.target())}, 64, 11));
  CHECK(draws == expected_rows("/service/weighted_sampler/draws"));
  CHECK(std::ranges::count(train.labels().codes, 1) == 368);
  CHECK(std::ranges::count(train.take(draws).labels().codes, 1) == 459);
  CHECK(std::set(draws.begin(), draws.end()).size() == 565);
}

TEST_CASE("a sample of weight 0 is never drawn, and bad weights are refused") {
  const std::vector<double> weights{0, 2, 0, 1};
  const Rows draws = joined(sampled(4, WeightedRandomSampler{weights, 500}));
  CHECK(std::set(draws.begin(), draws.end()) == std::set<std::size_t>{1, 3});
  CHECK(sorted(joined(sampled(4, WeightedRandomSampler{weights, 2, false}))) == Rows{1, 3});
  CHECK_FAILS(DataError, "only 2 have a weight above 0",
              sampled(4, WeightedRandomSampler{weights, 3, false}));
  CHECK_FAILS(DataError, "sample 1 is -1", sampled(2, WeightedRandomSampler{{1, -1}}));
  CHECK_FAILS(DataError, "sample 0 is nan", sampled(2, WeightedRandomSampler{{missing_number, 1}}));
  CHECK_FAILS(DataError, "all 0", sampled(2, WeightedRandomSampler{{0, 0}}));
  CHECK_FAILS(DataError, "one for each of the 5 samples", sampled(5, WeightedRandomSampler{weights}));
}

TEST_CASE("there may be more than 2^24 weights") {
  constexpr std::size_t last = 1 << 24;
  std::vector<double> weights(last + 1);
  weights.back() = 1;
  CHECK(sampled(last + 1, WeightedRandomSampler{std::move(weights), 5}) == Batches{Rows(5, last)});
}

TEST_CASE("length buckets give each sample once, with little padding") {
  const Rows lengths = varied_lengths();
  const auto padded_total = [&](const Batches& batches) {
    CHECK(sorted(joined(batches)) == rows_of(counting({500})));
    std::size_t total = 0;
    for (const Rows& batch : batches) total += padded_size(batch, lengths);
    return 1.0 * total / std::reduce(lengths.begin(), lengths.end());
  };
  CHECK(padded_total(sampled(500, LengthBucketSampler{lengths}, 16)) < 1.1);
  CHECK(padded_total(sampled(500, RandomSampler{}, 16)) > 1.7);
}

TEST_CASE("a token budget bounds each padded batch") {
  const Rows lengths = varied_lengths();
  const Batches batches = sampled(500, TokenBudgetSampler{lengths, 400});
  CHECK(sorted(joined(batches)) == rows_of(counting({500})));
  for (const Rows& batch : batches) CHECK(padded_size(batch, lengths) <= 400);
  CHECK(batches.size() < 1.25 * std::reduce(lengths.begin(), lengths.end()) / 400);
  CHECK_FAILS(DataError, "more than max_tokens", sampled(500, TokenBudgetSampler{lengths, 99}));
}

TEST_CASE("a file in chunks streams the samples of the whole table") {
  const auto path = source_path("datasets/iris.csv");
  const Task task{read_csv(path), {.target = "target"}};
  const Model scaler = StandardScaler{}.fit(task);
  const Example<> all = TableDataset{scaler.transform(task)}.all();
  const TableStream stream{TableChunks{path, {}, 300}, task, scaler};
  DataLoader loader{stream, {.batch_size = 150}};
  const Example<> batch = *loader.begin();
  CHECK(batch.x.equal(all.x));
  CHECK(batch.y.equal(all.y));
  for (const std::int64_t start : {1, 16, 77, 149}) CHECK(stream.open(start)()->x.equal(all.x[start]));
  CHECK(!stream.open(150)());
}

TEST_CASE("10 rows on 4 ranks make shards of 3, 3, 2 and 2") {
  Batches shards;
  Batches bucketed;
  for (std::size_t rank = 0; rank < 4; ++rank) {
    shards.push_back(joined(sampled(10, DistributedSampler{4, rank})));
    CHECK(shards.back().size() == (rank < 2 ? 3 : 2));
    CHECK(joined(sampled(10, DistributedSampler{4, rank, true, Uneven::pad})).size() == 3);
    CHECK(joined(sampled(10, DistributedSampler{4, rank, true, Uneven::drop})).size() == 2);
    const DistributedSampler of_buckets{
        .num_replicas = 4, .rank = rank, .sampler = LengthBucketSampler{Rows(10, 1)}};
    bucketed.push_back(joined(sampled(10, of_buckets, 3)));
  }
  CHECK(sorted(joined(shards)) == rows_of(counting({10})));
  CHECK(sorted(joined(bucketed)) == rows_of(counting({10})));
  CHECK(sampled(2, DistributedSampler{4, 3}).empty());
  CHECK_FAILS(OptionError, "rank must be below", sampled(10, DistributedSampler{4, 4}));
}

}  // namespace
}  // namespace cauce::testing
