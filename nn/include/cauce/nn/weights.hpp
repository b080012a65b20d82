/// A module's parameters and buffers by name, to and from PyTorch.
///
///     load_weights(*net, "from_python.safetensors");  // or a file from torch.save(dict(model.state_dict()))
///     save_weights(*net, "to_python.safetensors");
#pragma once

#include <ATen/core/Tensor.h>

#include <filesystem>
#include <map>
#include <string>

namespace torch::nn {
class Module;
}

namespace cauce {

class ArchiveReader;
class ArchiveWriter;

/// Tensors by name.
using StateDict = std::map<std::string, at::Tensor>;

/// The module's parameters and buffers under PyTorch's names. They are its own tensors, not copies.
StateDict state_dict(const torch::nn::Module& module);

/// Copies each tensor of `source` into that of `destination`, converting between float types. Throws one
/// DataError that lists every missing, extra and misshapen name, and then changes nothing.
void copy_state(const StateDict& source, const StateDict& destination);

/// Copies the tensors into the module, as `copy_state` does.
void load_state_dict(torch::nn::Module& module, const StateDict& source);

/// Writes a safetensors file, for `model.load_state_dict(safetensors.torch.load_file(path))`.
void save_weights(const torch::nn::Module& module, const std::filesystem::path& path);

/// The tensors of a safetensors file, or of `torch.save(dict(model.state_dict()), path)`.
StateDict read_weights(const std::filesystem::path& path);

/// Reads such a file into the module. Throws FileError, with the list of `copy_state`, if it does not fit.
void load_weights(torch::nn::Module& module, const std::filesystem::path& path);

/// Stores the tensors in a node of an archive. They must not change before it is saved.
void put_state(ArchiveWriter archive, const StateDict& tensors);

/// The tensors that `put_state` stored. They share the archive's memory, so never write to them.
StateDict state_in(const ArchiveReader& archive);

}  // namespace cauce
