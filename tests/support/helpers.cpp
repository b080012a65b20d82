#include "helpers.hpp"

#include <cauce/core/files.hpp>

#include <hwy/targets.h>

#include <cmath>
#include <cstdlib>
#include <fstream>

namespace cauce::testing {

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return CAUCE_SOURCE_DIR / relative;
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "cauce-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name,
                                           std::string_view contents) const {
  std::ofstream{path_ / name, std::ios::binary} << contents;
  return path_ / name;
}

std::string read_text(const std::filesystem::path& path) {
  const Array<std::byte> bytes = read_file(path);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

double largest_gap(std::span<const double> found, const std::vector<double>& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (found.size() != expected.size()) return infinity;
  double largest = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::isnan(found[i]) != std::isnan(expected[i])) return infinity;
    largest = std::fmax(largest, std::abs(found[i] - expected[i]));
  }
  return largest;
}

void on_each_simd_target(const std::function<void()>& check) {
  const auto choose = [](std::int64_t targets) {
    hwy::SetSupportedTargetsForTest(targets);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  };
  const std::shared_ptr<void> restore{nullptr, [&](void*) { choose(0); }};
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO("on ", doctest::String{hwy::TargetName(target)});
    choose(target);
    check();
  }
}

}  // namespace cauce::testing
