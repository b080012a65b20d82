#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/core/sha256.hpp>
#include <cauce/core/version.hpp>
#include <cauce/nn/manifest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <torch/version.h>

#include <nlohmann/json.hpp>

namespace cauce {
namespace {

namespace fs = std::filesystem;
using Digests = std::map<std::string, std::string>;

constexpr int manifest_version = 1;

std::string digest_of(const fs::path& path) { return Sha256{}.add(map_file(path)).hex(); }

fs::path folder_of(const fs::path& path) { return fs::absolute(path).parent_path(); }

Digests digests_of(std::span<const fs::path> paths, const fs::path& manifest) try {
  Digests digests;
  const auto add = [&](const fs::path& file) {
    if (fs::exists(manifest) && fs::exists(file) && fs::equivalent(file, manifest)) return;
    const fs::path name = fs::relative(folder_of(file), folder_of(manifest)) / file.filename();
    digests[name.lexically_normal().generic_string()] = digest_of(file);
  };
  for (const fs::path& path : paths) {
    if (!fs::is_directory(path)) {
      add(path);
      continue;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{path}) {
      if (entry.is_regular_file()) add(entry.path());
    }
  }
  return digests;
} catch (const fs::filesystem_error& error) {
  throw FileError{"cannot read '{}': {}", error.path1().string(), error.code().message()};
}

Digests recorded_in(const fs::path& path) try {
  const Array<std::byte> bytes = read_file(path);
  const auto json =
      nlohmann::json::parse(std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  if (const int found = json.at("manifest_version"); found > manifest_version) {
    throw FileError{"'{}' has manifest version {}, and this cauce reads up to version {}", path.string(),
                    found, manifest_version};
  }
  return json.at("sha256");
} catch (const nlohmann::json::exception& error) {
  throw FileError{"'{}' is damaged, or is not a manifest: {}", path.string(), error.what()};
}

}  // namespace

void Manifest::save(const fs::path& path) const {
  std::map<std::string, std::string> spelled;
  for (const Setting& setting : options) spelled[setting.name] = to_string(setting.value);
  const nlohmann::json json{
      {"manifest_version", manifest_version},
      {"versions", {{"cauce", version()}, {"libtorch", TORCH_VERSION}, {"compiler", __VERSION__}}},
      {"seeds", seeds},
      {"options", spelled},
      {"sha256", digests_of(files, path)}};
  std::string text;
  try {
    text = json.dump(2);
  } catch (const nlohmann::json::exception& error) {
    throw FileError{"cannot write '{}': a name in it is not UTF-8: {}", path.string(), error.what()};
  }
  AtomicFile file{path};
  file.write(text + '\n');
  file.commit();
}

void verify_manifest(const fs::path& path) {
  std::vector<std::string> faults;
  for (const auto& [name, digest] : recorded_in(path)) {
    const fs::path file = folder_of(path) / name;
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
      faults.push_back(fmt::format("'{}' is absent", name));
    } else if (digest_of(file) != digest) {
      faults.push_back(fmt::format("'{}' has changed", name));
    }
  }
  if (faults.empty()) return;
  throw FileError{"the files do not match '{}': {}", path.string(), fmt::join(faults, "; ")};
}

}  // namespace cauce
