// How an inference transform is stored. docs/augmentation.md describes it; the names here must never change.
#include <cauce/core/archive.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/registry.hpp>
#include <cauce/data/augmentation.hpp>

#include <algorithm>

namespace cauce {
namespace {

constexpr std::string_view contents = "inference transform";

// The names of a variant's alternatives, and of an enumeration's values, in order.
const Names step_kinds{"Resize", "ResizeShorter", "CenterCrop", "Pad", "Normalize"};
const Names contract_kinds{"none", "image", "series"};
const Names channel_orders{"rgb", "bgr"};
const Names layouts{"channels_first", "channels_last"};
const Names dtypes{"any", "U8", "F32"};

// Each calls `field(key, member)` for each stored member, which writes or reads it.
void fields(std::monostate& /*none*/, auto& /*field*/) {}
void fields(ResizeShorter& step, auto& field) { field("size", step.size); }
void fields(Resize& step, auto& field) { field("height", step.height)("width", step.width); }
void fields(CenterCrop& step, auto& field) { field("height", step.height)("width", step.width); }
void fields(Pad& step, auto& field) { field("columns", step.columns)("rows", step.rows)("fill", step.fill); }
void fields(Normalize& step, auto& field) { field("mean", step.mean)("std", step.std); }

void fields(SeriesContract& contract, auto& field) {
  field("features", contract.features)("min_length", contract.min_length)("max_length", contract.max_length);
  field("lowest", contract.lowest)("highest", contract.highest);
}

void fields(ImageContract& contract, auto& field) {
  field("channels", contract.channels)("height", contract.height)("width", contract.width);
  field("lowest", contract.lowest)("highest", contract.highest);
  field.choice("channel_order", contract.channel_order, channel_orders);
  field.choice("layout", contract.layout, layouts);
  int dtype = !contract.dtype ? 0 : contract.dtype == DType::u8 ? 1 : 2;
  field.choice("dtype", dtype, dtypes);
  if (dtype != 0) contract.dtype = dtype == 1 ? DType::u8 : DType::f32;
}

struct FieldWriter {
  ArchiveWriter archive;

  FieldWriter& operator()(std::string_view key, const Value& value) {
    archive.put(key, value);
    return *this;
  }
  template <class T>
  void choice(std::string_view key, T value, const Names& names) {
    archive.put(key, names[static_cast<std::size_t>(value)]);
  }
};

struct FieldReader {
  ArchiveReader archive;

  template <class T>
  FieldReader& operator()(std::string_view key, T& value) {
    value = archive.get<T>(key);
    return *this;
  }
  template <class T>
  void choice(std::string_view key, T& value, const Names& names) {
    const auto found = std::ranges::find(names, archive.get<std::string>(key));
    archive.require(found != names.end(), std::string{key} + " to be one of " + quoted_list(names));
    value = static_cast<T>(found - names.begin());
  }
};

template <class Variant>
void write_variant(FieldWriter field, Variant variant, const Names& kinds) {
  field.choice("kind", variant.index(), kinds);
  std::visit([&](auto& each) { fields(each, field); }, variant);
}

template <class... Kinds>
void read_variant(FieldReader field, std::variant<Kinds...>& variant, const Names& kinds) {
  std::size_t kind = 0;
  field.choice("kind", kind, kinds);
  variant = std::array{std::variant<Kinds...>{Kinds{}}...}[kind];
  std::visit([&](auto& each) { fields(each, field); }, variant);
}

}  // namespace

void InferenceTransform::save(ArchiveWriter archive) const {
  write_variant({archive.child("contract")}, contract_, contract_kinds);
  archive.put("step_count", steps_.size());
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    write_variant({archive.child("step" + std::to_string(i))}, steps_[i], step_kinds);
  }
}

InferenceTransform InferenceTransform::load(const ArchiveReader& archive) {
  InputContract contract;
  read_variant({archive.child("contract")}, contract, contract_kinds);
  std::vector<Step> steps;
  for (const auto count = archive.get<std::size_t>("step_count"); steps.size() < count;) {
    const FieldReader field{archive.child("step" + std::to_string(steps.size()))};
    read_variant(field, steps.emplace_back(), step_kinds);
  }
  InferenceTransform loaded;
  try {
    loaded = InferenceTransform(contract, std::move(steps));
  } catch (const OptionError& error) {
    archive.require(false, std::string{"valid options, but "} + error.what());
  }
  return loaded;
}

void InferenceTransform::save(const std::filesystem::path& path) const {
  const ArchiveWriter archive;
  save(archive);
  archive.save(path, contents);
}

InferenceTransform InferenceTransform::load(const std::filesystem::path& path) {
  const Registry no_steps;
  return load(ArchiveReader::open(path, contents, no_steps));
}

}  // namespace cauce
