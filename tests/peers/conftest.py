"""Drives the `cauce` program, so that any registered step can be compared with its Python peer."""

import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def run(*arguments):
    done = subprocess.run([ROOT / "build/bin/cauce", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Model:
    """A model file."""

    def __init__(self, path):
        self.path = path

    def apply(self, frame):
        """A transformer's features, or an estimator's `prediction` and `probability_<label>` columns."""
        data = self.path.with_name("new.csv")
        frame.to_csv(data, index=False)
        return pd.read_csv(io.StringIO(run("predict", self.path, data)), float_precision="round_trip")

    def probabilities(self, frame):
        return self.apply(frame).filter(like="probability_").to_numpy()

    def statistics(self, path=""):
        steps = json.loads(run("inspect", self.path, "--json"))["steps"]
        return pd.DataFrame(next(step for step in steps if step["path"] == path)["statistics"])


@pytest.fixture
def cauce():
    """Runs the program and returns what it prints."""
    return run


@pytest.fixture
def fit(tmp_path):
    """fit("Ridge", x, y, weights, alpha=2) fits a step on a DataFrame. `parts` are as in a --spec file."""

    def fitted(step, x, y=None, weights=None, parts=None, **options):
        spec = {"step": step, "options": options} | ({"parts": parts} if parts else {})
        (tmp_path / "spec.json").write_text(json.dumps(spec))
        roles = {
            role: values for role, values in {"target": y, "weight": weights}.items() if values is not None
        }
        x.assign(**roles).to_csv(tmp_path / "train.csv", index=False)
        flags = [word for role in roles for word in (f"--{role}", role)]
        run(
            "fit",
            tmp_path / "train.csv",
            "--spec",
            tmp_path / "spec.json",
            *flags,
            "-o",
            tmp_path / "model.cauce",
        )
        return Model(tmp_path / "model.cauce")

    return fitted


@pytest.fixture
def numbers():
    """numbers(seed, rows, columns) is a table of correlated, skewed and tied columns on unlike scales."""

    def table(seed, rows=200, columns=5, missing=0.0):
        random = np.random.default_rng(seed)
        cells = random.normal(size=(rows, columns)) + 0.7 * random.normal(size=(rows, 1))
        cells[:, 1::4] = np.exp(cells[:, 1::4])
        cells[:, 2::4] = np.round(cells[:, 2::4])
        cells *= 10.0 ** (np.arange(columns) % 3 - 1)
        cells[random.random(cells.shape) < missing] = np.nan
        return pd.DataFrame(cells, columns=[f"x{i}" for i in range(columns)])

    return table
