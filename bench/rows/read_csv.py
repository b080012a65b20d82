"""From a CSV file to a table in memory."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from bench.row import Arrays, Input, Native, Python, Quality, Row, Shape, Work


def make_file(shape: Shape, folder: Path) -> Arrays:
    """Numbers with six decimals, then `categories` columns of text, then any `dates`."""
    import polars as pl

    random = np.random.default_rng(0)
    rows, dates = shape["rows"], shape.get("dates", 0)
    levels = pl.Series([f"level{level}" for level in range(shape["levels"])])
    columns = [
        pl.Series(random.normal(size=rows)) for _ in range(shape["columns"] - shape["categories"] - dates)
    ]
    columns += [levels.gather(random.integers(len(levels), size=rows)) for _ in range(shape["categories"])]
    columns += [pl.from_epoch(pl.Series(random.integers(2**31, size=rows))) for _ in range(dates)]
    frame = pl.DataFrame({f"x{position}": column for position, column in enumerate(columns)})
    blank = random.random((len(columns), rows)) < shape.get("missing_percent", 0) / 100
    frame = frame.select(column.scatter(np.flatnonzero(blank[i]), None) for i, column in enumerate(frame))
    frame.write_csv(
        folder / "table.csv",
        float_precision=6,
        datetime_format="%F %T",
        quote_style="non_numeric" if shape.get("quoted") else "necessary",
    )
    return {"unused": np.zeros(1)}


def first_column(frame: Any) -> Quality:
    """Enough to see that two contenders read the same table."""
    return {"rows": len(frame), "mean_size": float(np.nan_to_num(np.abs(frame["x0"].to_numpy())).mean())}


def polars(given: Input) -> Work:
    """It reads its number of threads when it is imported."""
    os.environ["POLARS_MAX_THREADS"] = str(given.threads)
    import polars as pl

    has_dates = "dates" in given.shape
    return Work(lambda: pl.read_csv(given.folder / "table.csv", try_parse_dates=has_dates), first_column)


def pandas(given: Input) -> Work:
    """With its default engine, which leaves dates as text."""
    import pandas as pd

    return Work(lambda: pd.read_csv(given.folder / "table.csv"), first_column)


MIXED = {"columns": 30, "categories": 10, "levels": 5}

ROWS = [
    Row(
        name="read-csv",
        goal=0.834,  # 1.2 times a peer's time, since Arrow does cauce's parsing too.
        shapes={
            "standard": MIXED | {"rows": 1_000_000},
            "small": MIXED | {"rows": 1000},
            "wide": MIXED | {"rows": 20_000, "columns": 500, "categories": 100},
            "many-levels": MIXED | {"rows": 300_000, "categories": 3, "levels": 100_000},
            "quoted": MIXED | {"rows": 300_000, "dates": 2, "missing_percent": 10, "quoted": 1},
            "toy": MIXED | {"rows": 200},
        },
        make_data=make_file,
        cauce=Native("bench-io", "read-csv"),
        peers={
            "Arrow": Native("bench-io", "read-csv-arrow"),
            "polars": Python(polars),
            "pandas": Python(pandas),
        },
    )
]
