#include "support.hpp"

#include <png.h>

#include <set>

namespace cauce::testing {
namespace {

using Labels32 = std::vector<std::int32_t>;

const LabelRules any_change = LabelRules{}.keeps_all();
const Dictionary directions{{"horizontal", "vertical"}};

AnnotatedSample blank(int height, int width) {
  return {image_of(floats(Floats(height * width), {height, width}))};
}

// A 24 x 24 image of a vertical bar, whose box and masks cover just the bar.
AnnotatedSample vertical_bar() {
  at::Tensor pixels = floats(Floats(24 * 24), {1, 24, 24});
  pixels.slice(1, 3, 19).slice(2, 5, 9).fill_(1);
  const PixelMask mask = to_array<std::int32_t>(pixels);
  return {.raster = image_of(pixels), .label = 1, .objects = {{{5, 3, 9, 19}, 1, mask}}, .mask = mask};
}

LabelRules bar_rules() {
  return LabelRules{directions}
      .maps(Change::quarter_turn, {{"vertical", "horizontal"}, {"horizontal", "vertical"}})
      .forbids({Change::affine})
      .keeps_all();
}

AnnotatedSample after(AnnotatedSample sample, const Transform& step, const LabelRules& rules = any_change,
                      Seed seed = 0) {
  Augmentation{rules, {step}}.apply(sample, Random{seed});
  return sample;
}

// The box around the pixels that are above one half.
Box bright_box(const Raster& raster) {
  const at::Tensor places = to_tensor(raster)[0].gt(0.5).nonzero();
  const Integers low = integers_of(places.amin(0));
  const Integers high = integers_of(places.amax(0));
  return {1.0 * low[1], 1.0 * low[0], high[1] + 1.0, high[0] + 1.0};
}

void write_png(const std::filesystem::path& path, int side, std::uint8_t grey) {
  std::filesystem::create_directories(path.parent_path());
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = side;
  REQUIRE(png_image_write_to_file(&image, path.c_str(), 0, std::vector(side * side, grey).data(), 0,
                                  nullptr) != 0);
}

TEST_CASE("a flip and noise keep a bar's label, and a quarter turn changes it") {
  const AnnotatedSample flipped =
      after(vertical_bar(), Compose{RandomHorizontalFlip{1}, GaussianNoise{0.05}}, bar_rules());
  CHECK(flipped.label == 1);
  CHECK(flipped.objects[0].box == Box{15, 3, 19, 19});
  const AnnotatedSample turned = after(vertical_bar(), RandomQuarterTurn{{1}}, bar_rules());
  CHECK(turned.label == 0);
  CHECK(turned.objects[0].label == 0);
  CHECK(turned.objects[0].box == Box{3, 15, 19, 19});
  CHECK(after(vertical_bar(), RandomQuarterTurn{{2}}, bar_rules()).label == 1);
}

TEST_CASE("whatever is drawn, the box, masks and label still describe the pixels") {
  const Compose steps{RandomQuarterTurn{}, RandomHorizontalFlip{}, WithProbability{0.5, Resize{48, 72}},
                      OneOf{RandomVerticalFlip{}, Pad{3, 1}},
                      RandomCrop{.height = 26, .width = 28, .padding = 2}};
  int with_bar = 0;
  for (Seed seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const AnnotatedSample sample = after(vertical_bar(), steps, bar_rules(), seed);
    const Floats mask(sample.mask.begin(), sample.mask.end());
    CHECK(sample.objects.empty() == (std::ranges::max(mask) == 0));
    if (sample.objects.empty()) continue;
    ++with_bar;
    CHECK(sample.objects[0].box == bright_box(sample.raster));
    CHECK(sample.objects[0].box == bright_box(image_of(floats(mask, {26, 28}))));
    CHECK(to_vector(sample.objects[0].mask) == to_vector(sample.mask));
    CHECK(sample.objects[0].label == sample.label);
  }
  CHECK(with_bar > 50);
}

TEST_CASE("an undeclared or forbidden change is an error when the pipeline is built") {
  const LabelRules flips = LabelRules{}.keeps({Change::horizontal_flip});
  CHECK_FAILS(
      OptionError, "change quarter_turn, whose effect on the labels is not declared",
      Augmentation{flips, {RandomHorizontalFlip{}, WithProbability{0.1, OneOf{RandomQuarterTurn{}}}}});
  CHECK_FAILS(OptionError, "affine, which the label rules forbid",
              Augmentation{bar_rules(), {RandomAffine{10}}});
  CHECK_NOTHROW(Augmentation{LabelRules{}, {GaussianNoise{}, ColorJitter{0.1}}});
  CHECK_FAILS(OptionError, "did you mean 'vertical'",
              LabelRules{directions}.maps(Change::crop, {{"vertcal", 0}}));

  const Transform own = [](AnnotatedSample& sample, Draw& draw) { flip_vertically(sample, draw.rules); };
  CHECK_FAILS(OptionError, "vertical_flip", after(vertical_bar(), own, flips));
  CHECK(after(vertical_bar(), own).objects[0].box == Box{5, 5, 9, 21});
}

TEST_CASE("bad options are refused when a transform is built") {
  CHECK_FAILS(OptionError, "p must be", Transform(RandomHorizontalFlip{1.5}));
  CHECK_FAILS(OptionError, "height must be", Transform(RandomCrop{}));
  CHECK_FAILS(OptionError, "scale must be", Transform(RandomResizedCrop{.height = 4, .scale = {0.5, 0.2}}));
  CHECK_FAILS(OptionError, "sigma must be", Transform(GaussianNoise{missing_number}));
  CHECK_FAILS(OptionError, "std must be", InferenceTransform{Normalize{{0}, {0}}});
  CHECK_FAILS(DataError, "pad or resize first", after(blank(4, 4), RandomCrop{5}));
  CHECK_FAILS(DataError, "before noise and Normalize",
              after(blank(4, 4), Compose{Normalize{{0.5}, {0.1}}, ColorJitter{0.1}}));
}

TEST_CASE("a crop drops an object whole, and keeps another's label, mask and keypoints") {
  AnnotatedSample sample = blank(100, 100);
  sample.objects = {{{0, 0, 20, 20}, 3, Labels32(10'000, 0), {{5, 5}}},
                    {{40, 60, 80, 90}, 5, Labels32(10'000, 1), {{60, 70}, {45, 70}}}};
  crop(sample, {50, 50, 50, 50}, any_change);
  REQUIRE(sample.objects.size() == 1);
  const Object& dog = sample.objects[0];
  CHECK(dog.box == Box{0, 10, 30, 40});
  CHECK(dog.label == 5);
  CHECK(to_vector(dog.mask) == Labels32(2'500, 1));
  CHECK(dog.keypoints == std::vector<Keypoint>{{10, 20}, {-5, 20, false}});
}

TEST_CASE("a flip swaps paired keypoints with their visibility, and loses none at the edge") {
  AnnotatedSample sample = blank(10, 10);
  sample.keypoints = {{2, 3, true}, {7, 4, false}, {9.75, 1}};
  flip_horizontally(sample, any_change.pairs_keypoints({{0, 1}}));
  CHECK(sample.keypoints == std::vector<Keypoint>{{3, 4, false}, {8, 3, true}, {0.25, 1, true}});
}

TEST_CASE("a mask takes the nearest pixel centre, its own fill and its own mapping") {
  AnnotatedSample sample = blank(1, 6);
  sample.mask = Labels32{0, 9, 0, 0, 4, 0};
  const LabelRules rules = any_change.fills_mask_with(255).maps(Change::horizontal_flip, {}, {{9, 1}});
  resize(sample, 1, 2, rules);
  CHECK(to_vector(sample.mask) == Labels32{9, 4});
  pad(sample, 1, 0, rules);
  flip_horizontally(sample, rules);
  CHECK(to_vector(sample.mask) == Labels32{255, 4, 1, 255});
}

TEST_CASE("an affine turn of 90 degrees is a quarter turn") {
  AnnotatedSample warped = vertical_bar();
  affine(warped, {.degrees = -90}, any_change);
  const AnnotatedSample turned = after(vertical_bar(), RandomQuarterTurn{{1}});
  CHECK(to_tensor(warped.raster).allclose(to_tensor(turned.raster), 0, 1e-5));
  CHECK(to_vector(warped.mask) == to_vector(turned.mask));
  CHECK(warped.objects[0].box.y1 == doctest::Approx(15));
}

TEST_CASE("a box or keypoint outside its image, or a mask of another size, is refused") {
  const auto apply = [](AnnotatedSample sample) { return after(std::move(sample), GaussianNoise{}); };
  const Raster image = blank(10, 10).raster;
  CHECK_FAILS(DataError, "box (5, 5, 11, 9) is empty or outside",
              apply({.raster = image, .objects = {{{5, 5, 11, 9}}}}));
  CHECK_FAILS(DataError, "keypoint (-1, 2)", apply({.raster = image, .keypoints = {{-1, 2}}}));
  CHECK_FAILS(DataError, "mask has 3 labels", apply({.raster = image, .mask = Labels32(3)}));
}

TEST_CASE("erasing and resized crops take a rectangle of the stated share") {
  for (Seed seed = 0; seed < 20; ++seed) {
    const Raster erased =
        after(blank(40, 60), RandomErasing{.p = 1, .scale = {0.1, 0.1}, .value = 1}, {}, seed).raster;
    const Box box = bright_box(erased);
    CHECK((box.x2 - box.x1) * (box.y2 - box.y1) == to_tensor(erased).sum().item<double>());
    CHECK(to_tensor(erased).mean().item<double>() == doctest::Approx(0.1).epsilon(0.01));

    AnnotatedSample sample = blank(40, 60);
    sample.keypoints = {{0, 0}, {60, 40}};
    const auto corners =
        after(sample, RandomResizedCrop{.height = 10, .scale = {0.25, 0.25}}, any_change, seed).keypoints;
    CHECK(100 / (corners[1].x - corners[0].x) / (corners[1].y - corners[0].y) ==
          doctest::Approx(0.25).epsilon(0.02));
  }
}

TEST_CASE("colour jitter treats BGR as it treats the same image in RGB") {
  const at::Tensor rgb = counting({3, 4, 5}).mul(7).remainder(13).div(13);
  const ColorJitter jitter{0.3, 0.3, 0.3, 0.2};
  const at::Tensor from_rgb = to_tensor(after({image_of(rgb)}, jitter).raster);
  const at::Tensor from_bgr =
      to_tensor(after({image_of(rgb.flip(0), Layout::channels_first, ChannelOrder::bgr)}, jitter).raster);
  CHECK(!from_rgb.allclose(rgb, 0, 0.01));
  CHECK(from_bgr.flip(0).allclose(from_rgb, 0, 1e-5));
}

TEST_CASE("augmented batches equal their samples, at any worker count, and leave the data unchanged") {
  const at::Tensor pixels = counting({12, 3, 20, 20}).remainder(251).to(at::kByte);
  const at::Tensor before = pixels.clone();
  const auto data = augment(
      Subset{ImageDataset{pixels, counting({12}).to(at::kLong)}, {1, 3, 5, 7, 9, 11}},
      {any_change, {RandomCrop{.height = 20, .padding = 4}, RandomErasing{}, Normalize{{0.5}, {0.2}}}});
  const Example<> batch = whole_batch(data);
  CHECK(integers_of(batch.y) == Integers{1, 3, 5, 7, 9, 11});
  CHECK(!whole_batch(data, 1).x.equal(batch.x));
  CHECK(whole_batch(concat(data, data)).x.slice(0, 0, 6).equal(batch.x));

  DataLoader loader{data, {.batch_size = 1, .workers = 4}};
  std::int64_t row = 0;
  for (const auto& [x, y] : loader) CHECK(x[0].equal(batch.x[row++]));
  CHECK(pixels.equal(before));
  CHECK(loader.info().random);
  DataLoader other{augment(ImageDataset{pixels}, {any_change, {RandomHorizontalFlip{0.5}}})};
  DataLoader changed{augment(ImageDataset{pixels}, {any_change, {RandomHorizontalFlip{0.4}}})};
  CHECK(other.fingerprint() != changed.fingerprint());
}

TEST_CASE("a batch can keep all its annotations") {
  const MapDataset bars{Positions{2}, [](std::size_t) { return vertical_bar(); }};
  const AnnotatedBatch batch =
      whole_batch(augment<AnnotatedBatch>(bars, {bar_rules(), {RandomQuarterTurn{{1}}}}));
  CHECK(batch.masks.equal(batch.x.squeeze(1).to(at::kLong)));
  CHECK(integers_of(batch.y) == Integers{0, 0});
  CHECK(batch.objects[1][0].box == Box{3, 15, 19, 19});
}

TEST_CASE("inference applies nothing random") {
  static_assert(!std::constructible_from<InferenceTransform::Step, RandomHorizontalFlip>);
  static_assert(!std::constructible_from<InferenceTransform::Step, Transform>);
  static_assert(!std::constructible_from<InferenceTransform, Augmentation>);
  const ImageDataset images{counting({2, 1, 2, 4})};
  const auto data = transform(images, {CenterCrop{2}, Normalize{{1}, {2}}});
  CHECK(floats_of(whole_batch(data, 1).x[0]) == Floats{0, 0.5, 2, 2.5});
  CHECK(whole_batch(data, 2).x.equal(whole_batch(data, 1).x));
  CHECK(!data.info().random);
  CHECK_FAILS(OptionError, "are random", transform(augment(images, {LabelRules{}, {GaussianNoise{}}}), {}));
}

TEST_CASE("a contract refuses bad input, and is saved with its transform") {
  const ScratchFolder folder;
  const ImageContract contract{3, 4, 6, DType::u8, 0, 200, ChannelOrder::bgr, Layout::channels_last};
  const InferenceTransform made{contract,
                                {ResizeShorter{8}, Pad{1, 2, 0.5}, CenterCrop{11, 13}, Resize{5, 7},
                                 Normalize{{0.1, 0.2, 0.3}, {1, 2, 3}}}};
  made.save(folder / "transform");
  const InferenceTransform loaded = InferenceTransform::load(folder / "transform");
  const at::Tensor good = counting({4, 6, 3}).to(at::kByte);
  CHECK(loaded.contract() == made.contract());
  CHECK(loaded(good).equal(made(good)));
  CHECK(shape_of(loaded(good)) == Shape{3, 5, 7});

  CHECK_FAILS(DataError, "number of channels is 6; the contract expects 3", loaded(good.permute({2, 0, 1})));
  CHECK_FAILS(DataError, "height is 3", loaded(good.slice(0, 1)));
  CHECK_FAILS(DataError, "type is F32; the contract expects U8", loaded(good.to(at::kFloat)));
  CHECK_FAILS(DataError, "highest value is 201; the contract expects at most 200", loaded(good.add(130)));
  CHECK_FAILS(DataError, "channels are RGB", loaded(image_of(good, Layout::channels_last)));

  InferenceTransform{SeriesContract{.features = 2, .min_length = 3, .lowest = 0}, {}}.save(folder / "series");
  const InferenceTransform series = InferenceTransform::load(folder / "series");
  CHECK(series(counting({3, 2})).equal(counting({3, 2})));
  CHECK_FAILS(DataError, "length is 2; the contract expects at least 3", series(counting({2, 2})));
  CHECK_FAILS(DataError, "lowest value is -5", series(counting({3, 2}).neg()));
  CHECK_FAILS(DataError, "NaN", series(counting({3, 2}).div(0)));
}

TEST_CASE("series are augmented before padding, and their step targets follow") {
  const Ragged series{counting({5, 2}), Rows{2, 3}};
  const Augmentation reversed{LabelRules{}.maps(Change::reversal, {{0, 1}}), {RandomReversal{1}}};
  const auto [x, y] = whole_batch(augment(SequenceDataset{series, integers({0, 2})}, reversed));
  CHECK(floats_of(x.values) == Floats{2, 3, 0, 1, 0, 0, 8, 9, 6, 7, 4, 5});
  CHECK(integers_of(y) == Integers{1, 2});
  for (const at::ScalarType type : {at::kLong, at::kFloat}) {
    const SequenceDataset tagged{series, Ragged{counting({5}).add(1).to(type), Rows{2, 3}}};
    CHECK(floats_of(whole_batch(augment(tagged, reversed)).y) == Floats{2, 1, 0, 5, 4, 3});
  }
  const Padded noisy = whole_batch(augment(SequenceDataset{series}, {LabelRules{}, {Jitter{}}})).x;
  CHECK(noisy.values.ne(0).all(2).equal(noisy.mask));
  CHECK_FAILS(SampleError, "needs an image",
              whole_batch(augment(SequenceDataset{series}, {any_change, {RandomVerticalFlip{1}}})));
}

TEST_CASE("scaling draws one factor for each feature, and masking one run of steps") {
  const AnnotatedSample ones{series_of(floats(Floats(100, 1), {50, 2}))};
  const Floats scaled = floats_of(to_tensor(after(ones, RandomScaling{}).raster));
  CHECK(std::set(scaled.begin(), scaled.end()) == std::set{scaled[0], scaled[1]});
  CHECK(scaled[0] != scaled[1]);
  std::set<std::size_t> lengths;
  for (Seed seed = 0; seed < 50; ++seed) {
    const Rows hidden =
        rows_of(to_tensor(after(ones, TimeMasking{0.06}, {}, seed).raster).eq(0).all(1).nonzero());
    if (!hidden.empty()) CHECK(hidden.back() - hidden.front() + 1 == hidden.size());
    lengths.insert(hidden.size());
  }
  CHECK(lengths == std::set<std::size_t>{0, 1, 2, 3});
}

TEST_CASE("MixUp and CutMix mix the labels exactly as they mix the pixels") {
  const at::Tensor labels = integers({0, 1, 2, 1});
  const ImageDataset flat{labels.to(at::kFloat).view({4, 1, 1, 1}).expand({4, 3, 9, 13}), labels};
  for (const Mixer::Method method : {Mixer::Method{MixUp{0.5}}, Mixer::Method{CutMix{}}}) {
    DataLoader loader{mix(flat, {method}, 3), {.batch_size = 4}};
    Floats shares;
    for (int epoch = 0; epoch < 300; ++epoch) {
      const auto [x, y] = *loader.begin();
      REQUIRE(x.mean({1, 2, 3}).allclose(y.mv(counting({3})), 0, 1e-5));
      REQUIRE(y.sum(1).sub(1).abs().max().item<double>() < 1e-6);
      shares.push_back(y[0][0].item<float>());
    }
    // Beta(a, a) has the variance 1 / (8a + 4).
    const auto variance = floats(shares).var().item<double>();
    CHECK((method.index() == 0 ? std::abs(variance - 0.125) < 0.015 : variance > 0.01));
  }
  CHECK_FAILS(OptionError, "give mix their number", mix(flat, {MixUp{}}));
  CHECK_FAILS(SampleError, "label 2 is none of the 2 classes", whole_batch(mix(flat, {MixUp{}}, 2)));
}

TEST_CASE("an image folder has a class for each folder, and names a file that it cannot use") {
  const ScratchFolder folder;
  write_png(folder / "train/dog/b.PNG", 4, 255);
  write_png(folder / "train/cat/deep/a.png", 8, 51);
  write_png(folder / "train/.cache/c.png", 4, 0);
  folder.write("train/cat/notes.txt", "no image");
  const ImageFolder train{folder / "train"};
  CHECK(train.classes() == Dictionary{{"cat", "dog"}});
  const auto [x, y] = whole_batch(transform(train, {Resize{2}}));
  CHECK(shape_of(x) == Shape{2, 3, 2, 2});
  CHECK(x.mean({1, 2, 3}).allclose(floats({0.2F, 1})));
  CHECK(integers_of(y) == Integers{0, 1});
  CHECK_FAILS(SampleError, "sample 1: it is [3, 4, 4], but the first of its batch is [3, 8, 8]",
              whole_batch(transform(train, {})));

  write_png(folder / "test/dog/d.png", 4, 0);
  CHECK(ImageFolder{folder / "test", {}, train.classes()}.get(0).label == 1);
  folder.write("test/dog/e.jpg", "\xff\xd8 not really");
  CHECK_FAILS(SampleError, "e.jpg", whole_batch(ImageFolder{folder / "test"}));
  CHECK_FAILS(FileError, "cannot list", ImageFolder{folder / "absent"});
  CHECK_FAILS(FileError, "has no JPEG or PNG", ImageFolder{folder / "train/dog"});
}

}  // namespace
}  // namespace cauce::testing
