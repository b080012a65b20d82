"""From a mixed table with missing cells to a dense matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.row import Input, Native, Python, Quality, Row, Work
from bench.tables import make_table


def size_of(output: NDArray[Any]) -> Quality:
    """Enough to see that two contenders made the same matrix."""
    sizes = (
        np.nan_to_num(np.abs(output[begin : begin + 10_000])).sum() for begin in range(0, len(output), 10_000)
    )
    return {"columns": output.shape[1], "mean_size": float(sum(sizes) / output.size)}


def scikit_learn(given: Input) -> Work:
    """On a DataFrame whose nominal columns are categoricals, as a Table's are."""
    import pandas as pd
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    frame = pd.DataFrame(given.arrays.pop("train_x").T).rename(columns=str)
    numeric, nominal = np.split(frame.columns.to_numpy(), [-given.shape["categories"]])
    levels = [f"level{level}" for level in range(given.shape["levels"])]
    for name in nominal:
        frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), levels)
    step = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()), numeric),
        # A missing cell is a level by itself here, which spares scikit-learn an imputer.
        (OneHotEncoder(sparse_output=False), nominal),
    )
    return Work(lambda: step.fit_transform(frame), size_of)


MIXED = {"columns": 30, "categories": 10, "levels": 5, "missing_percent": 10, "test_rows": 1}

ROWS = [
    Row(
        name="prepare",
        goal=10,
        shapes={
            "standard": MIXED | {"rows": 1_000_000},
            "small": MIXED | {"rows": 1000},
            "wide": MIXED | {"rows": 5000, "columns": 500, "categories": 100},
            "many-levels": MIXED | {"rows": 50_000, "levels": 100},
            "toy": MIXED | {"rows": 200},
        },
        make_data=make_table,
        cauce=Native("bench-tabular", "prepare"),
        peers={"scikit-learn": Python(scikit_learn)},
    )
]
