import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn import model_selection as ms


@pytest.mark.parametrize("seed", range(12))
def test_splitters_give_the_same_rows(tmp_path, seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(60, 200))
    # Equal classes make ties that scikit-learn breaks at random.
    labels = random.permutation(np.arange(rows) % (2 + seed % 5)) if seed % 2 else random.integers(0, 3, rows)
    table = pd.DataFrame({"x": np.arange(rows), "label": labels, "group": random.integers(0, 25, rows)})
    table.to_csv(tmp_path / "table.csv", index=False)
    splitters = [
        kind(1, test_size=0.3, random_state=seed)
        for kind in (ms.ShuffleSplit, ms.StratifiedShuffleSplit, ms.GroupShuffleSplit)
    ]
    for options in ({}, {"shuffle": True, "random_state": seed}):
        splitters += [kind(4, **options) for kind in (ms.KFold, ms.StratifiedKFold, ms.GroupKFold)]
    splitters.append(ms.TimeSeriesSplit(3, gap=2, max_train_size=30))
    expected = [
        [train.tolist(), test.tolist()]
        for each in splitters
        for train, test in each.split(table, labels, table["group"] if "Group" in repr(each) else None)
    ]

    program = Path(__file__).parents[2] / "build/bin/print_splits"
    lines = subprocess.check_output([program, tmp_path / "table.csv", str(seed)]).splitlines()
    for (name, *found), fold in zip(map(json.loads, lines), expected, strict=True):
        assert found == fold, name


def test_weighted_scores(fit, cauce, numbers, tmp_path):
    x, weights = numbers(0), np.random.default_rng(0).uniform(0, 3, 200)
    y = x["x0"] * 10 + np.random.default_rng(1).normal(size=200)

    def scores(model):
        return json.loads(cauce("evaluate", model.path, tmp_path / "train.csv", "--json"))

    model = fit("Ridge", x, y, weights)
    predicted = model.apply(x)["prediction"]
    peers = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    assert scores(model)["scores"] == pytest.approx(
        {name: f(y, predicted, sample_weight=weights) for name, f in peers.items()}
    )

    y = pd.cut(y, 3, labels=False)
    model = fit("LogisticRegression", x, y, weights)
    predicted, found = model.apply(x)["prediction"], scores(model)
    assert found["scores"] == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, predicted, sample_weight=weights),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted, sample_weight=weights),
            "log_loss": metrics.log_loss(y, model.probabilities(x), sample_weight=weights),
        }
    )
    np.testing.assert_allclose(
        found["confusion"]["counts"], metrics.confusion_matrix(y, predicted, sample_weight=weights)
    )
