"""Estimators other than trees, and those that wrap another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import calibration, compose, dummy, linear_model, model_selection, neighbors, neural_network, svm

from cauce_export.conversion import (
    ExportError,
    around,
    convert,
    converts,
    estimator,
    in_turn,
    level_of,
    numbers,
    refuse,
)
from cauce_export.fields import Field
from cauce_export.model_file import Column, Step

MOST_DENSE_LEVELS = 8


def linear(step: Any, name: str, inputs: Sequence[Field], coefficients: Any, intercepts: Any) -> Step:
    """A linear model with a row of coefficients for each score."""
    rows = np.atleast_2d(numbers(step, coefficients))
    if len(rows) > 1 and not hasattr(step, "classes_"):
        raise ExportError(f"{type(step).__name__} has several targets; cauce predicts one")
    return estimator(step, name, inputs, {"coefficients": rows, "intercepts": numbers(step, intercepts)})


@converts(
    linear_model.LogisticRegression,
    linear_model.LinearRegression,
    linear_model.Ridge,
    linear_model.Lasso,
    linear_model.ElasticNet,
    reads="solver",
)
def convert_linear(step: Any, inputs: Sequence[Field]) -> Step:
    if len(getattr(step, "classes_", ())) > 2 and step.solver == "liblinear":
        raise refuse(step, "solver", "its classes are one against the rest, and cauce's are multinomial")
    return linear(step, type(step).__name__, inputs, step.coef_, step.intercept_)


@converts(neural_network.MLPClassifier, neural_network.MLPRegressor, reads="activation solver")
def convert_perceptron(step: Any, inputs: Sequence[Field]) -> Step:
    if step.out_activation_ == "logistic" and step.n_outputs_ > 1:
        raise ExportError("MLPClassifier has several targets; cauce predicts one")
    parts = {}
    for i, (weights, biases) in enumerate(zip(step.coefs_[:-1], step.intercepts_, strict=False)):
        learned = {
            "coefficients": numbers(step, weights.T),
            "intercepts": numbers(step, biases),
            "activation": ["identity", "logistic", "tanh", "relu"].index(step.activation),
        }
        parts[f"layer{i}"] = Step("ImportedLayer", inputs, learned)
        inputs = [Field(f"unit{unit}", "number") for unit in range(len(biases))]
    name = "LogisticRegression" if hasattr(step, "classes_") else "LinearRegression"
    return in_turn(parts | {"output": linear(step, name, inputs, step.coefs_[-1].T, step.intercepts_[-1])})


@converts(dummy.DummyClassifier, dummy.DummyRegressor, reads="strategy")
def convert_dummy(step: Any, _inputs: Sequence[Field]) -> Step:
    converted = estimator(step, type(step).__name__, [], {})
    if converted.kind == "regressor":
        return replace(converted, learned={"mean": numbers(step, step.constant_).item()})
    if step.strategy in ("stratified", "uniform"):
        raise refuse(step, "strategy", "its answers are random")
    return replace(converted, learned={"probabilities": numbers(step, step.predict_proba([[0]])[0])})


def by_field(rows: NDArray[np.float64], inputs: Sequence[Field]) -> list[NDArray[np.float64]]:
    """The features of each field."""
    return np.split(rows, np.cumsum([len(field.features) for field in inputs])[:-1], axis=1)


def codes_of(features: NDArray[np.float64]) -> NDArray[np.int32]:
    """A one-hot column's codes."""
    return np.asarray(features @ np.arange(1, features.shape[1] + 1) - 1, np.int32)


@converts(
    neighbors.KNeighborsClassifier,
    neighbors.KNeighborsRegressor,
    neighbors.NearestNeighbors,
    reads="n_neighbors weights metric p",
)
def convert_neighbors(step: Any, inputs: Sequence[Field]) -> Step:
    metrics = {"euclidean": 0, "l2": 0, "manhattan": 1, "cityblock": 1, "l1": 1, "cosine": 2}
    if step.effective_metric_ not in metrics:
        raise refuse(step, "p" if step.metric == "minkowski" else "metric")
    rows = numbers(step, step._fit_X)
    dense, coded = [rows[:, :0]], [np.empty((len(rows), 0), np.int32)]
    for features in by_field(rows, inputs):
        if features.shape[1] > MOST_DENSE_LEVELS:
            coded.append(codes_of(features)[:, None])
        else:
            dense.append(features)
    learned = {
        "n_neighbors": step.n_neighbors,
        "metric": metrics[step.effective_metric_],
        "algorithm": 0,
        "numbers": np.hstack(dense),
        "codes": np.hstack(coded),
        "source_rows": np.arange(len(rows), dtype=np.uint64),
        "ids": {"names": []},
    }
    if isinstance(step, neighbors.NearestNeighbors):
        return Step("NearestNeighbors", inputs, learned)
    if step.weights not in (None, "uniform", "distance"):
        raise refuse(step, "weights")
    if step._y.size > len(rows):
        raise ExportError(f"{type(step).__name__} has several targets; cauce predicts one")
    known = (
        {"labels": step._y.astype(np.int32)}
        if hasattr(step, "classes_")
        else {"targets": numbers(step, step._y)}
    )
    return estimator(
        step, type(step).__name__, inputs, learned | known | {"weights": int(step.weights == "distance")}
    )


@converts(svm.SVC, svm.SVR, reads="kernel degree gamma coef0 probability decision_function_shape")
def convert_svm(step: Any, inputs: Sequence[Field]) -> Step:
    kernels = ["linear", "rbf", "poly"]
    if step.kernel not in kernels:
        raise refuse(step, "kernel")
    if step.kernel == "poly" and not 1 <= step.degree <= 100:
        raise refuse(step, "degree")
    if step._gamma <= 0 and step.kernel != "linear":
        raise refuse(step, "gamma")
    fields = [replace(field, type="number") if field.type == "integer" else field for field in inputs]
    vectors: dict[str, Any] = {"names": [field.name for field in fields]}
    for i, features in enumerate(by_field(numbers(step, step.support_vectors_), fields)):
        vectors[str(i)] = Column(
            fields[i], codes_of(features) if fields[i].type == "one_hot" else features[:, 0]
        )
    counts = step.n_support_ if isinstance(step, svm.SVC) else [len(step.support_)]
    sign = -1 if len(counts) > 2 else 1  # In cauce a positive value always favours a pair's second class.
    learned = {
        "kernel": kernels.index(step.kernel),
        "gamma": float(step._gamma or 1),
        "coef0": float(step.coef0),
        "degree": step.degree if step.kernel == "poly" else 1,
        "vectors": vectors,
        "source_rows": step.support_.astype(np.uint64),
        "counts": np.array(counts, np.uint64),
        "dual_coef": sign * numbers(step, step.dual_coef_),
        "intercepts": sign * numbers(step, step.intercept_),
        "coef": sign * numbers(step, step.coef_ if step.kernel == "linear" else []),
    }
    if not hasattr(step, "predict_proba"):
        return estimator(step, type(step).__name__, fields, learned)
    return estimator(
        step,
        "ImportedSVC",
        fields,
        learned | {"sigmoids": numbers(step, np.column_stack([-step._probA, step._probB]))},
    )


@converts(model_selection.GridSearchCV, model_selection.RandomizedSearchCV, reads="estimator")
def convert_search(step: Any, inputs: Sequence[Field]) -> Step:
    if not step.refit:
        raise refuse(step, "refit", "it holds no fitted model")
    return convert(step.best_estimator_, inputs)


@converts(
    model_selection.FixedThresholdClassifier,
    model_selection.TunedThresholdClassifierCV,
    reads="estimator threshold pos_label response_method",
)
def convert_threshold(step: Any, inputs: Sequence[Field]) -> Step:
    fitted = getattr(step, "estimator_", step.estimator)
    if step.response_method == "decision_function" or not hasattr(fitted, "predict_proba"):
        raise refuse(step, "response_method", "cauce sets thresholds on probabilities only")
    inner = convert(fitted, inputs)
    is_tuned = hasattr(step, "best_threshold_")
    threshold = step.best_threshold_ if is_tuned else 0.5 if step.threshold == "auto" else step.threshold
    label = step._curve_scorer._get_pos_label() if is_tuned else step.pos_label
    positive = 1 if label is None else list(fitted.classes_).index(label)
    converted = around(
        "ThresholdClassifier",
        inner.inputs,
        {"estimator": inner},
        inner,
        threshold=float(threshold),
        positive=positive,
    )
    assert inner.classes
    return replace(converted, positive=level_of(fitted.classes_[positive], inner.classes.field))


def last_of(step: Step) -> Step:
    """The step that ends a pipeline."""
    return last_of(list(step.parts.values())[-1]) if step.name == "Pipeline" else step


@converts(calibration.CalibratedClassifierCV, reads="estimator method")
def convert_calibration(step: Any, inputs: Sequence[Field]) -> Step:
    if step.method not in ("sigmoid", "isotonic"):
        raise refuse(step, "method")
    parts = {}
    learned: dict[str, Any] = {"is_isotonic": step.method == "isotonic"}
    for i, member in enumerate(step.calibrated_classifiers_):
        fitted = member.estimator
        fitted = fitted.estimator if type(fitted).__name__ == "FrozenEstimator" else fitted
        parts[f"member{i}"] = inner = convert(fitted, inputs)
        # cauce recovers a decision value from the probabilities, which it can for two classes.
        has_margin = hasattr(fitted, "decision_function")
        name = last_of(inner).name
        if len(fitted.classes_) < len(step.classes_) or (
            has_margin and (len(step.classes_) > 2 or name == "ImportedSVC")
        ):
            raise refuse(step, "estimator", "cauce cannot calibrate its decision values for these classes")
        learned["margin_per_log_odds"] = 0 if not has_margin else 0.5 if name == "SVC" else 1
        for k, curve in enumerate(member.calibrators):
            knots, values = (
                (curve.X_thresholds_, curve.y_thresholds_)
                if step.method == "isotonic"
                else ([0, 1], [-curve.b_, -curve.b_ - curve.a_])
            )
            learned[f"{i}.{k}"] = {"knots": numbers(step, knots), "values": numbers(step, values)}
    return around("ImportedCalibration", inner.inputs, parts, inner, **learned)


@converts(compose.TransformedTargetRegressor, reads="regressor transformer")
def convert_transformed_target(step: Any, inputs: Sequence[Field]) -> Step:
    inner = convert(step.regressor_, inputs)
    transformer = convert(step.transformer_, [Field("target", "number")])
    if not transformer.name.endswith(("Scaler", "PowerTransformer", "Passthrough")):
        raise refuse(step, "transformer", "cauce's inverse of it is not the same")
    return around(
        "TransformedTargetRegressor", inner.inputs, {"estimator": inner, "transformer": transformer}, inner
    )
