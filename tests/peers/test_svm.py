"""Support vector machines against scikit-learn on seeded random tables."""

import numpy as np
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf"},
    {"kernel": "rbf", "gamma": "auto", "C": 10},
    {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": 0.2},
]


@pytest.fixture
def problem(numbers):
    """problem(seed, rows) gives scaled features, a curved target, and the target cut into `classes`."""

    def drawn(seed, rows, classes=2):
        x = numbers(seed, rows)
        x = (x - x.mean()) / x.std()
        y = x["x0"] + np.sin(2 * x["x3"]) + 0.5 * np.random.default_rng(seed + 100).normal(size=rows)
        return x, y, np.digitize(y, np.linspace(-1.5, 1.5, classes + 1)[1:-1])

    return drawn


def margins(model, x):
    """Undoes the fixed sigmoid of an uncalibrated binary SVC."""
    first, second = model.probabilities(x).T
    return np.log(second / first) / 2


@pytest.mark.parametrize("options", KERNELS)
@pytest.mark.parametrize("seed", range(2))
def test_decision_values(fit, problem, options, seed):
    (x, _, labels), (new, _, _) = problem(seed, 600), problem(9, 100)
    expected = svm.SVC(tol=1e-8, **options).fit(x, labels).decision_function(new)
    model = fit("SVC", x, labels, probability=False, tol=1e-8, **options)
    np.testing.assert_allclose(margins(model, new), expected, rtol=1e-4, atol=1e-4)


def test_row_and_class_weights(fit, problem):
    x, _, labels = problem(2, 300)
    weights = np.random.default_rng(2).uniform(0.2, 3, len(x))
    expected = svm.SVC(gamma=0.3, tol=1e-8, class_weight={1: 4}).fit(x, labels, weights)
    model = fit("SVC", x, labels, weights, gamma=0.3, tol=1e-8, class_weight="1:4", probability=False)
    np.testing.assert_allclose(margins(model, x), expected.decision_function(x), atol=1e-4)


@pytest.mark.parametrize("options", KERNELS)
def test_votes_of_five_classes(fit, problem, options):
    (x, _, labels), (new, _, _) = problem(3, 500, classes=5), problem(9, 300)
    expected = svm.SVC(tol=1e-8, **options).fit(x, labels)
    model = fit("SVC", x, labels, probability=False, tol=1e-8, **options)
    np.testing.assert_array_equal(model.apply(new)["prediction"], expected.predict(new))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("options", KERNELS)
def test_probabilities_are_as_good(fit, problem, options, classes):
    (x, _, labels), (new, _, truth) = problem(4, 800, classes), problem(9, 2000, classes)
    peer = CalibratedClassifierCV(svm.SVC(**options), ensemble=False).fit(x, labels)
    found = log_loss(truth, fit("SVC", x, labels, **options).probabilities(new))
    assert found < 1.01 * log_loss(truth, peer.predict_proba(new))


@pytest.mark.parametrize("options", KERNELS)
@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_regression(fit, problem, options, epsilon):
    (x, y, _), (new, _, _) = problem(5, 401), problem(9, 100)
    expected = svm.SVR(tol=1e-8, epsilon=epsilon, **options).fit(x, y).predict(new)
    found = fit("SVR", x, y, tol=1e-8, epsilon=epsilon, **options).apply(new)["prediction"]
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def test_linear_coefficients(fit, problem):
    x, _, labels = problem(6, 500)
    expected = svm.SVC(kernel="linear", tol=1e-8).fit(x, labels)
    found = fit("SVC", x, labels, kernel="linear", tol=1e-8).statistics()
    assert list(found["feature"]) == [*x.columns, "(intercept)"]
    np.testing.assert_allclose(found["coefficient"], [*expected.coef_[0], *expected.intercept_], atol=1e-4)
