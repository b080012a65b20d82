#include <cauce/nn/network_file.hpp>

#include "training/trainee.hpp"

namespace cauce {
namespace {

constexpr std::string_view contents = "network";

void put_architecture(ArchiveWriter archive, const Architecture& architecture) {
  Names names;
  for (const Setting& option : architecture.options) {
    names.push_back(option.name);
    archive.child("options").put(option.name, option.value);
  }
  archive.put("name", architecture.name);
  archive.put("order", names);
}

Architecture architecture_in(const ArchiveReader& archive) {
  Architecture architecture{archive.get<std::string>("name")};
  for (const std::string& name : archive.get<Names>("order"))
    architecture.options.push_back({name, archive.child("options").get<Value>(name)});
  return architecture;
}

}  // namespace

void save_network(const std::filesystem::path& path, const torch::nn::Module& module,
                  const NetworkContext& context, const Architecture& architecture) {
  ArchiveWriter archive;
  put_architecture(archive.child("architecture"), architecture);
  put_state(archive.child("module"), state_dict(module));
  if (context.preparation) archive.child("preparation").put_model(*context.preparation);
  if (context.transform) context.transform->save(archive.child("transform"));
  if (context.labels.size() > 0) archive.put_column("labels", context.labels.values());
  archive.save(path, contents);
}

NetworkContext load_network(const std::filesystem::path& path, torch::nn::Module& module,
                            const Registry& registry) {
  return load_network(path, registry, [&](const Architecture&) -> torch::nn::Module& { return module; });
}

NetworkContext load_network(const std::filesystem::path& path, const Registry& registry,
                            const std::function<torch::nn::Module&(const Architecture&)>& module_for) try {
  const ArchiveReader archive = ArchiveReader::open(path, contents, registry);
  NetworkContext context;
  if (archive.has("preparation")) context.preparation = archive.child("preparation").model();
  if (archive.has("transform")) context.transform = InferenceTransform::load(archive.child("transform"));
  if (archive.has("labels")) context.labels = Classes{archive.column("labels")};
  torch::nn::Module& module = module_for(architecture_in(archive.child("architecture")));
  load_state_dict(module, state_in(archive.child("module")));
  set_training(module, false);
  return context;
} catch (const FileError&) {
  throw;
} catch (const Error& error) {
  throw FileError{"cannot load '{}': {}", path.string(), error.what()};
}

}  // namespace cauce
