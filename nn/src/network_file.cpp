#include <cauce/nn/network_file.hpp>

#include "training/trainee.hpp"

namespace cauce {
namespace {

constexpr std::string_view contents = "network";

}  // namespace

void save_network(const std::filesystem::path& path, const torch::nn::Module& module,
                  const NetworkContext& context) {
  ArchiveWriter archive;
  put_state(archive.child("module"), state_dict(module));
  if (context.preparation) archive.child("preparation").put_model(*context.preparation);
  if (context.transform) context.transform->save(archive.child("transform"));
  if (context.labels.size() > 0) archive.put_column("labels", context.labels.values());
  archive.save(path, contents);
}

NetworkContext load_network(const std::filesystem::path& path, torch::nn::Module& module,
                            const Registry& registry) try {
  const ArchiveReader archive = ArchiveReader::open(path, contents, registry);
  NetworkContext context;
  if (archive.has("preparation")) context.preparation = archive.child("preparation").model();
  if (archive.has("transform")) context.transform = InferenceTransform::load(archive.child("transform"));
  if (archive.has("labels")) context.labels = Classes{archive.column("labels")};
  load_state_dict(module, state_in(archive.child("module")));
  set_training(module, false);
  return context;
} catch (const DataError& error) {
  throw FileError{"cannot load '{}': {}", path.string(), error.what()};
}

}  // namespace cauce
