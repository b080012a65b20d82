"""Raw rows to probabilities, one at a time on one thread. Both sides serve the same scikit-learn pipeline.

A run is 10,000 rows, so 1 ms is 100 ns a row. The percentiles time each row alone, and so include a reading
of the clock.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import numpy as np

from bench.row import Arrays, Native, Row, Shape
from bench.tables import make_table


def serving(module: str, name: str, **options: int) -> Callable[[Shape, Path], Arrays]:
    """Fits the pipeline that ends in this estimator, and writes it for cauce and for ONNX Runtime."""

    def make_data(shape: Shape, folder: Path) -> Arrays:
        import pandas as pd
        from skl2onnx import to_onnx
        from skl2onnx.common.data_types import FloatTensorType, StringTensorType
        from sklearn.compose import make_column_transformer
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder, StandardScaler

        from cauce_export import export

        # Three clusters a class need six columns, so one more is made than is served.
        arrays = make_table({**shape, "columns": shape["columns"] + 1}, folder)
        texts = shape["categories"]
        numbers = shape["columns"] - texts
        for part in ("train_x", "test_x"):
            arrays[part] = arrays[part][1:]
            arrays[part][:numbers:2, ::10] = np.nan
        frame = pd.DataFrame(arrays.pop("train_x").T).add_prefix("x")
        for column in frame.columns[numbers:]:
            frame[column] = "level" + frame[column].astype(int).astype(str)
        estimator = getattr(import_module(module), name)(**options)
        prepare = make_column_transformer(
            (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), list(range(numbers))),
            (
                OneHotEncoder(handle_unknown="ignore", sparse_output=False),
                list(range(numbers, numbers + texts)),
            ),
        )
        pipeline = make_pipeline(prepare, estimator).fit(frame, arrays.pop("train_y"))
        export(pipeline, frame, folder / "model.cauce")
        # One tensor for each type, and no map of labels, is the fastest graph.
        inputs = [("numbers", FloatTensorType([1, numbers])), ("texts", StringTensorType([1, texts]))]
        graph = to_onnx(pipeline, initial_types=inputs, options={id(estimator): {"zipmap": False}})
        (folder / "model.onnx").write_bytes(graph.SerializeToString())
        return arrays

    return make_data


FIELDS = {"rows": 10_000, "columns": 5, "categories": 2, "levels": 4}
MAKERS = {
    "serve-linear": (10, serving("sklearn.linear_model", "LogisticRegression", max_iter=1000)),
    "serve-forest": (3, serving("sklearn.ensemble", "RandomForestClassifier", max_depth=10, random_state=0)),
}

ROWS = [
    Row(
        name=name,
        goal=goal,
        shapes={
            "standard": FIELDS,
            "toy": FIELDS | {"rows": 100, "test_rows": 20},
            "wide": FIELDS | {"rows": 3000, "columns": 200, "categories": 20},
            "multiclass": FIELDS | {"columns": 12, "classes": 10},
            "many-levels": FIELDS | {"levels": 500},
        },
        make_data=make_data,
        cauce=Native("bench-serving", "by-name"),
        variants={
            "cauce, by slot": Native("bench-serving", "by-slot"),
            "cauce, from JSON": Native("bench-serving", "json"),
        },
        peers={"ONNX Runtime": Native("bench-onnx", "row")},
    )
    for name, (goal, make_data) in MAKERS.items()
]
