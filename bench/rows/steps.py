"""Linear models, preprocessing steps and wrappers, each beside its namesake in scikit-learn."""

import json
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.row import Arrays, Input, Native, Python, Row, Shape, Work
from bench.rows.prepare import size_of
from bench.tables import fitting, make_table, part_of

type Options = dict[str, Any]
type Make = Callable[[Input], Any]


def named(path: str, **options: object) -> Make:
    """Makes the estimator at a path such as sklearn.svm.SVC."""
    module, name = path.rsplit(".", 1)
    return lambda _: getattr(import_module(module), name)(**options)


def data_for(step: str, options: Options) -> Callable[[Shape, Path], Arrays]:
    """Makes the table, and describes cauce's step beside it."""

    def make_data(shape: Shape, folder: Path) -> Arrays:
        (folder / "step.json").write_text(json.dumps({"step": step, "options": options}))
        return make_table(shape, folder)

    return make_data


def transforming(make: Make) -> Python:
    """Times fit_transform."""

    def set_up(given: Input) -> Work:
        x, y = part_of(given, "train")
        make(given)  # Its imports are not timed.
        return Work(
            lambda: make(given).fit_transform(x, y),
            lambda output: size_of(output.toarray() if hasattr(output, "toarray") else output),
        )

    return Python(set_up)


def shapes_with(extra: Shape) -> dict[str, Shape]:
    """A large, a small and a wide table."""
    sizes = {"standard": (200_000, 20), "small": (1000, 10), "wide": (2000, 300), "toy": (300, 10)}
    return {name: {"rows": rows, "columns": columns, **extra} for name, (rows, columns) in sizes.items()}


def transformer(
    name: str, path: str, options: Options | None = None, extra: Shape | None = None, **peer: object
) -> Row:
    """A row for fit_transform. cauce's step has the name that ends `path`."""
    shapes = shapes_with({"test_rows": 1, **(extra or {})})
    if "categories" in (extra or {}):
        shapes = {key: {**shape, "categories": shape["columns"]} for key, shape in shapes.items()}
    data = data_for(path.split(".")[-1], options or {})
    peers = {"scikit-learn": transforming(named(f"sklearn.{path}", **(peer or options or {})))}
    return Row(name, 2, shapes, data, Native("bench-tabular", "fit_transform"), peers)


def estimator(
    name: str, step: str, options: Options, shapes: Mapping[str, Shape], peers: Mapping[str, Python]
) -> Row:
    """A row for fit."""
    return Row(name, 2, shapes, data_for(step, options), Native("bench-tabular", "fit"), peers)


def linear(name: str, step: str, options: Options, shapes: Mapping[str, Shape], **peer: object) -> Row:
    """A linear model beside scikit-learn's, with the same options."""
    make = named(f"sklearn.linear_model.{step}", **options, **peer)
    return estimator(name, step, options, shapes, {"scikit-learn": Python(fitting(make))})


def wrapper(name: str, step: str, extra: Shape, path: str, inner: str, **peer: object) -> Row:
    """A wrapper around its default linear model."""

    def make(given: Input) -> object:
        module, wrapper_name = path.rsplit(".", 1)
        return getattr(import_module(module), wrapper_name)(
            named(f"sklearn.linear_model.{inner}")(given), **peer
        )

    return estimator(name, step, {}, shapes_with(extra), {"scikit-learn": Python(fitting(make))})


def signed(function: str) -> Callable[[Any], Any]:
    """A NumPy function of the absolute value, with the sign put back."""
    numpy = import_module("numpy")
    return lambda y: numpy.sign(y) * getattr(numpy, function)(numpy.abs(y))


REGRESSION = {"classes": 0}
NOMINAL = {"categories": 1, "levels": 8}

ROWS = [
    estimator(
        "logistic",
        "LogisticRegression",
        {},
        shapes_with({})
        | {
            "standard": {"rows": 500_000, "columns": 50},
            "classes": {"rows": 50_000, "columns": 30, "classes": 10},
        },
        {
            "scikit-learn": Python(fitting(named("sklearn.linear_model.LogisticRegression"))),
            "oneDAL": Python(fitting(named("sklearnex.linear_model.LogisticRegression")), "onedal"),
        },
    ),
    linear(
        "logistic-l1", "LogisticRegression", {"l1_ratio": 1, "C": 0.1}, shapes_with({}), solver="liblinear"
    ),
    linear("least-squares", "LinearRegression", {}, shapes_with(REGRESSION)),
    linear("ridge", "Ridge", {}, shapes_with(REGRESSION)),
    linear("lasso", "Lasso", {"alpha": 0.01}, shapes_with(REGRESSION)),
    linear("elastic-net", "ElasticNet", {"alpha": 0.01}, shapes_with(REGRESSION)),
    wrapper(
        "calibration",
        "CalibratedClassifier",
        {},
        "sklearn.calibration.CalibratedClassifierCV",
        "LogisticRegression",
        ensemble=False,
    ),
    wrapper(
        "threshold",
        "ThresholdClassifier",
        {},
        "sklearn.model_selection.TunedThresholdClassifierCV",
        "LogisticRegression",
    ),
    wrapper(
        "transformed-target",
        "TransformedTargetRegressor",
        REGRESSION,
        "sklearn.compose.TransformedTargetRegressor",
        "Ridge",
        func=signed("log1p"),
        inverse_func=signed("expm1"),
    ),
    transformer("impute", "impute.SimpleImputer", extra={"missing_percent": 10}),
    transformer("standard-scale", "preprocessing.StandardScaler"),
    transformer("min-max-scale", "preprocessing.MinMaxScaler"),
    transformer("max-abs-scale", "preprocessing.MaxAbsScaler"),
    transformer("robust-scale", "preprocessing.RobustScaler"),
    transformer("quantile", "preprocessing.QuantileTransformer", {"n_quantiles": 300}),
    transformer("power", "preprocessing.PowerTransformer"),
    transformer("bins", "preprocessing.KBinsDiscretizer"),
    transformer("polynomial", "preprocessing.PolynomialFeatures"),
    transformer("one-hot", "preprocessing.OneHotEncoder", extra=NOMINAL),
    transformer("ordinal", "preprocessing.OrdinalEncoder", extra=NOMINAL),
    transformer("target-encode", "preprocessing.TargetEncoder", extra=NOMINAL),
    Row(
        "signed-log",
        2,
        shapes_with({"test_rows": 1}),
        data_for("SignedLog", {}),
        Native("bench-tabular", "fit_transform"),
        {
            "scikit-learn": transforming(
                named("sklearn.preprocessing.FunctionTransformer", func=signed("log1p"))
            )
        },
    ),
    transformer("pca", "decomposition.PCA", {"n_components": 5}),
    transformer("variance", "feature_selection.VarianceThreshold"),
    transformer("best-k", "feature_selection.SelectKBest", {"k": 5}),
]
