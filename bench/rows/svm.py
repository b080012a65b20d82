"""Support vector machines. Like the peers by default, the judged cauce does not calibrate probabilities."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from bench.row import Input, Native, Python, Row, Shape, Work
from bench.tables import fitting, make_table, predicting

KERNELS = ["linear", "rbf", "poly"]

SHAPES: dict[str, Shape] = {
    "standard": {"rows": 20_000, "columns": 20},
    "toy": {"rows": 500, "columns": 8, "test_rows": 100},
    "small": {"rows": 1_000, "columns": 20, "test_rows": 1_000},
    "wide": {"rows": 4_000, "columns": 500, "test_rows": 1_000},
    "very-wide": {"rows": 300, "columns": 2_000, "test_rows": 200},
    "low-dimensional": {"rows": 10_000, "columns": 6, "test_rows": 5_000},
    "multiclass": {"rows": 10_000, "columns": 20, "classes": 10, "test_rows": 2_000},
    "regression": {"rows": 10_000, "columns": 20, "classes": 0, "test_rows": 2_000},
    "polynomial": {"rows": 10_000, "columns": 20, "kernel": 2, "test_rows": 5_000},
    "linear": {"rows": 3_000, "columns": 20, "kernel": 0},
}


def machine_of(library: str) -> Callable[[Input], Any]:
    """Makes the estimator of scikit-learn, or of a library with its interface."""

    def make(given: Input) -> Any:
        svm = import_module(f"{library}.svm")
        machine = svm.SVR if given.shape.get("classes") == 0 else svm.SVC
        return machine(kernel=KERNELS[given.shape.get("kernel", 1)])

    return make


def peers(timing: Callable[[Callable[[Input], Any]], Callable[[Input], Work]]) -> dict[str, Native | Python]:
    """Both peers, timed in the same way."""
    return {
        "scikit-learn": Python(timing(machine_of("sklearn"))),
        "oneDAL": Python(timing(machine_of("sklearnex")), environment="onedal"),
    }


ROWS = [
    Row(
        name="svm",
        goal=2,
        shapes=SHAPES,
        make_data=make_table,
        cauce=Native("bench-tabular", "svm"),
        peers=peers(fitting),
        variants={"cauce, calibrated": Native("bench-tabular", "svm-calibrated")},
    ),
    Row(
        name="svm-predict",
        goal=2,
        shapes=SHAPES,
        make_data=make_table,
        cauce=Native("bench-tabular", "svm-predict"),
        peers=peers(predicting),
    ),
]
