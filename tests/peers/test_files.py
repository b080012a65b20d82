"""Files that polars writes read as the same table in CSV does, and polars reads what cauce writes."""

import json

import numpy as np
import polars as pl
import pytest


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    rows = 500
    table = pl.DataFrame(
        {
            "amount": random.lognormal(size=rows),
            "count": pl.Series(random.integers(99, size=rows), dtype=pl.UInt8),
            "town": pl.Series(random.choice(["León", "Lugo", 'a "b", c'], rows), dtype=pl.Categorical),
            "seen": pl.from_epoch(pl.Series(random.integers(2**31, size=rows))),
            "paid": random.random(rows) < 0.5,
        }
    )
    return table.with_columns(
        pl.when(pl.Series(random.random(rows) < 0.9)).then(pl.col(name)) for name in table.columns[:4]
    )


@pytest.mark.parametrize("writer", ["write_csv", "write_parquet", "write_ndjson"])
def test_each_format_is_described_as_numpy_describes_it(cauce, frame, tmp_path, writer):
    getattr(frame, writer)(tmp_path / "table")
    found = {
        row["column"]: row
        for row in json.loads(cauce("inspect", tmp_path / "table", "--json"))["description"]
    }
    assert [row["type"] for row in found.values()] == [
        "number",
        "integer",
        "category",
        "timestamp",
        "category",
    ]
    assert [row["missing_share"] for row in found.values()] == [column.null_count() / 500 for column in frame]
    assert found["seen"]["values"].startswith(f"{frame['seen'].min()} to {frame['seen'].max()}")
    for name in ["amount", "count"]:
        expected = np.quantile(frame[name].drop_nulls().to_numpy(), [0, 0.25, 0.5, 0.75, 1])
        np.testing.assert_allclose(
            [found[name][key] for key in ["min", "q25", "median", "q75", "max"]], expected
        )


def test_polars_reads_the_same_predictions_from_each_format(cauce, frame, tmp_path):
    frame.write_parquet(tmp_path / "table")
    cauce("fit", tmp_path / "table", "--target", "paid", "--model", "logistic", "-o", tmp_path / "model")
    for name in ["p.parquet", "p.csv.gz"]:
        cauce("predict", tmp_path / "model", tmp_path / "table", "-o", tmp_path / name)
    from_text = pl.read_csv(tmp_path / "p.csv.gz", schema_overrides={"prediction": pl.String})
    assert len(from_text) == len(frame)
    assert pl.read_parquet(tmp_path / "p.parquet").equals(from_text)
