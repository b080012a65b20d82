import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble, metrics, tree


def problem(numbers, classes, rows, missing=0.0):
    """The cells fit float32, to which scikit-learn's trees would round them."""
    x = numbers(classes, rows, 6, missing).astype(np.float32).astype(np.float64)
    random = np.random.default_rng(1)
    z = (x / x.std()).fillna(1).to_numpy()
    y = z[:, 0] * z[:, 3] + np.abs(z[:, 4]) - z[:, 1] + 0.5 * random.normal(size=rows)
    return x, pd.qcut(y, classes, labels=False) if classes else y, random.uniform(0.2, 3, rows)


def kind(classes):
    return "Classifier" if classes else "Regressor"


def outputs(model, x, classes):
    return model.probabilities(x) if classes else model.apply(x)["prediction"]


def peer_outputs(peer, x, classes):
    return peer.predict_proba(x) if classes else peer.predict(x)


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {"max_depth": 6}),
        (0, {"max_leaf_nodes": 25, "min_samples_leaf": 4}),
        (0, {"ccp_alpha": 0.004}),
        (2, {"max_depth": 4, "min_samples_split": 60}),
        (4, {"criterion": "entropy", "ccp_alpha": 0.008}),
        (4, {"max_leaf_nodes": 12}),
    ],
)
@pytest.mark.parametrize("missing", [0, 0.1])
def test_tree(fit, numbers, classes, options, missing):
    x, y, weights = problem(numbers, classes, 1000, missing)
    name = "DecisionTree" + kind(classes)
    peer = getattr(tree, name)(**options).fit(x, y, weights)
    assert_allclose(
        outputs(fit(name, x, y, weights, **options), x, classes), peer_outputs(peer, x, classes), atol=1e-9
    )


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {}),
        (0, {"l2_regularization": 5, "max_depth": 3}),
        (2, {"max_bins": 40}),
        (3, {"learning_rate": 0.3}),
    ],
)
@pytest.mark.parametrize("missing", [0, 0.1])
def test_boosting(fit, numbers, classes, options, missing):
    x, y, _ = problem(numbers, classes, 1000, missing)
    levels = pd.Categorical("level " + (x.pop("x3").rank().fillna(0) // 90).astype(str))
    # With few distinct values, no rounding of a quantile can move the edge of a bin.
    x = (x if "max_bins" in options else x.rank() // 8).assign(level=levels)
    name = "HistGradientBoosting" + kind(classes)
    options = options | {"max_iter": 10, "max_leaf_nodes": 7}
    peer = getattr(ensemble, name)(**options).fit(x, y)
    assert_allclose(
        outputs(fit(name, x, y, **options), x, classes), peer_outputs(peer, x, classes), atol=1e-5
    )


@pytest.mark.parametrize("family", ["RandomForest", "ExtraTrees"])
@pytest.mark.parametrize("classes", [0, 3])
def test_forest(fit, numbers, family, classes):
    x, y, _ = problem(numbers, classes, 6000)
    name = family + kind(classes)
    options = {"n_estimators": 200, "min_samples_leaf": 3 if family == "RandomForest" else 1}
    peer = getattr(ensemble, name)(random_state=0, **options).fit(x[:2000], y[:2000])
    model = fit(name, x[:2000], y[:2000], **options)
    loss = metrics.log_loss if classes else metrics.root_mean_squared_error
    expected = loss(y[2000:], peer_outputs(peer, x[2000:], classes))
    assert loss(y[2000:], outputs(model, x[2000:], classes)) < 1.02 * expected
    assert_allclose(model.statistics()["importance"], peer.feature_importances_, atol=0.015)
