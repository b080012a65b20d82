import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition, feature_selection, impute, preprocessing

SEEDS = range(2)

NUMERIC = [
    (
        "SimpleImputer",
        {"strategy": strategy, "add_indicator": True},
        impute.SimpleImputer(strategy=strategy, add_indicator=True),
    )
    for strategy in ("mean", "median", "most_frequent", "constant")
] + [
    ("StandardScaler", {}, preprocessing.StandardScaler()),
    ("MinMaxScaler", {"low": -1, "high": 2}, preprocessing.MinMaxScaler((-1, 2))),
    ("MaxAbsScaler", {}, preprocessing.MaxAbsScaler()),
    ("RobustScaler", {"low_percentile": 10}, preprocessing.RobustScaler(quantile_range=(10, 75))),
    ("QuantileTransformer", {"n_quantiles": 65}, preprocessing.QuantileTransformer(n_quantiles=65)),
    (
        "QuantileTransformer",
        {"n_quantiles": 65, "output_distribution": "normal"},
        preprocessing.QuantileTransformer(n_quantiles=65, output_distribution="normal"),
    ),
    ("PowerTransformer", {}, preprocessing.PowerTransformer()),
    ("PowerTransformer", {"standardize": False}, preprocessing.PowerTransformer(standardize=False)),
    ("VarianceThreshold", {"threshold": 0.5}, feature_selection.VarianceThreshold(0.5)),
    (
        "SignedLog",
        {},
        preprocessing.FunctionTransformer(
            lambda x: np.sign(x) * np.log1p(np.abs(x)), feature_names_out="one-to-one"
        ),
    ),
]

COMPLETE = [
    ("PolynomialFeatures", {"degree": 3}, preprocessing.PolynomialFeatures(3)),
    (
        "PolynomialFeatures",
        {"degree": 3, "interaction_only": True, "include_bias": False},
        preprocessing.PolynomialFeatures(3, interaction_only=True, include_bias=False),
    ),
    ("PCA", {}, decomposition.PCA()),
    ("PCA", {"variance": 0.95, "whiten": True}, decomposition.PCA(0.95, whiten=True)),
    (
        "KBinsDiscretizer",
        {"encode": "ordinal", "n_bins": 4},
        preprocessing.KBinsDiscretizer(4, encode="ordinal", quantile_method="linear"),
    ),
    (
        "KBinsDiscretizer",
        {"encode": "ordinal", "strategy": "uniform"},
        preprocessing.KBinsDiscretizer(encode="ordinal", strategy="uniform"),
    ),
]


def assert_same(found, peer, new):
    assert list(found.columns) == list(peer.get_feature_names_out())
    assert_allclose(found, peer.transform(new), rtol=1e-5, atol=1e-6)


def texts(seed, rows=300):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "colour": random.choice(
                ["red", "green", "blue", "teal", "pink"], rows, p=[0.5, 0.3, 0.15, 0.04, 0.01]
            ),
            "size": random.choice(["small", "large"], rows),
            "floor": random.integers(8, 13, rows),
        }
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("step", "options", "peer"), NUMERIC)
def test_steps_that_take_missing_cells(fit, numbers, seed, step, options, peer):
    train, new = numbers(seed, missing=0.1), numbers(seed + 10, missing=0.1)
    assert_same(fit(step, train, **options).apply(new), peer.fit(train), new)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("step", "options", "peer"), COMPLETE)
def test_steps_on_complete_tables(fit, numbers, seed, step, options, peer):
    train, new = numbers(seed), numbers(seed + 10)
    assert_same(fit(step, train, **options).apply(new), peer.fit(train), new)


def test_box_cox_and_one_sided_columns(fit, numbers):
    train, new = numbers(0).abs() + 0.5, numbers(1).abs() + 0.5
    peer = preprocessing.PowerTransformer("box-cox").fit(train)
    assert_same(fit("PowerTransformer", train, method="box_cox").apply(new), peer, new)
    for sign in (1, -1):
        peer = preprocessing.PowerTransformer().fit(sign * train)
        assert_same(fit("PowerTransformer", sign * train).apply(numbers(2)), peer, numbers(2))


@pytest.mark.parametrize(("rows", "components"), [(20, 7), (40, 5), (200, 9)])
def test_pca_on_many_features(fit, numbers, rows, components):
    train, new = numbers(0, rows, 60), numbers(1, rows, 60)
    assert_same(
        fit("PCA", train, n_components=components).apply(new),
        decomposition.PCA(components, svd_solver="full").fit(train),
        new,
    )


def test_weighted_scaling(fit, numbers):
    train, weights = numbers(0, missing=0.1), np.random.default_rng(0).uniform(0.1, 3, 200)
    peer = preprocessing.StandardScaler().fit(train, sample_weight=weights)
    assert_same(fit("StandardScaler", train, weights=weights).apply(train), peer, train)


@pytest.mark.parametrize(
    "options", [{}, {"min_frequency": 20}, {"max_categories": 3}, {"drop": "first"}, {"drop": "if_binary"}]
)
def test_one_hot(fit, options):
    train = texts(0)
    train.loc[::7, "size"] = np.nan if "drop" not in options else "small"
    peer = preprocessing.OneHotEncoder(sparse_output=False, **options).fit(train)
    found = fit("OneHotEncoder", train, **options).apply(train)
    assert list(found.columns) == [name.removesuffix("_sklearn") for name in peer.get_feature_names_out()]
    assert_allclose(found, peer.transform(train))


def test_ordinal(fit):
    train, new = texts(0), texts(1).replace("red", "gold")
    peer = preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1).fit(train)
    assert_same(fit("OrdinalEncoder", train).apply(new), peer, new)


@pytest.mark.parametrize("smooth", [None, 4])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_target_encoding(fit, smooth, classes):
    train, new = texts(0), texts(1).replace("red", "gold")
    y = train["floor"] + np.random.default_rng(0).normal(size=300)
    y = pd.qcut(y, classes, labels=False) if classes else y
    peer = preprocessing.TargetEncoder(smooth=smooth or "auto").fit(train, y)
    assert_same(fit("TargetEncoder", train, y, smooth=smooth).apply(new), peer, new)


@pytest.mark.parametrize("classes", [0, 3])
def test_best_k(fit, numbers, classes):
    train = numbers(0, columns=9)
    y = train["x3"] * 10 + train["x4"]
    y = pd.qcut(y, classes, labels=False) if classes else y
    peer = feature_selection.SelectKBest(
        feature_selection.f_classif if classes else feature_selection.f_regression, k=4
    ).fit(train, y)
    model = fit("SelectKBest", train, y, k=4)
    assert_same(model.apply(train), peer, train)
    assert_allclose(model.statistics()["score"], peer.scores_, rtol=1e-9)


def test_date_parts(fit):
    seconds = np.random.default_rng(0).integers(-(2**31), 2**32, (2, 200))
    train = pd.DataFrame(
        {"start": pd.to_datetime(seconds[0], unit="s"), "end": pd.to_datetime(seconds[1], unit="s")}
    )
    parts = ["year", "quarter", "month", "day", "day_of_year", "weekday", "hour", "minute"]
    found = fit("DateParts", train, extract=parts).apply(train)
    for part in parts:
        assert_allclose(found[f"start_{part}"], getattr(train["start"].dt, part))
    assert_allclose(found["end_minus_start"], (train["end"] - train["start"]) / pd.Timedelta(days=1))
