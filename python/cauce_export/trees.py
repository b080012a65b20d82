"""Decision trees, forests and boosting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble, tree

from cauce_export.conversion import converts, estimator, in_turn, numbers, refuse
from cauce_export.fields import Field, by_feature
from cauce_export.model_file import Step
from cauce_export.transformers import known_levels, passthrough, side_by_side

MISSING_LEFT, HAS_LEVELS = 1, 4


@dataclass
class Nodes:
    """One tree in scikit-learn's order. Each member has an item for each node."""

    is_split: NDArray[np.bool_]
    lefts: NDArray[Any]
    rights: NDArray[Any]
    columns: NDArray[Any]
    thresholds: NDArray[Any]
    missing_left: NDArray[Any]
    values: NDArray[Any]
    rows: NDArray[Any]
    weights: NDArray[Any]
    gains: NDArray[Any]

    def arrays(self, left_levels: dict[int, list[int]]) -> dict[str, NDArray[Any]]:
        """The tree as cauce stores it. In a split by levels, a missing cell and a new level both go right."""
        splits = np.flatnonzero(self.is_split)
        order = np.concatenate(
            [[0], np.column_stack([self.lefts[splits], self.rights[splits]]).ravel()]
        ).astype(int)
        flags = np.where(self.is_split & (self.missing_left != 0), MISSING_LEFT, 0)
        flags[list(left_levels)] = HAS_LEVELS
        level_sets = [left_levels[node] for node in order[flags[order] == HAS_LEVELS].tolist()]
        largest = np.finfo(np.float64).max
        of_nodes = {
            "lefts": np.where(self.is_split, 2 * np.cumsum(self.is_split) - 1, 0).astype(np.uint32),
            "columns": np.where(self.is_split, self.columns, 0).astype(np.uint32),
            "thresholds": np.where(
                self.is_split, np.clip(np.nan_to_num(self.thresholds), -largest, largest), 0
            ),
            "flags": flags.astype(np.uint8),
            "values": self.values.astype(np.float64),
            "rows": self.rows.astype(np.uint32),
            "weights": self.weights.astype(np.float64),
            "gains": np.where(self.is_split, self.gains.clip(0, np.finfo(np.float32).max), 0).astype(
                np.float32
            ),
        }
        return {key: array[order].ravel() for key, array in of_nodes.items()} | {
            "node_counts": np.array([len(order)], np.uint32),
            "level_counts": np.array([len(levels) for levels in level_sets], np.uint32),
            "levels": np.array([level for levels in level_sets for level in levels], np.int32),
        }

    def read_fields(self, features: NDArray[Any], inputs: Sequence[Field]) -> dict[int, list[int]]:
        """Turns splits on features into splits on fields, and returns the one-hot levels that go left."""
        is_one_hot = np.array([field.type == "one_hot" for field in inputs])
        self.columns, places = features[np.where(self.is_split, self.columns, 0)].T
        nodes = np.flatnonzero(self.is_split & is_one_hot[self.columns])
        self.swap_children(nodes)
        return {node: [places[node]] for node in nodes.tolist()}

    def swap_children(self, nodes: Any) -> None:
        self.lefts[nodes], self.rights[nodes] = self.rights[nodes], self.lefts[nodes]


def joined(trees: Sequence[dict[str, NDArray[Any]]]) -> dict[str, Any]:
    """The arrays of all the trees, one after another."""
    return {key: np.concatenate([each[key] for each in trees]) for key in trees[0]}


def for_float32(thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each threshold, the largest double that is at most that once it is rounded to float32."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        below = np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        middle = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
        return np.where(middle.astype(np.float32) <= thresholds, middle, np.nextafter(middle, -np.inf))


@converts(
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
def convert_trees(step: Any, inputs: Sequence[Field]) -> Step:
    converted = estimator(step, type(step).__name__, inputs, {"oob_score": getattr(step, "oob_score_", None)})
    features = np.array(by_feature(inputs))
    trees = []
    for each in (fitted.tree_ for fitted in getattr(step, "estimators_", [step])):
        lefts, rights = each.children_left.copy(), each.children_right.copy()
        impurities = each.impurity * each.weighted_n_node_samples
        nodes = Nodes(
            is_split=lefts >= 0,
            lefts=lefts,
            rights=rights,
            columns=each.feature,
            thresholds=for_float32(each.threshold),
            missing_left=each.missing_go_to_left,
            values=numbers(step, each.value[:, 0]),
            rows=each.n_node_samples,
            weights=each.weighted_n_node_samples,
            gains=(impurities - impurities[lefts] - impurities[rights]) / each.weighted_n_node_samples[0],
        )
        trees.append(nodes.arrays(nodes.read_fields(features, inputs)))
    converted.learned |= joined(trees)
    return converted


def with_coded_categories(step: Any, inputs: Sequence[Field]) -> Step:
    """How boosting reads categorical features: they come first, and a new level is missing."""
    if any(field.type == "one_hot" for field in inputs):
        raise refuse(step, "categorical_features", "cauce cannot mix those with one-hot columns")
    coded = [field for field, is_coded in zip(inputs, step.is_categorical_, strict=True) if is_coded]
    encoder = Step("OneHotEncoder", coded, {"refuses_unknown": False})
    for i, categories in enumerate(step._preprocessor.named_transformers_["encoder"].categories_):
        known, _ = known_levels(step, coded[i], categories)
        slots = np.arange(-1, len(known.texts), dtype=np.int32)
        encoder.learned[str(i)] = {"known": known, "features": known, "slots": slots}
        encoder.outputs = [*encoder.outputs, replace(coded[i], type="one_hot", levels=known.texts)]
    return side_by_side(
        {"levels": encoder, "numbers": passthrough([field for field in inputs if field not in coded])}, inputs
    )


@converts(
    ensemble.HistGradientBoostingClassifier,
    ensemble.HistGradientBoostingRegressor,
    reads="loss categorical_features",
)
def convert_boosting(step: Any, inputs: Sequence[Field]) -> Step:
    if step.loss not in ("log_loss", "squared_error", "absolute_error", "quantile"):
        raise refuse(step, "loss")
    coding = None if step._preprocessor is None else with_coded_categories(step, inputs)
    fields = coding.outputs if coding else inputs
    features = np.array([(i, 0) for i in range(len(fields))] if coding else by_feature(fields))
    slacks = np.array([fields[i].slack for i, _ in features])
    trees = []
    for predictor in (each for of_round in step._predictors for each in of_round):
        each = predictor.nodes
        thresholds = np.nan_to_num(each["num_threshold"], posinf=1e308)
        nodes = Nodes(
            is_split=each["is_leaf"] == 0,
            lefts=each["left"].copy(),
            rights=each["right"].copy(),
            columns=each["feature_idx"],
            # A value that equals a threshold must go left, even if cauce rounds it up.
            thresholds=thresholds + slacks[each["feature_idx"]] * np.maximum(np.abs(thresholds), 1),
            missing_left=each["missing_go_to_left"],
            values=numbers(step, each["value"]),
            rows=each["count"],
            weights=each["count"],
            gains=each["gain"],
        )
        left_levels = {} if coding else nodes.read_fields(features, fields)
        for node in np.flatnonzero(nodes.is_split & (each["is_categorical"] != 0)).tolist():
            bits = np.unpackbits(
                predictor.raw_left_cat_bitsets[each["bitset_idx"][node]].view(np.uint8), bitorder="little"
            )
            apart_from_missing = bits[: len(fields[nodes.columns[node]].levels)] != nodes.missing_left[node]
            left_levels[node] = np.flatnonzero(apart_from_missing).tolist()
            if nodes.missing_left[node]:
                nodes.swap_children(node)
        trees.append(nodes.arrays(left_levels))
    learned = joined(trees) | {
        "baseline": numbers(step, step._baseline_prediction).ravel(),
        "validation_loss": np.zeros(0),
    }
    converted = estimator(step, type(step).__name__, fields, learned)
    return in_turn({"categories": coding, "trees": converted}) if coding else converted
