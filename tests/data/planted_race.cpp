// A dataset that races on purpose. Under ThreadSanitizer the report proves that it sees the loader's workers.
#include <cauce/data/batch_request.hpp>
#include <cauce/data/loader.hpp>

#include <thread>

namespace {

// Built on the loader's base class, which compiles without LibTorch's tensors.
struct RacingLoader : cauce::Loader {
  explicit RacingLoader(int& unguarded)
      : Loader{{.info = {},
                .identify = {},
                .make =
                    [&unguarded](const cauce::BatchRequest&, auto) {
                      std::this_thread::sleep_for(std::chrono::milliseconds{5});
                      return std::make_shared<int>(++unguarded);
                    },
                .size = 32},
               {.workers = 4}} {}

  void run() {
    for (const std::size_t loop = start_loop(); next_batch(loop);) continue;
  }
};

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  int unguarded = 0;
  RacingLoader{unguarded}.run();
}
