"""Pipelines and preprocessing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import compose, decomposition, feature_selection, impute, pipeline, preprocessing

from cauce_export.conversion import ExportError, convert, converts, in_turn, level_of, numbers, refuse
from cauce_export.fields import Field, by_feature, distinct, expanded
from cauce_export.model_file import Levels, Step

ROUNDING = 1e-12


def passthrough(inputs: Sequence[Field]) -> Step:
    """The columns as they are."""
    return Step("Passthrough", inputs, outputs=inputs)


def side_by_side(parts: dict[str, Step], inputs: Sequence[Field]) -> Step:
    """A ColumnTransformer, which reads only what its parts read."""
    read = {field.name for part in parts.values() for field in part.inputs}
    outputs = [
        replace(field, name=f"{name}__{field.name}") for name in parts for field in parts[name].outputs
    ]
    used = [field for field in inputs if field.name in read]
    return Step("ColumnTransformer", used, {"prefix_names": True}, outputs, parts=parts)


def after_reading_flags(step: Step, names: set[str]) -> Step:
    """The step, after turning these columns from True and False, which cauce reads as texts, into 1 and 0."""
    flags = [Field(field.name, "category", ("False", "True")) for field in step.inputs if field.name in names]
    if not flags:
        return step
    spellings = Levels(("False", "True", "false", "true", "FALSE", "TRUE", "0", "1"))
    encoding = {"known": spellings, "numbers": np.array([np.nan, *[0, 1] * 4, np.nan])}
    learned = {"refuses_unknown": True} | {str(i): encoding for i in range(len(flags))}
    rest = [field for field in step.inputs if field.name not in names]
    parts = {"flags": Step("ImportedOrdinalEncoder", flags, learned), "rest": passthrough(rest)}
    reading = Step("ColumnTransformer", rest + flags, {"prefix_names": False}, parts=parts)
    return in_turn({"read": reading, "model": step})


def add_part(parts: dict[str, Step], name: str, part: Step) -> None:
    """Adds a part under a name that cauce allows."""
    parts[distinct(name.replace(".", "_"), parts)] = part


@converts(pipeline.Pipeline, reads="steps")
def convert_pipeline(step: Any, inputs: Sequence[Field]) -> Step:
    parts: dict[str, Step] = {}
    for name, inner in step.steps:
        part = passthrough(inputs) if inner in (None, "passthrough") else convert(inner, inputs)
        add_part(parts, name, part)
        inputs = part.outputs
    return in_turn(parts)


@converts(
    compose.ColumnTransformer, reads="transformers remainder sparse_threshold verbose_feature_names_out"
)
def convert_column_transformer(step: Any, inputs: Sequence[Field]) -> Step:
    features = by_feature(inputs)
    parts: dict[str, Step] = {}
    for name, inner, _ in step.transformers_:
        picked = [features[i] for i in step._transformer_to_input_indices[name]]
        if inner == "drop" or not picked:
            continue
        whole = [i for i, place in picked if place == 0]
        if picked != [(i, place) for i in whole for place in range(len(inputs[i].features))]:
            raise ExportError(f"ColumnTransformer's part '{name}' picks only some levels of a one-hot column")
        add_part(parts, name, convert(inner, [inputs[i] for i in whole]))
    return side_by_side(parts, inputs)


@converts(preprocessing.FunctionTransformer, reads="validate accept_sparse feature_names_out")
def convert_identity(_step: Any, inputs: Sequence[Field]) -> Step:
    return passthrough(inputs)


@converts(impute.SimpleImputer, reads="missing_values strategy add_indicator keep_empty_features")
def convert_imputer(step: Any, inputs: Sequence[Field]) -> Step:
    if step.missing_values is None or not pd.isna(step.missing_values):
        raise refuse(step, "missing_values")
    if pd.isna(step.statistics_).any():
        raise refuse(step, "keep_empty_features", "it dropped an empty column, which cauce would keep")
    features = by_feature(inputs)
    fills = {i: fill for (i, _), fill in zip(features, step.statistics_, strict=True)}
    texts = [str(fills[i]) if field.type == "category" else "" for i, field in enumerate(inputs)]
    is_numeric = [field.type in ("number", "integer") for field in inputs]
    if any(isinstance(fills[i], str) for i in np.flatnonzero(is_numeric).tolist()):
        raise refuse(step, "fill_value", "cauce cannot put a text among numbers")
    outputs = [
        replace(field, levels=(*field.levels, text))
        if field.type == "category" and text not in field.levels
        else field
        for field, text in zip(inputs, texts, strict=True)
    ]
    indicated = [inputs[features[i][0]].name for i in step.indicator_.features_] if step.add_indicator else []
    outputs += [Field(f"missingindicator_{name}", "number") for name in indicated]
    filled = numbers(step, [fills[i] if is_numeric[i] else 0 for i in range(len(inputs))])
    return Step("SimpleImputer", inputs, {"numbers": filled, "texts": texts, "indicated": indicated}, outputs)


def scaling(
    step: Any, inputs: Sequence[Field], centers: Any, scales: Any, shift: float = 0, slack: float = 0
) -> Step:
    """(x - centers) / scales + shift, where None leaves that out."""
    outputs = expanded(inputs, slack)
    centers = np.zeros(len(outputs)) if centers is None else numbers(step, centers)
    scales = np.ones(len(outputs)) if scales is None else numbers(step, scales)
    return Step(type(step).__name__, inputs, {"centers": centers, "scales": scales, "shift": shift}, outputs)


@converts(preprocessing.StandardScaler, reads="with_mean with_std")
def convert_standard_scaler(step: Any, inputs: Sequence[Field]) -> Step:
    return scaling(step, inputs, step.mean_ if step.with_mean else None, step.scale_)


@converts(preprocessing.MinMaxScaler, reads="feature_range")
def convert_min_max_scaler(step: Any, inputs: Sequence[Field]) -> Step:
    return scaling(step, inputs, step.data_min_, 1 / step.scale_, float(step.feature_range[0]), ROUNDING)


@converts(preprocessing.MaxAbsScaler, preprocessing.RobustScaler, reads="with_centering with_scaling")
def convert_other_scaler(step: Any, inputs: Sequence[Field]) -> Step:
    return scaling(step, inputs, getattr(step, "center_", None), step.scale_)


def require_float64(step: Any) -> None:
    """Refuses an output type that would make later steps compute with fewer digits."""
    if step.dtype is not None and np.dtype(step.dtype).kind == "f" and np.dtype(step.dtype).itemsize < 8:
        raise refuse(step, "dtype", "cauce computes in float64")


def known_levels(step: Any, field: Field, categories: Any) -> tuple[Levels, list[int | None]]:
    """An encoder's levels, and the position among its `categories` of a missing cell and of each level."""
    if field.type == "one_hot" or field.slack > 0:
        raise ExportError(
            f"{type(step).__name__} reads '{field.name}', whose values cauce may round otherwise"
        )
    is_missing = pd.isna(categories)
    known = Levels(tuple(level_of(value, field) for value in categories[~is_missing]))
    return known, [
        int(is_missing.argmax()) if is_missing.any() else None,
        *np.flatnonzero(~is_missing).tolist(),
    ]


def grouped(step: Any, i: int) -> tuple[list[int], int | None]:
    """The number that each of a column's categories gets, and the one that the infrequent ones share."""
    infrequent = getattr(step, "infrequent_categories_", None)
    rare = pd.Index(step.categories_[i]).isin(
        [] if not infrequent or infrequent[i] is None else infrequent[i]
    )
    shared = int((~rare).sum())
    return np.where(rare, shared, np.cumsum(~rare) - 1).tolist(), shared if rare.any() else None


@converts(preprocessing.OneHotEncoder, reads="drop sparse_output dtype handle_unknown feature_name_combiner")
def convert_one_hot(step: Any, inputs: Sequence[Field]) -> Step:
    require_float64(step)
    learned: dict[str, Any] = {"refuses_unknown": step.handle_unknown == "error"}
    outputs = []
    for i, field in enumerate(inputs):
        known, positions = known_levels(step, field, step.categories_[i])
        groups, shared = grouped(step, i)
        names = {
            groups[at]: name
            for at, name in zip(positions, [distinct("nan", known.texts), *known.texts], strict=True)
            if at is not None
        }
        if shared is not None:
            names[shared] = distinct("infrequent", known.texts)
        if step.drop_idx_ is not None and step.drop_idx_[i] is not None:
            del names[groups[step.drop_idx_[i]]]
        slot_of = {group: slot for slot, group in enumerate(sorted(names))}
        unknown = slot_of.get(shared, -1) if shared is not None and step.handle_unknown != "ignore" else -1
        slots = [unknown if at is None else slot_of.get(groups[at], -1) for at in positions]
        outputs.append(Field(field.name, "one_hot", tuple(names[group] for group in slot_of)))
        learned[str(i)] = {
            "known": known,
            "features": Levels(outputs[-1].levels),
            "slots": np.array(slots, np.int32),
            "unknown": unknown,
        }
    return Step("OneHotEncoder", inputs, learned, outputs)


@converts(preprocessing.OrdinalEncoder, reads="dtype handle_unknown unknown_value encoded_missing_value")
def convert_ordinal(step: Any, inputs: Sequence[Field]) -> Step:
    require_float64(step)
    learned: dict[str, Any] = {"refuses_unknown": step.handle_unknown == "error"}
    unknown = np.nan if step.unknown_value is None else step.unknown_value
    for i, field in enumerate(inputs):
        known, (missing, *positions) = known_levels(step, field, step.categories_[i])
        groups, shared = grouped(step, i)
        if missing is not None and shared is not None:
            # A missing cell is never infrequent here, and takes no number.
            groups = [min(group, shared - 1) for group in groups]
        values = [
            unknown if missing is None else step.encoded_missing_value,
            *(groups[at or 0] for at in positions),
            unknown,
        ]
        learned[str(i)] = {"known": known, "numbers": np.array(values, np.float64)}
    return Step("ImportedOrdinalEncoder", inputs, learned, expanded(inputs))


@converts(preprocessing.TargetEncoder)
def convert_target_encoder(step: Any, inputs: Sequence[Field]) -> Step:
    means = numbers(step, step.target_mean_)
    labels = [str(label) for label in step.classes_] if len(means) > 1 else []
    learned: dict[str, Any] = {"refuses_unknown": False, "labels": labels, "means": means}
    for i, field in enumerate(inputs):
        known, positions = known_levels(step, field, step.categories_[i])
        own = step.encodings_[i * len(means) : (i + 1) * len(means)]
        values = [
            mean if at is None else table[at]
            for table, mean in zip(own, means, strict=True)
            for at in positions
        ]
        learned[str(i)] = {"known": known, "values": numbers(step, values)}
    outputs = expanded(
        [replace(field, type="one_hot", levels=tuple(labels)) if labels else field for field in inputs]
    )
    return Step("TargetEncoder", inputs, learned, outputs)


@converts(preprocessing.QuantileTransformer, reads="output_distribution")
def convert_quantiles(step: Any, inputs: Sequence[Field]) -> Step:
    # Among tied quantiles, a value that is one rounding off gets another rank.
    if inexact := [field.name for field in inputs if field.type == "one_hot" or field.slack > 0]:
        raise ExportError(f"QuantileTransformer reads {inexact}, which cauce may rank otherwise")
    is_normal = step.output_distribution == "normal"
    learned = {
        "count": len(step.quantiles_),
        "quantiles": numbers(step, step.quantiles_.T),
        "is_normal": is_normal,
    }
    return Step("QuantileTransformer", inputs, learned, expanded(inputs, 1e-9 if is_normal else ROUNDING))


@converts(preprocessing.PowerTransformer, reads="method standardize")
def convert_power(step: Any, inputs: Sequence[Field]) -> Step:
    zeros = np.zeros(len(step.lambdas_))
    centers, scales = (step._scaler.mean_, step._scaler.scale_) if step.standardize else (zeros, zeros + 1)
    arrays = {"lambdas": step.lambdas_, "pivots": zeros, "centers": centers, "scales": scales}
    learned = {key: numbers(step, array) for key, array in arrays.items()}
    return Step(
        "PowerTransformer",
        inputs,
        {**learned, "is_box_cox": step.method == "box-cox"},
        expanded(inputs, ROUNDING),
    )


@converts(preprocessing.KBinsDiscretizer, reads="encode strategy dtype")
def convert_bins(step: Any, inputs: Sequence[Field]) -> Step:
    require_float64(step)
    is_one_hot = step.encode != "ordinal"
    learned: dict[str, Any] = {"is_one_hot": is_one_hot}
    outputs = []
    for i, field in enumerate(expanded(inputs)):
        edges = np.nan_to_num(
            step.bin_edges_[i], posinf=0, neginf=0
        )  # A constant column has one endless bin.
        # A value that equals an edge must reach it, even if cauce rounds it down.
        learned[f"edges.{i}"] = edges - field.slack * np.maximum(np.abs(edges), 1)
        levels = tuple(map(str, range(len(edges) - 1)))
        outputs.append(Field(field.name, "one_hot", levels) if is_one_hot else Field(field.name, "number"))
    return Step("KBinsDiscretizer", inputs, learned, outputs)


@converts(preprocessing.PolynomialFeatures, reads="degree interaction_only include_bias order")
def convert_polynomial(step: Any, inputs: Sequence[Field]) -> Step:
    least, degree = step.degree if np.ndim(step.degree) else (1, step.degree)
    if least > 1 or not 1 <= degree <= 100:
        raise refuse(step, "degree")
    features = expanded(inputs, ROUNDING)
    slack = max(field.slack for field in features)
    factors = (
        [features[i].name + f"^{powers[i]}" * bool(powers[i] > 1) for i in np.flatnonzero(powers)]
        for powers in step.powers_
    )
    learned = {"degree": degree, "interaction_only": step.interaction_only, "include_bias": step.include_bias}
    return Step(
        "PolynomialFeatures",
        inputs,
        learned,
        [Field(" ".join(each) or "1", "number", slack=slack) for each in factors],
    )


@converts(decomposition.PCA, reads="whiten")
def convert_pca(step: Any, inputs: Sequence[Field]) -> Step:
    if step.whiten and step.explained_variance_ratio_.min() <= 1e-14:
        raise refuse(step, "whiten", "one component has no variance, so that only magnifies rounding")
    arrays = {
        "means": step.mean_,
        "components": step.components_,
        "deviations": np.sqrt(step.explained_variance_),
        "shares": step.explained_variance_ratio_,
    }
    slack = max(ROUNDING, *(field.slack for field in inputs))
    outputs = [Field(f"pca{i}", "number", slack=slack) for i in range(len(step.components_))]
    return Step(
        "PCA",
        inputs,
        {**{key: numbers(step, array) for key, array in arrays.items()}, "whiten": step.whiten},
        outputs,
    )


@converts(feature_selection.VarianceThreshold, feature_selection.SelectKBest, reads="threshold")
def convert_selection(step: Any, inputs: Sequence[Field]) -> Step:
    kept = step.get_support()
    chosen = {feature for feature, is_kept in zip(by_feature(inputs), kept, strict=True) if is_kept}
    outputs = [
        replace(
            field, levels=tuple(level for place, level in enumerate(field.levels) if (i, place) in chosen)
        )
        for i, field in enumerate(inputs)
        if any((i, place) in chosen for place in range(len(field.features)))
    ]
    scores = np.nan_to_num(
        np.asarray(step.scores_ if hasattr(step, "scores_") else step.variances_, np.float64)
    )
    return Step(type(step).__name__, inputs, {"scores": scores, "kept": kept.astype(np.uint8)}, outputs)
