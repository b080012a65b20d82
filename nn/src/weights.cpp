#include <cauce/core/archive.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/data/tensors.hpp>
#include <cauce/nn/weights.hpp>

#include <torch/csrc/jit/serialization/pickle.h>
#include <torch/nn/module.h>

#include "shapes.hpp"

namespace cauce {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view python_line = "torch.save(dict(model.state_dict()), path)";

std::string misfits(const StateDict& source, const StateDict& destination) {
  Names missing;
  Names extra;
  Names misshapen;
  for (const auto& [name, wanted] : destination) {
    const auto found = source.find(name);
    if (found == source.end()) {
      missing.push_back(fmt::format("'{}'", name));
    } else if (const at::Tensor& given = found->second; given.sizes() != wanted.sizes()) {
      misshapen.push_back(fmt::format("'{}' is {}, not {}", name, shape_of(given), shape_of(wanted)));
    } else if (given.is_floating_point() != wanted.is_floating_point()) {
      misshapen.push_back(fmt::format("'{}' holds {}, not {}", name, c10::toString(given.scalar_type()),
                                      c10::toString(wanted.scalar_type())));
    }
  }
  for (const auto& [name, given] : source) {
    if (!destination.contains(name)) extra.push_back(fmt::format("'{}'", name));
  }
  Names lists;
  if (!missing.empty()) lists.push_back(fmt::format("missing: {}", fmt::join(missing, ", ")));
  if (!extra.empty()) lists.push_back(fmt::format("extra: {}", fmt::join(extra, ", ")));
  if (!misshapen.empty()) lists.push_back(fmt::format("misshapen: {}", fmt::join(misshapen, ", ")));
  return fmt::to_string(fmt::join(lists, "; "));
}

/// Whether every element lies inside the tensor's storage, which a damaged pickle does not ensure.
bool is_within_storage(const at::Tensor& tensor) {
  if (tensor.layout() != at::kStrided || !tensor.is_cpu() || tensor.is_quantized()) return false;
  if (tensor.numel() == 0) return true;
  double last = tensor.storage_offset();
  for (std::int64_t i = 0; i < tensor.dim(); ++i) {
    if (tensor.stride(i) < 0 || tensor.size(i) < 0) return false;
    last += static_cast<double>(tensor.size(i) - 1) * tensor.stride(i);
  }
  return tensor.storage_offset() >= 0 && (last + 1) * tensor.element_size() <= tensor.storage().nbytes();
}

StateDict unpickled(const fs::path& path, std::string_view bytes) {
  const auto unreadable = [&](std::string_view cause) {
    return FileError{"cannot load '{}': {}. In Python, write it with {}", path.string(), cause, python_line};
  };
  c10::IValue value;
  try {
    value = torch::jit::pickle_load({bytes.begin(), bytes.end()});
  } catch (const std::exception&) {
    throw unreadable("it is damaged, or holds what LibTorch cannot unpickle, such as the usual OrderedDict");
  }
  if (!value.isGenericDict())
    throw unreadable("it holds no plain dict; LibTorch cannot unpickle an OrderedDict");
  StateDict tensors;
  for (const auto& entry : value.toGenericDict()) {
    if (!entry.key().isString() || !entry.value().isTensor() || !is_within_storage(entry.value().toTensor()))
      throw unreadable("its dict holds something other than dense CPU tensors by name");
    tensors[entry.key().toStringRef()] = entry.value().toTensor();
  }
  return tensors;
}

}  // namespace

StateDict state_dict(const torch::nn::Module& module) {
  StateDict tensors;
  for (const auto& named : {module.named_parameters(), module.named_buffers()}) {
    for (const auto& item : named) {
      if (item.value().defined()) tensors[item.key()] = item.value();
    }
  }
  return tensors;
}

void copy_state(const StateDict& source, const StateDict& destination) {
  if (const std::string list = misfits(source, destination); !list.empty())
    throw DataError{"the weights do not fit the module; {}", list};
  const at::NoGradGuard no_gradients;
  for (const auto& [name, tensor] : destination) tensor.copy_(source.at(name));
}

void load_state_dict(torch::nn::Module& module, const StateDict& source) {
  copy_state(source, state_dict(module));
}

void save_weights(const torch::nn::Module& module, const fs::path& path) {
  TensorFile file{.metadata = {{"format", "pt"}}};
  for (const auto& [name, tensor] : state_dict(module)) file.tensors[name] = view_stored(tensor.detach());
  file.write(path);
}

StateDict read_weights(const fs::path& path) {
  const Array<std::byte> mapped = map_file(path);
  const std::string_view bytes{reinterpret_cast<const char*>(mapped.data()), mapped.size()};
  // torch.save writes a zip archive, and wrote a bare pickle before that.
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\x80\x02\x8a\x0a")) return unpickled(path, bytes);
  StateDict tensors;
  for (const auto& [name, stored] : TensorFile::map(path).tensors) tensors[name] = to_tensor(stored);
  return tensors;
}

void load_weights(torch::nn::Module& module, const fs::path& path) try {
  load_state_dict(module, read_weights(path));
} catch (const DataError& error) {
  throw FileError{"cannot load '{}': {}", path.string(), error.what()};
}

void put_state(ArchiveWriter archive, const StateDict& tensors) {
  Names names;
  for (const auto& [name, tensor] : tensors) {
    names.push_back(name);
    archive.put_tensor(name, view_stored(tensor.detach()));
  }
  archive.put("names", names);
}

StateDict state_in(const ArchiveReader& archive) {
  StateDict tensors;
  for (const std::string& name : archive.get<Names>("names"))
    tensors[name] = view_tensor(archive.tensor(name));
  return tensors;
}

}  // namespace cauce
