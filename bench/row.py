"""What a benchmark row is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

type Shape = Mapping[str, int]
type Arrays = dict[str, NDArray[Any]]
type Quality = dict[str, float]


@dataclass(frozen=True)
class Input:
    """What every contender of a row is given."""

    arrays: Arrays
    shape: Shape
    threads: int
    folder: Path


@dataclass(frozen=True)
class Work:
    """`run` is timed. `quality` is not: it scores what the last run returned."""

    run: Callable[[], Any]
    quality: Callable[[Any], Quality] = lambda _: {}


@dataclass(frozen=True)
class Native:
    """A case of a C++ program in build/bin."""

    program: str
    case: str


@dataclass(frozen=True)
class Python:
    """A function that sets up the work. It imports its library itself, so that no other pays for it."""

    set_up: Callable[[Input], Work]
    environment: Literal["peers", "onedal"] = "peers"


@dataclass(frozen=True)
class Row:
    """One job, done by cauce and by each peer on the same data.

    `shapes` has at least "standard", to which the goal applies, and "toy". `make_data` returns the arrays,
    and may also write files into the folder. `variants` are other ways to use cauce: shown, but not judged.
    """

    name: str
    goal: float
    shapes: Mapping[str, Shape]
    make_data: Callable[[Shape, Path], Arrays]
    cauce: Native
    peers: Mapping[str, Native | Python]
    variants: Mapping[str, Native] = field(default_factory=dict)
