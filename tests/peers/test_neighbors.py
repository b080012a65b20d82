"""Neighbours against scikit-learn on seeded random tables."""

import numpy as np
import pytest
from sklearn import neighbors

METRICS = ["euclidean", "manhattan", "cosine"]
# The first is searched with the tree, and the second by brute force.
SHAPES = [(1500, 3), (400, 20)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_predictions(fit, numbers, shape, metric, weights):
    x, new = numbers(1, *shape), numbers(2, 100, shape[1])
    y = x["x0"] * 10 + np.random.default_rng(3).normal(size=len(x))
    labels = np.digitize(y, [-1, 1])
    options = {"n_neighbors": 7, "metric": metric, "weights": weights}

    def fitted(step, target):
        # The fixture's own `weights` are those of the rows.
        part = {"name": "model", "step": step, "options": options}
        return fit("Pipeline", x, target, parts=[part])

    expected = neighbors.KNeighborsClassifier(**options).fit(x, labels)
    model = fitted("KNeighborsClassifier", labels)
    np.testing.assert_allclose(model.probabilities(new), expected.predict_proba(new), atol=1e-6)
    np.testing.assert_array_equal(model.apply(new)["prediction"], expected.predict(new))

    expected = neighbors.KNeighborsRegressor(**options).fit(x, y)
    found = fitted("KNeighborsRegressor", y).apply(new)["prediction"]
    np.testing.assert_allclose(found, expected.predict(new), atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", METRICS)
def test_distances(fit, numbers, shape, metric):
    x, new = numbers(4, *shape), numbers(5, 100, shape[1])
    expected, _ = neighbors.NearestNeighbors(n_neighbors=12, metric=metric).fit(x).kneighbors(new)
    found = fit("NearestNeighbors", x, n_neighbors=12, metric=metric).apply(new)
    np.testing.assert_allclose(found, expected, atol=1e-9)
