#include <cauce/cli/command_line.hpp>
#include <cauce/nn/steps.hpp>

int main(int argc, char** argv) { return cauce::run_command_line(argc, argv, {cauce::nn_steps()}); }
