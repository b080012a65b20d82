"""Fitting trees, forests and boosting, and predicting with them."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any

from bench.row import Input, Native, Python, Row, Shape, Work
from bench.tables import fitting, make_table, predicting

type Make = Callable[[Input], Any]
type Timing = Callable[[Make], Callable[[Input], Work]]


def estimator(module: str, family: str, given: Input, **options: object) -> object:
    """The family's classifier or regressor, as the shape asks."""
    kind = "Regressor" if given.shape.get("classes") == 0 else "Classifier"
    return getattr(import_module(module), family + kind)(random_state=0, **options)


def categories(given: Input) -> list[int]:
    """The positions of the columns that hold codes."""
    columns = given.shape["columns"]
    return list(range(columns - given.shape.get("categories", 0), columns))


def forest(module: str, family: str, given: Input) -> object:
    """100 full trees. These peers have no categories, so they read codes as numbers."""
    return estimator(module, family, given, n_jobs=given.threads)


def scikit_boosting(given: Input) -> object:
    """All 100 rounds, on all rows."""
    options = {"early_stopping": False, "categorical_features": categories(given) or None}
    return estimator("sklearn.ensemble", "HistGradientBoosting", given, **options)


def lightgbm(given: Input, quantised: bool = False) -> object:
    """Its defaults are scikit-learn's."""
    options: dict[str, object] = {"n_jobs": given.threads, "verbose": -1, "use_quantized_grad": quantised}
    if categories(given):
        options["categorical_column"] = categories(given)
    return estimator("lightgbm", "LGBM", given, **options)


def xgboost(given: Input) -> object:
    """Set to grow the trees that the others grow."""
    types = ["c" if column in categories(given) else "q" for column in range(given.shape["columns"])]
    growth = {"grow_policy": "lossguide", "max_leaves": 31, "max_depth": 0, "learning_rate": 0.1}
    columns = {"feature_types": types, "enable_categorical": True} if categories(given) else {}
    return estimator("xgboost", "XGB", given, n_jobs=given.threads, reg_lambda=0, **growth, **columns)


def forest_peers(timing: Timing, family: str = "RandomForest") -> dict[str, Python]:
    """The libraries that have forests."""
    return {
        "oneDAL": Python(timing(partial(forest, "sklearnex.ensemble", family)), environment="onedal"),
        "scikit-learn": Python(timing(partial(forest, "sklearn.ensemble", family))),
    }


def boosting_peers(timing: Timing) -> dict[str, Python]:
    """The libraries that have histogram boosting."""
    return {
        "LightGBM": Python(timing(lightgbm)),
        "XGBoost": Python(timing(xgboost)),
        "scikit-learn": Python(timing(scikit_boosting)),
    }


def row(name: str, goal: float, rows: int, peers: Mapping[str, Python]) -> Row:
    """A row whose standard table has `rows` rows. Its other shapes are smaller, as the peers are slow."""
    modest = {"rows": rows // 5, "columns": 30}
    shapes: dict[str, Shape] = {
        "standard": {"rows": rows, "columns": 30},
        "toy": {"rows": 300, "columns": 8, "test_rows": 100},
        "small": {"rows": 1000, "columns": 30},
        "wide": {"rows": 5000, "columns": 500},
        "multiclass": modest | {"classes": 10},
        "regression": modest | {"classes": 0},
        "categorical": modest | {"categories": 15, "levels": 50},
        "missing": modest | {"missing_percent": 10},
    }
    return Row(name, goal, shapes, make_table, Native("bench-tabular", name), peers)


QUANTISED = {"LightGBM, quantised": Python(fitting(partial(lightgbm, quantised=True)))}

ROWS = [
    row(
        "tree",
        8,
        200_000,
        {"scikit-learn": Python(fitting(partial(estimator, "sklearn.tree", "DecisionTree")))},
    ),
    row("forest", 2, 100_000, forest_peers(fitting)),
    row("forest-predict", 2, 100_000, forest_peers(predicting)),
    row("extra-trees", 1, 100_000, forest_peers(fitting, "ExtraTrees")),
    row("boosting", 2, 500_000, boosting_peers(fitting) | QUANTISED),
    row("boosting-predict", 2, 500_000, boosting_peers(predicting)),
]
