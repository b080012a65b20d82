// Links the modules that need Arrow and LibTorch, by fitting a network on the CSV file that it is given.
#include <cauce/io/csv.hpp>
#include <cauce/nn/mlp.hpp>

using namespace cauce;

int main(int /*argc*/, char** argv) {
  return MLPClassifier{}.fit({read_csv(argv[1]), {.target = "target"}}).classes().size() == 3 ? 0 : 1;
}
