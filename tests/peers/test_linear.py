import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import calibration, compose, linear_model, metrics, model_selection, preprocessing


def problem(numbers, seed, classes, rows=300, columns=6):
    x = numbers(seed, rows, columns)
    random = np.random.default_rng(seed)
    y = (x / x.std()).to_numpy()[:, :4] @ [1, -1, 0.5, 0.2] + random.normal(size=rows)
    return x, pd.qcut(y, classes, labels=False) if classes else y, random.uniform(0.2, 3, rows)


def coefficients(model):
    return model.statistics().filter(like="coefficient").to_numpy().T


def assert_same_weights(model, peer):
    expected = np.column_stack([np.atleast_2d(peer.coef_), peer.intercept_])
    if len(expected) > 1:
        expected[:, -1] -= expected[:, -1].mean()
    assert_allclose(coefficients(model), expected, atol=1e-4)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("rows", "columns"), [(300, 6), (60, 400), (60_000, 6)])
@pytest.mark.parametrize(
    "options", [{}, {"C": 0.05, "class_weight": "balanced"}, {"C": 3, "fit_intercept": False}]
)
def test_logistic(fit, numbers, classes, rows, columns, options):
    x, y, weights = problem(numbers, classes, classes, rows, columns)
    solver = "newton-cholesky" if rows > columns else "newton-cg"
    peer = linear_model.LogisticRegression(solver=solver, tol=1e-11, **options).fit(x, y, weights)
    model = fit("LogisticRegression", x, y, weights, **options)
    assert_same_weights(model, peer)
    assert_allclose(model.probabilities(x[:100]), peer.predict_proba(x[:100]), atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("l1_ratio", [0.5, 1])
@pytest.mark.parametrize(("rows", "columns"), [(300, 8), (80, 200)])
def test_logistic_with_l1(fit, numbers, classes, l1_ratio, rows, columns):
    x, y, _ = problem(numbers, 0, classes, rows, columns)
    x = (x - x.mean()) / x.std()
    peer = linear_model.LogisticRegression(
        C=0.2, l1_ratio=l1_ratio, solver="saga", tol=1e-9, max_iter=50_000
    ).fit(x, y)
    model = fit("LogisticRegression", x, y, C=0.2, l1_ratio=l1_ratio)
    assert_same_weights(model, peer)
    assert ((coefficients(model)[:, :-1] == 0) == (peer.coef_ == 0)).all()


@pytest.mark.parametrize(("rows", "columns"), [(300, 6), (2000, 300), (50, 3100)])
@pytest.mark.parametrize(
    ("step", "options"),
    [
        ("LinearRegression", {}),
        ("Ridge", {"alpha": 30}),
        ("Ridge", {"alpha": 30, "fit_intercept": False}),
        ("Lasso", {"alpha": 0.3}),
        ("ElasticNet", {"alpha": 0.3, "l1_ratio": 0.3}),
    ],
)
def test_regression(fit, numbers, rows, columns, step, options):
    x, y, weights = problem(numbers, 1, 0, rows, columns)
    exact = {"tol": 1e-13, "max_iter": 200_000} if step in ("Lasso", "ElasticNet") else {}
    peer = getattr(linear_model, step)(**options, **exact).fit(x, y, weights)
    model = fit(step, x, y, weights, **options)
    assert_allclose(model.apply(x)["prediction"], peer.predict(x), atol=1e-4)
    if rows > columns:
        assert_same_weights(model, peer)


def test_many_levels(fit):
    random = np.random.default_rng(0)
    codes = random.zipf(1.2, 20_000) % 5000
    x = pd.DataFrame({"shop": [f"s{code}" for code in codes]})
    y = (random.normal(size=5000)[codes] + random.normal(size=20_000) > 0).astype(int)
    flags = preprocessing.OneHotEncoder().fit_transform(x)
    peer = linear_model.LogisticRegression(solver="newton-cg", tol=1e-11).fit(flags, y)
    model = fit("Pipeline", x, y, parts=[{"step": "OneHotEncoder"}, {"step": "LogisticRegression"}])
    assert_allclose(model.probabilities(x), peer.predict_proba(flags), atol=1e-4)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
@pytest.mark.parametrize("classes", [2, 3])
def test_calibration(fit, numbers, method, classes):
    x, y, _ = problem(numbers, 2, classes, 600)

    class LogOdds(linear_model.LogisticRegression):
        def decision_function(self, x):
            fitted = linear_model.LogisticRegression()
            fitted.__dict__ = self.__dict__
            p = fitted.predict_proba(x).clip(1e-6, 1 - 1e-6)
            return np.log(p / (1 - p))[:, 1 if classes == 2 else slice(None)]

    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    inner = LogOdds(C=0.01, solver="newton-cholesky", tol=1e-11)
    peer = calibration.CalibratedClassifierCV(inner, method=method, cv=folds, ensemble=False).fit(x, y)
    model = fit(
        "CalibratedClassifier",
        x,
        y,
        parts=[{"step": "LogisticRegression", "options": {"C": 0.01, "tol": 1e-8}}],
        method=method,
    )
    assert_allclose(model.probabilities(x), peer.predict_proba(x), atol=1e-4)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1", "accuracy"])
def test_no_threshold_beats_the_tuned_one(fit, numbers, metric):
    x, y, _ = problem(numbers, 3, 4)
    y = (y == 3).astype(int)
    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    inner = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-11)
    held_out = model_selection.cross_val_predict(inner, x, y, cv=folds, method="predict_proba")[:, 1]
    score = getattr(metrics, f"{metric}_score")
    model = fit("ThresholdClassifier", x, y, metric=metric)
    threshold = model.statistics()["threshold"][0]
    assert score(y, held_out >= threshold) == pytest.approx(
        max(score(y, held_out >= cut) for cut in held_out)
    )
    assert (model.apply(x)["prediction"] == (inner.fit(x, y).predict_proba(x)[:, 1] >= threshold)).all()


def test_transformed_target(fit, numbers):
    x, y, _ = problem(numbers, 4, 0)
    y = np.exp(y / 2)
    peer = compose.TransformedTargetRegressor(linear_model.Ridge(), func=np.log1p, inverse_func=np.expm1).fit(
        x, y
    )
    found, expected = fit("TransformedTargetRegressor", x, y).apply(x)["prediction"], peer.predict(x)
    assert_allclose(found[expected > 0], expected[expected > 0], atol=1e-6)
