import json
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import calibration, linear_model, metrics
from sklearn import model_selection as ms


def answers(table, folder, *arguments):
    table.to_csv(folder / "table.csv", index=False)
    program = Path(__file__).parents[2] / "build/bin/selection_answers"
    return map(json.loads, subprocess.check_output([program, folder / "table.csv", *arguments]).splitlines())


@pytest.mark.parametrize("seed", range(12))
def test_splitters_give_the_same_rows(tmp_path, seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(60, 200))
    # Equal classes make ties that scikit-learn breaks at random.
    labels = random.permutation(np.arange(rows) % (2 + seed % 5)) if seed % 2 else random.integers(0, 3, rows)
    table = pd.DataFrame({"x": np.arange(rows), "label": labels, "group": random.integers(0, 25, rows)})
    splitters = [
        kind(3, test_size=0.3, random_state=seed)
        for kind in (ms.ShuffleSplit, ms.StratifiedShuffleSplit, ms.GroupShuffleSplit)
    ]
    for options in ({}, {"shuffle": True, "random_state": seed}):
        splitters += [
            kind(4, **options)
            for kind in (ms.KFold, ms.StratifiedKFold, ms.GroupKFold, ms.StratifiedGroupKFold)
        ]
    splitters += [
        kind(n_splits=4, n_repeats=3, random_state=seed)
        for kind in (ms.RepeatedKFold, ms.RepeatedStratifiedKFold)
    ]
    splitters += [
        ms.TimeSeriesSplit(3, gap=2, max_train_size=30),
        ms.LeaveOneOut(),
        ms.LeaveOneGroupOut(),
        ms.PredefinedSplit(table["group"] % 4 * 2 - 1),
    ]
    expected = [
        [train.tolist(), test.tolist()]
        for each in splitters
        for train, test in each.split(table, labels, table["group"] if "Group" in repr(each) else None)
    ]

    for (name, *found), fold in zip(answers(table, tmp_path, str(seed)), expected, strict=True):
        assert found == fold, name


@pytest.mark.parametrize("seed", range(4))
def test_curves_and_the_report(tmp_path, seed):
    random = np.random.default_rng(seed)
    truth, predicted = random.choice(["a", "b", "c"], (2, 300))
    positive = truth == "b"
    scores = np.round(random.beta(1 + positive, 2), 2)  # Rounding makes ties.
    weighted = {"sample_weight": random.uniform(0.1, 3, 300)}
    table = pd.DataFrame(
        {"truth": truth, "predicted": predicted, "score": scores, "weight": weighted["sample_weight"]}
    )
    precisions, recalls, _ = metrics.precision_recall_curve(positive, scores, **weighted)
    shares, probabilities = calibration.calibration_curve(positive, scores, n_bins=8)
    counts = np.bincount(np.searchsorted(np.arange(1, 8) / 8, scores))
    expected = [
        *metrics.roc_curve(positive, scores, drop_intermediate=False, **weighted)[:2],
        precisions[-2::-1],
        recalls[-2::-1],
        probabilities,
        shares,
        counts[counts > 0],
        *metrics.precision_recall_fscore_support(truth, predicted, **weighted),
        [
            metrics.roc_auc_score(positive, scores, **weighted),
            metrics.average_precision_score(positive, scores, **weighted),
            metrics.brier_score_loss(positive, scores, **weighted),
            metrics.matthews_corrcoef(truth, predicted, **weighted),
            metrics.precision_score(positive, predicted == "b", **weighted),
            metrics.recall_score(truth, predicted, average="macro", **weighted),
            metrics.f1_score(truth, predicted, average="weighted", **weighted),
        ],
    ]
    for found, wanted in zip(answers(table, tmp_path), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-12)


def peer_metrics(classes):
    """By cauce's name, each metric and whether it reads probabilities."""
    if classes == 0:
        return {
            "rmse": (metrics.root_mean_squared_error, False),
            "mse": (metrics.mean_squared_error, False),
            "mae": (metrics.mean_absolute_error, False),
            "median_ae": (metrics.median_absolute_error, False),
            "max_error": (lambda y, p, sample_weight: metrics.max_error(y, p), False),
            "mape": (metrics.mean_absolute_percentage_error, False),
            "r2": (metrics.r2_score, False),
            "explained_variance": (metrics.explained_variance_score, False),
        }
    averages = {f"_{name}": name for name in ("macro", "micro", "weighted")} | (
        {"": "binary"} if classes == 2 else {}
    )
    return {
        "accuracy": (metrics.accuracy_score, False),
        "balanced_accuracy": (metrics.balanced_accuracy_score, False),
        "mcc": (metrics.matthews_corrcoef, False),
        "log_loss": (metrics.log_loss, True),
        "brier": (metrics.brier_score_loss, True),
        "roc_auc": (partial(metrics.roc_auc_score, multi_class="ovr"), True),
        "average_precision": (metrics.average_precision_score, True),
    } | {
        name + suffix: (partial(getattr(metrics, f"{name}_score"), average=average), False)
        for name in ("precision", "recall", "f1")
        for suffix, average in averages.items()
    }


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_weighted_cross_validation(cauce, numbers, tmp_path, classes):
    x, weights = numbers(0, 300), np.random.default_rng(0).uniform(0.1, 3, 300)
    y = x["x0"] * 10 + np.random.default_rng(1).normal(size=300)
    y = (pd.qcut(y, classes, labels=False) if classes else y).to_numpy()
    x.assign(y=y, w=weights).to_csv(tmp_path / "table.csv", index=False)
    peer = (
        linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-10)
        if classes
        else linear_model.Ridge()
    )
    (tmp_path / "spec.json").write_text(json.dumps({"step": type(peer).__name__}))
    scorers = peer_metrics(classes)
    flags = [
        "--target",
        "y",
        "--weight",
        "w",
        "--spec",
        tmp_path / "spec.json",
        "--metric",
        ",".join(scorers),
    ]
    found = json.loads(cauce("cv", tmp_path / "table.csv", *flags, "--seed", "3", "--json"))["folds"]

    folds = (ms.StratifiedKFold if classes else ms.KFold)(shuffle=True, random_state=3).split(x, y)
    for fold, (train, test) in zip(found, folds, strict=True):
        peer.fit(x.iloc[train], y[train], weights[train])
        for name, (metric, reads_probabilities) in scorers.items():
            given = (peer.predict_proba if reads_probabilities else peer.predict)(x.iloc[test])
            given = given[:, 1] if reads_probabilities and classes == 2 else given
            assert fold[name] == pytest.approx(
                metric(y[test], given, sample_weight=weights[test]), abs=1e-5
            ), name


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
