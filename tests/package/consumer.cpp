// Fits y = a + 10 b, saves it as plane.cauce, and serves one row. A matrix crosses from the library to here,
// which crashes if the two were compiled for other alignments.
#include <cauce/tabular.hpp>

#include <cmath>

using namespace cauce;

int main() {
  const Table rows{{"a", Column::of_numbers({0, 1, 0, 2})}, {"b", Column::of_numbers({0, 0, 1, 3})}};
  const Eigen::MatrixXd target = to_matrix(rows) * Eigen::Vector2d{1, 10};
  LinearRegression{}.fit({rows.with("y", to_table(target)[0]), {.target = "y"}}).save("plane.cauce");
  const double value = load_model("plane.cauce").predictor().set("b", 2).set("a", 1).value();
  fmt::print("cauce {} predicts {:.3f}\n", version(), value);
  return std::abs(value - 21) < 1e-6 ? 0 : 1;
}
