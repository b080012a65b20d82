"""Writes a fitted scikit-learn pipeline as a cauce model file.

from cauce_export import export
export(pipeline, x_train, "service.cauce", target="incidencia")
"""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from cauce_export import estimators, trees  # noqa: F401 (they register their steps)
from cauce_export.conversion import ExportError, convert
from cauce_export.fields import Field
from cauce_export.model_file import write
from cauce_export.transformers import after_reading_flags

__all__ = ["ExportError", "export"]


def export(model: object, x: object, path: str | PathLike[str], *, target: str = "target") -> None:
    """Writes `model` to `path`, or raises ExportError and leaves the path as it was.

    `x` is the DataFrame or array that it was fitted on, which gives each column's name, type and levels. An
    array's columns are named x0, x1 and so on. `target` is the column that `cauce evaluate` will read.
    """
    frame = x if isinstance(x, pd.DataFrame) else pd.DataFrame(x).infer_objects().add_prefix("x")
    fitted_on = getattr(model, "feature_names_in_", None)
    if fitted_on is not None:
        if absent := [name for name in fitted_on if name not in frame]:
            raise ExportError(f"x lacks the columns {absent}, which the model was fitted on")
        frame = frame[fitted_on]
    root = convert(model, [field_of(str(name), cells) for name, cells in frame.items()])
    flags = {str(name) for name, dtype in frame.dtypes.items() if dtype.kind == "b"}
    write(after_reading_flags(root, flags), target, Path(path))


def field_of(name: str, cells: Any) -> Field:
    """What a raw column holds."""
    values = cells.dropna().unique()
    dtype = cells.dtype.categories.dtype if isinstance(cells.dtype, pd.CategoricalDtype) else cells.dtype
    if dtype.kind in "biu":
        return Field(name, "integer")
    if dtype.kind == "f" and dtype.itemsize == 8:
        return Field(name, "number")
    if dtype.kind == "O" and all(isinstance(value, str | bool) for value in values):
        has_none = any(cell is None for cell in cells[cells.isna()])
        problem = "holds None, which scikit-learn tells from NaN and cauce does not" if has_none else ""
        return Field(name, "category", tuple(sorted(map(str, values))), problem=problem)
    advice = "; cauce computes in float64, so convert it and fit again" if dtype.kind == "f" else ""
    return Field(name, "number", problem=f"has the type {dtype}{advice}")
