"""Seeded tables for the rows that fit and predict. tabular/tasks.cpp reads them on the C++ side.

A shape has `rows` and `columns`, and may have `test_rows` (10,000), `classes` (2; 0 is regression),
`missing_percent`, and `categories`: how many of the last columns hold codes below `levels`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.row import Arrays, Input, Quality, Shape, Work


def make_table(shape: Shape, _folder: Path) -> Arrays:
    """Training and test arrays, with the features stored column after column."""
    from sklearn.datasets import make_classification, make_friedman1

    rows, columns, classes = shape["rows"], shape["columns"], shape.get("classes", 2)
    total = rows + shape.get("test_rows", 10_000)
    if classes == 0:
        x, y = make_friedman1(total, columns, noise=1.0, random_state=0)
    else:
        x, y = make_classification(
            total,
            columns,
            n_informative=columns // 2,
            n_classes=classes,
            n_clusters_per_class=3,
            random_state=0,
        )
    random = np.random.default_rng(0)
    for column in range(columns - shape.get("categories", 0), columns):
        edges = np.quantile(x[:, column], np.linspace(0, 1, shape["levels"] + 1)[1:-1])
        x[:, column] = random.permutation(shape["levels"])[np.searchsorted(edges, x[:, column])]
    if "missing_percent" in shape:
        x[random.random(x.shape) < shape["missing_percent"] / 100] = np.nan
    parts = {"train": slice(rows), "test": slice(rows, None)}
    return {f"{part}_x": np.ascontiguousarray(x[cut].T) for part, cut in parts.items()} | {
        f"{part}_y": y[cut] for part, cut in parts.items()
    }


def part_of(given: Input, part: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The features, row after row as the peers like them, and the target. It frees the stored copy."""
    return np.ascontiguousarray(given.arrays.pop(f"{part}_x").T), given.arrays[f"{part}_y"]


def quality_on(model: Any, x: NDArray[Any], y: NDArray[Any]) -> Quality:
    """The scores of a fitted estimator with scikit-learn's interface."""
    if y.dtype == np.float64:
        return {"rmse": float(np.sqrt(np.mean((model.predict(x) - y) ** 2)))}
    quality = {"accuracy": float(np.mean(model.predict(x) == y))}
    if hasattr(model, "predict_proba"):
        given = model.predict_proba(x)[np.arange(len(y)), y].astype(np.float64)
        quality["log_loss"] = float(-np.log(np.maximum(given, 2.0**-52)).mean())
    return quality


def fitting(make: Callable[[Input], Any]) -> Callable[[Input], Work]:
    """Times fitting the estimator that `make` returns."""

    def set_up(given: Input) -> Work:
        train, test = part_of(given, "train"), part_of(given, "test")
        make(given)  # Its imports are not timed.
        return Work(lambda: make(given).fit(*train), lambda model: quality_on(model, *test))

    return set_up


def predicting(make: Callable[[Input], Any]) -> Callable[[Input], Work]:
    """Times the fitted estimator's probabilities, or else its predictions, for the test rows."""

    def set_up(given: Input) -> Work:
        model, (x, y) = make(given).fit(*part_of(given, "train")), part_of(given, "test")
        predict = getattr(model, "predict_proba", model.predict)
        return Work(lambda: predict(x), lambda _: quality_on(model, x, y))

    return set_up
