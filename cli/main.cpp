#include <cauce/cli/command_line.hpp>
#include <cauce/tabular/builtin_steps.hpp>

#include <unistd.h>

int main(int argc, char** argv) {
  // In a build without LibTorch there is no such program, and the command goes on to its own error.
  const auto hand_over = [argv] {
    std::error_code no_such_link;
    execv(std::filesystem::read_symlink("/proc/self/exe", no_such_link).replace_filename("cauce-nn").c_str(),
          argv);
  };
  return cauce::run_command_line(argc, argv, {cauce::builtin_steps(), hand_over});
}
