"""The columns that pass from step to step, as cauce sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Field:
    """A column. A one-hot column is one field here, and one of scikit-learn's features for each level."""

    name: str
    type: Literal["number", "integer", "category", "one_hot"]
    levels: tuple[str, ...] = ()
    slack: float = 0  # How far rounding may leave cauce's values from scikit-learn's, relative to their size.
    problem: str = ""  # Why no step may read it.

    @property
    def features(self) -> list[str]:
        """The names of its features."""
        return [f"{self.name}_{level}" for level in self.levels] if self.type == "one_hot" else [self.name]


def by_feature(fields: Sequence[Field]) -> list[tuple[int, int]]:
    """For each of scikit-learn's features, the position of its field and its place in that field."""
    return [(i, place) for i, field in enumerate(fields) for place in range(len(field.features))]


def expanded(fields: Sequence[Field], slack: float = 0) -> list[Field]:
    """A number field for each feature."""
    return [
        Field(name, "number", slack=max(slack, field.slack)) for field in fields for name in field.features
    ]


def distinct(name: str, others: Iterable[str]) -> str:
    """The name, lengthened until it is unlike the others."""
    taken = set(others)
    while name in taken:
        name += "_"
    return name
