"""Nearest neighbours. Fitting only builds an index, so the time covers both the fit and the queries."""

from collections.abc import Callable
from importlib import import_module

from bench.row import Input, Native, Python, Row, Work
from bench.tables import make_table, part_of, quality_on

METRICS = ["euclidean", "manhattan", "cosine"]


def fitting_and_querying(library: str) -> Callable[[Input], Work]:
    """Times the estimator of scikit-learn, or of a library with its interface."""

    def set_up(given: Input) -> Work:
        neighbors = import_module(f"{library}.neighbors")
        is_regression = given.shape.get("classes") == 0
        model = (neighbors.KNeighborsRegressor if is_regression else neighbors.KNeighborsClassifier)(
            given.shape.get("neighbors", 5),
            metric=METRICS[given.shape.get("metric", 0)],
            n_jobs=given.threads,
        )
        train, (x, y) = part_of(given, "train"), part_of(given, "test")
        return Work(lambda: model.fit(*train).predict(x), lambda _: quality_on(model, x, y))

    return set_up


ROWS = [
    Row(
        name="knn",
        goal=3,
        shapes={
            "standard": {"rows": 100_000, "columns": 32},
            "toy": {"rows": 500, "columns": 8, "test_rows": 100},
            "small": {"rows": 1_000, "columns": 20, "test_rows": 1_000},
            "wide": {"rows": 20_000, "columns": 500, "test_rows": 2_000},
            "low-dimensional": {"rows": 500_000, "columns": 6, "test_rows": 20_000},
            "multiclass": {"rows": 50_000, "columns": 12, "classes": 10, "test_rows": 5_000},
            "regression": {"rows": 50_000, "columns": 20, "classes": 0, "test_rows": 5_000},
            "many-neighbors": {"rows": 50_000, "columns": 32, "neighbors": 100, "test_rows": 2_000},
            "manhattan": {"rows": 50_000, "columns": 32, "metric": 1, "test_rows": 1_000},
            "cosine": {"rows": 50_000, "columns": 128, "metric": 2, "test_rows": 1_000},
        },
        make_data=make_table,
        cauce=Native("bench-tabular", "knn"),
        peers={
            "scikit-learn": Python(fitting_and_querying("sklearn")),
            "oneDAL": Python(fitting_and_querying("sklearnex"), environment="onedal"),
        },
    )
]
