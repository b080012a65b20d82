"""Saves a model and its outputs here for each step that has none yet. It never changes a file that is here.

After `./dev build`, with the peers' Python: PYTHONPATH=python python tests/saved/add.py
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.svm import SVC

from cauce_export import export

HERE = Path(__file__).parent
CAUCE = HERE.parents[1] / "build/bin/cauce"
SMALL = {"n_estimators": 2, "max_depth": 3, "hidden_layer_sizes": [3], "n_quantiles": 8, "k": 3}


def cauce(*arguments):
    return subprocess.check_output([CAUCE, *arguments], text=True)


def raw_rows(seed, count, colours):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"size": random.normal(size=count).round(3), "price": random.lognormal(size=count).round(2)}
    )
    rows["colour"] = random.choice(colours, count)
    rows["sold"] = (pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 900, count), "D")).astype(
        str
    )
    rows["amount"] = (rows["size"] + rows.price + (rows.colour == "red")).round(3)
    rows["label"] = np.where(rows.amount > 1.4, "yes", "no")
    rows.loc[::5, "size"] = np.nan
    return rows


def step(name, *parts, **options):
    return {"step": name, "options": options} | ({"parts": list(parts)} if parts else {})


def pipeline_for(last):
    """The step, after all that it needs to read raw rows."""
    numbers = step(
        "Pipeline", step("DateParts", extract=["month"]), step("SimpleImputer"), step("StandardScaler")
    )
    encoder = last if last["step"].endswith("Encoder") else step("OneHotEncoder")
    prepare = step(
        "ColumnTransformer",
        numbers | {"columns": ["size", "price", "sold"]},
        encoder | {"columns": ["colour"]},
    )
    return step("Pipeline", prepare, *([] if encoder is last else [last]))


def imported():
    """Pipelines with the steps that only cauce_export writes."""
    for name, estimator in {
        "ImportedSVC": SVC(probability=True, random_state=0),
        "ImportedLayer": MLPClassifier((3,), random_state=0),
        "ImportedCalibration": CalibratedClassifierCV(
            RandomForestClassifier(2, max_depth=2, random_state=0), cv=2
        ),
    }.items():
        prepare = make_column_transformer(
            (SimpleImputer(), ["size", "price"]),
            (OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=2), ["colour"]),
            (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=7), ["colour"]),
        )
        yield name, make_pipeline(prepare, estimator)


def fit(name, listing, train, folder):
    """Fits the step that `cauce options` lists like this."""
    options = {option: value for option, value in SMALL.items() if f"`{option}=" in listing}
    if name.startswith("Hist"):
        options |= {"max_iter": 3, "min_samples_leaf": 3}
    (folder / "spec.json").write_text(json.dumps(pipeline_for(step(name, **options))))
    train.to_csv(folder / "train.csv", index=False)
    target = (
        "amount"
        if name.endswith(("Regressor", "LinearRegression", "Ridge", "Lasso", "Net", "SVR"))
        else "label"
    )
    cauce(
        "fit",
        folder / "train.csv",
        "--spec",
        folder / "spec.json",
        "--target",
        target,
        "-o",
        HERE / f"{name}.cauce",
    )


def main():
    train = raw_rows(0, 30, ["red", "green", "blue"])
    if not (HERE / "rows.csv").exists():
        raw_rows(1, 6, ["red", "blue", "pink"]).iloc[:, :4].to_csv(HERE / "rows.csv", index=False)
    listings = dict(section.split("\n", 1) for section in cauce("options").split("## ")[1:])
    for name in listings.keys() - {
        "Pipeline",
        "ColumnTransformer",
        "Drop",
    }:  # The first two are in every file.
        if not (HERE / f"{name}.cauce").exists():
            with tempfile.TemporaryDirectory() as folder:
                fit(name, listings[name], train, Path(folder))
    for name, pipeline in imported():
        if not (HERE / f"{name}.cauce").exists():
            export(pipeline.fit(train.iloc[:, :3], train.label), train, HERE / f"{name}.cauce")
    for path in HERE.glob("*.cauce"):
        if not path.with_suffix(".csv").exists():
            cauce("predict", path, HERE / "rows.csv", "-o", path.with_suffix(".csv"))


if __name__ == "__main__":
    main()
