"""The layout that docs/model-file.md describes."""

import hashlib
import json
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from safetensors.numpy import save

from cauce_export.fields import Field

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Levels:
    """A dictionary among a step's values."""

    texts: tuple[str, ...]


@dataclass(frozen=True)
class Column:
    """A column among a step's values. The cells of one with levels are int32 codes."""

    field: Field
    cells: NDArray[Any]


@dataclass
class Step:
    """A fitted step. `learned` holds small values, arrays, levels, columns, and dicts of those."""

    name: str
    inputs: Sequence[Field]
    learned: dict[str, Any] = field(default_factory=dict)
    outputs: Sequence[Field] = ()  # Of a transformer.
    kind: str = "transformer"
    classes: Column | None = None
    parts: dict[str, "Step"] = field(default_factory=dict)
    positive: str = ""


class Archive:
    """Turns steps into a description, and collects their arrays and dictionaries."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.arrays: dict[str, NDArray[Any]] = {}
        self.dictionaries: dict[tuple[str, ...], int] = {}

    def levels(self, texts: tuple[str, ...]) -> int:
        return self.dictionaries.setdefault(texts, len(self.dictionaries))

    def type_of(self, column: Field) -> dict[str, Any]:
        has_levels = column.type in ("category", "one_hot")
        return {"type": column.type} | ({"levels": self.levels(column.levels)} if has_levels else {})

    def node(self, items: dict[str, Any], prefix: str) -> dict[str, Any]:
        described: dict[str, Any] = {}
        for key, item in items.items():
            match item:
                case np.ndarray():
                    self.arrays[prefix + key] = np.ascontiguousarray(item)
                case Column():
                    self.arrays[prefix + key] = np.ascontiguousarray(item.cells)
                    described[key] = self.type_of(item.field)
                case Levels():
                    described[key] = self.levels(item.texts)
                case dict():
                    described[key] = self.node(item, f"{prefix}{key}.")
                case _:
                    described[key] = item.item() if isinstance(item, np.generic) else item
        return described

    def step(self, step: Step, prefix: str) -> dict[str, Any]:
        learned = self.node(step.learned, prefix)
        if step.parts:
            parts = {name: self.step(part, f"{prefix}{name}.") for name, part in step.parts.items()}
            learned |= {"parts": parts, "order": list(parts)}
        described: dict[str, Any] = {"step": step.name, "kind": step.kind, "options": {}, "learned": learned}
        described["inputs"] = [{"name": column.name} | self.type_of(column) for column in step.inputs]
        if step.kind != "transformer":
            unused = {"weight": "", "group": "", "time": "", "ids": [], "na_is_class": True}
            described["roles"] = unused | {"target": self.target, "positive": step.positive}
        return described | self.node({"classes": step.classes} if step.classes else {}, prefix)


def checksum(description: str, arrays: dict[str, NDArray[Any]]) -> str:
    """The SHA-256 that cauce checks when it loads the file."""
    digest = hashlib.sha256(description.encode())
    for name, array in sorted(arrays.items()):
        dtype = f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        digest.update(f"\n{name}\n{dtype}\n{','.join(map(str, array.shape))}\n".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def write(root: Step, target: str, path: Path) -> None:
    """Writes the file beside `path`, syncs it and renames it, so that a service never reads half of one."""
    archive = Archive(target)
    described = archive.step(root, "")
    description = json.dumps(
        {
            "format_version": FORMAT_VERSION,
            "contents": "model",
            "libraries": {"scikit-learn": sklearn.__version__},
            "dictionaries": list(archive.dictionaries),
            "root": described,
        },
        allow_nan=False,
    )
    contents = save(archive.arrays, {"cauce": description, "sha256": checksum(description, archive.arrays)})
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with temporary.open("xb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
