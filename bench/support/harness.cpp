#include "harness.hpp"

#include <cauce/core/parallel.hpp>

#include <fmt/base.h>

#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

namespace cauce::bench {
namespace {

auto& cases() {
  static std::map<std::string, std::function<Work(const Input&)>> all;
  return all;
}

std::size_t peak_bytes() {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::size_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes * 1024;
}

void run_case(const std::string& name, const std::filesystem::path& folder) {
  const auto plan = nlohmann::json::parse(std::ifstream{folder / "plan.json"});
  const Input input{TensorFile::read(folder / "data.safetensors"), plan.at("shape"), plan.at("threads"),
                    folder};
  const ThreadLimit limit{input.threads};
  const Work work = cases().at(name)(input);

  std::vector<double> seconds;
  while (seconds.size() < plan.at("fewest_runs") ||
         (seconds.size() < plan.at("most_runs") &&
          std::reduce(seconds.begin(), seconds.end()) < plan.at("seconds"))) {
    const auto start = std::chrono::steady_clock::now();
    work.run();
    seconds.push_back(std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
  }
  const nlohmann::json figures{
      {"seconds", seconds}, {"peak_bytes", peak_bytes()}, {"quality", work.quality()}};
  fmt::print("{}\n", figures.dump());
}

}  // namespace

Case::Case(std::string name, std::function<Work(const Input&)> set_up) {
  cases().emplace(std::move(name), std::move(set_up));
}

}  // namespace cauce::bench

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument{"usage: PROGRAM CASE FOLDER; ./dev bench runs this for you"};
  cauce::bench::run_case(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
