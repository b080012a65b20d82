"""Finds each step's converter, and refuses what none carries over."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from cauce_export.fields import Field, by_feature
from cauce_export.model_file import Column, Step

type Converter = Callable[[Any, Sequence[Field]], Step]

CONVERTERS: dict[type, tuple[Converter, frozenset[str]]] = {}

TAKE_TEXT = ("Encoder", "Imputer", "Passthrough")  # How the names of the steps that read text end.

# These options leave their whole effect in what was fitted. Any other must be read by its step's converter
# or be at its default, and so must one that a later scikit-learn adds.
FITTING_OPTIONS = frozenset(
    """C algorithm alpha batch_size beta_1 beta_2 bootstrap cache_size categories ccp_alpha check_inverse
    class_weight constant copy copy_X criterion cv dual early_stopping ensemble epsilon error_score fill_value
    fit_intercept hidden_layer_sizes intercept_scaling interaction_cst iterated_power k l1_ratio
    l2_regularization leaf_size learning_rate learning_rate_init max_bins max_categories max_depth
    max_features max_fun max_iter max_leaf_nodes max_samples memory min_frequency min_impurity_decrease
    min_samples_leaf min_samples_split min_weight_fraction_leaf momentum monotonic_cst n_bins n_components
    n_estimators n_iter n_iter_no_change n_jobs n_oversamples n_quantiles nesterovs_momentum oob_score
    param_distributions param_grid penalty positive power_iteration_normalizer power_t pre_dispatch precompute
    quantile quantile_method quantile_range random_state refit return_train_score score_func scoring selection
    shrinking shuffle smooth splitter store_cv_results subsample svd_solver target_type thresholds tol
    transform_input unit_variance validation_fraction verbose warm_start""".split()  # noqa: SIM905
)


class ExportError(ValueError):
    """Something that cauce cannot carry over exactly. The message names it."""


def converts(*classes: type, reads: str = "") -> Callable[[Converter], Converter]:
    """Registers the converter of these classes, which accounts for the options in `reads`."""

    def register(converter: Converter) -> Converter:
        CONVERTERS.update(dict.fromkeys(classes, (converter, frozenset(reads.split()))))
        return converter

    return register


def refuse(step: Any, option: str, reason: str = "cauce has no exact equal of that") -> ExportError:
    """The error for one of a step's options."""
    return ExportError(f"{type(step).__name__} has {option}={getattr(step, option)!r}; {reason}")


def convert(step: Any, inputs: Sequence[Field]) -> Step:
    """The fitted step as cauce's, given the fields that reach it."""
    name = type(step).__name__
    if type(step) not in CONVERTERS:
        raise ExportError(f"cauce has no step that equals {name}")
    converter, reads = CONVERTERS[type(step)]
    try:
        check_is_fitted(step)
    except NotFittedError:
        raise ExportError(f"{name} is not fitted") from None
    for option, parameter in inspect.signature(type(step)).parameters.items():
        if option not in FITTING_OPTIONS | reads and repr(getattr(step, option)) != repr(parameter.default):
            raise refuse(step, option)
    found = len(by_feature(inputs))
    if (expected := getattr(step, "n_features_in_", found)) != found:
        raise ExportError(f"{name} was fitted on {expected} columns, but x gives it {found}")
    converted = converter(step, inputs)
    for field in converted.inputs:
        if field.problem:
            raise ExportError(f"column '{field.name}' {field.problem}")
        if field.type == "category" and not (converted.parts or converted.name.endswith(TAKE_TEXT)):
            raise ExportError(
                f"column '{field.name}' holds text, which cauce's {converted.name} does not read"
            )
    if len({field.name for field in converted.inputs}) < len(converted.inputs):
        raise ExportError(f"{name} reads two columns of the same name")
    return converted


def numbers(step: Any, values: Any) -> NDArray[np.float64]:
    """Some of what a step learned, as a dense array of finite numbers."""
    array = np.atleast_1d(np.asarray(values.toarray() if hasattr(values, "toarray") else values, np.float64))
    if not np.isfinite(array).all():
        raise ExportError(f"{type(step).__name__} learned a value that is not finite")
    return array


def level_of(value: Any, field: Field) -> str:
    """A value as cauce spells it for a level."""
    if field.type == "category":
        return str(value)
    return str(int(value)) if value == int(value) and abs(int(value)) < 2**63 else repr(float(value))


def estimator(step: Any, name: str, inputs: Sequence[Field], learned: dict[str, Any]) -> Step:
    """A classifier with the classes of `step`, or a regressor if it has none."""
    if getattr(step, "n_outputs_", 1) > 1 and not hasattr(step, "out_activation_"):
        raise ExportError(f"{type(step).__name__} has several targets; cauce predicts one")
    if not hasattr(step, "classes_"):
        return Step(name, inputs, learned, kind="regressor")
    labels = np.asarray(list(step.classes_))
    if labels.ndim != 1 or len(labels) < 2:
        raise ExportError(f"{type(step).__name__} needs one target with two classes or more")
    if labels.dtype.kind in "iuf":
        is_whole = labels.dtype.kind != "f"
        field = Field("", "integer" if is_whole else "number")
        classes = Column(field, labels.astype(np.int64 if is_whole else np.float64))
    else:
        field = Field("", "category", tuple(map(str, labels)))
        classes = Column(field, np.arange(len(labels), dtype=np.int32))
    positive = level_of(labels[1], field) if len(labels) == 2 else ""
    return Step(name, inputs, learned, kind="classifier", classes=classes, positive=positive)


def around(name: str, inputs: Sequence[Field], parts: dict[str, Step], last: Step, **learned: Any) -> Step:
    """A step made of others, which gives what `last` gives."""
    return Step(name, inputs, learned, last.outputs, last.kind, last.classes, parts, last.positive)


def in_turn(parts: dict[str, Step]) -> Step:
    """A pipeline."""
    steps = list(parts.values())
    return around("Pipeline", steps[0].inputs, parts, steps[-1])
