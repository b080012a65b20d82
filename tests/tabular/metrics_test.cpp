#include <cauce/tabular/metrics.hpp>

#include <cmath>

#include "support/helpers.hpp"

using namespace cauce;

TEST_CASE("labels are compared as labels, and weights count") {
  const Column truth = Column::of_texts({"b", "a", "a"});
  const Column predicted = Column::of_texts({"c", "a", "b"});
  CHECK(accuracy(truth, predicted, std::vector<double>{0, 3, 1}) == 0.75);
  CHECK(balanced_accuracy(truth, predicted) == 0.25);
  CHECK(confusion_matrix(truth, predicted)("b", "c") == 1);
  CHECK(accuracy(Column::of_integers({1, 2}), Column::of_numbers({1, 3})) == 0.5);
}

TEST_CASE("a label with no probability costs the clipped loss") {
  const Table probabilities{{"c", Column::of_numbers({0.3})}, {"a", Column::of_numbers({0.7})}};
  CHECK(log_loss(Column::of_texts({"a"}), probabilities) == doctest::Approx{-std::log(0.7)});
  CHECK(log_loss(Column::of_texts({"b"}), probabilities) == doctest::Approx{36.043653});
}

TEST_CASE("regression scores hold at any magnitude") {
  const Column truth = Column::of_numbers({1e200, 3e200});
  const Column predicted = Column::of_numbers({2e200, 3e200});
  CHECK(rmse(truth, predicted) == doctest::Approx{1e200 / std::sqrt(2)});
  CHECK(mae(truth, predicted) == doctest::Approx{0.5e200});
  CHECK(r2(truth, predicted) == doctest::Approx{0.5});
  CHECK(r2(Column::of_numbers({0.1, 0.1, 0.1}), Column::of_numbers({0.1, 0.1, 0.2})) == 0);
}

TEST_CASE("what cannot be scored is refused") {
  const Column one = Column::of_numbers({1});
  CHECK_FAILS(DataError, "no rows", accuracy({}, {}));
  CHECK_FAILS(DataError, "2 predictions for 1 rows", rmse(one, Column::of_numbers({1, 2})));
  CHECK_FAILS(DataError, "missing", mae(one, Column::of_numbers({missing_number})));
  CHECK_FAILS(DataError, "not all 0", mae(one, one, std::vector{0.0}));
  CHECK_FAILS(DataError, "the type category", accuracy(one, Column::of_texts({"1"})));
}
