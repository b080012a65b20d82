// What a service does: it loads a model file and answers for one row. It links cauce::tabular alone, with
// neither LibTorch nor Arrow, even if the model is a network.
#include <cauce/tabular/builtin_steps.hpp>

#include <fmt/format.h>

using namespace cauce;

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument{"usage: predict_penguin MODEL"};
  const Model model = load_model(argv[1]);
  const Table penguin{{"island", Column::of_texts({"Biscoe"})},
                      {"bill_length_mm", Column::of_numbers({47.5})},
                      {"bill_depth_mm", Column::of_numbers({14.2})},
                      {"flipper_length_mm", Column::of_numbers({215})},
                      {"body_mass_g", Column::of_numbers({missing_number})},
                      {"sex", Column::of_texts({"female"})},
                      {"year", Column::of_integers({2009})}};
  fmt::print("{}\n\n{}\n", model.predict(penguin).text(0), model.predict_proba(penguin));
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
