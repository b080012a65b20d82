"""train-digits and train-sequences: the networks of the two examples, beside the same ones in PyTorch."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.row import Arrays, Input, Native, Python, Row, Shape, Work

type Batches = Callable[[], Iterable[tuple[Any, Any]]]


def make_digits(shape: Shape, _: Path) -> Arrays:
    """The bundled digits, shuffled, with values from 0 to 1."""
    table = np.loadtxt(Path(__file__).parents[2] / "datasets/digits.csv", delimiter=",", skiprows=1)
    table = np.random.default_rng(0).permutation(table)
    x, y = (table[:, :64].reshape(-1, 1, 8, 8) / 16).astype(np.float32), table[:, 64].astype(np.int64)
    rows = shape["rows"]
    return {"x": x[:rows], "y": y[:rows], "held_x": x[-450:], "held_y": y[-450:]}


def make_sequences(shape: Shape, _: Path) -> Arrays:
    """Noisy sequences around a mean for each class."""
    draw = np.random.default_rng(0)
    means = 0.3 * draw.normal(size=(shape["classes"], shape["features"]))
    arrays: Arrays = {}
    for side in ("", "held_"):
        y = draw.integers(shape["classes"], size=shape["rows"])
        lengths = draw.integers(7, shape["longest"] + 1, size=shape["rows"])
        x = means[np.repeat(y, lengths)] + draw.normal(size=(lengths.sum(), shape["features"]))
        arrays |= {f"{side}x": x.astype(np.float32), f"{side}y": y, f"{side}lengths": lengths}
    return arrays


def training(
    given: Input, make: Callable[[], Any], batches: Batches, held_x: Any, clip: float | None = None
) -> Work:
    """Times the epochs of a new network, with the fused AdamW."""
    import torch

    shape = given.shape
    steps = shape["epochs"] * -(-shape["rows"] // shape["batch"])

    def train() -> Any:
        torch.manual_seed(0)
        net = make()
        adam = torch.optim.AdamW(net.parameters(), 0.01, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(adam, 0.01, steps, cycle_momentum=False)
        for _ in range(shape["epochs"]):
            for x, y in batches():
                adam.zero_grad()
                torch.nn.functional.cross_entropy(net(x), y).backward()
                if clip:
                    torch.nn.utils.clip_grad_norm_(net.parameters(), clip)
                adam.step()
                schedule.step()
        return net.eval()

    return Work(
        train, lambda net: {"accuracy": (net(held_x).argmax(1).numpy() == given.arrays["held_y"]).mean()}
    )


def pytorch_digits(given: Input, by_batch: bool) -> Work:
    """With torchvision's transform on each image or, much faster, with one `grid_sample` on each batch."""
    import torch
    from torch import nn
    from torchvision.transforms import v2

    x, y, held_x = (torch.tensor(given.arrays[name]) for name in ("x", "y", "held_x"))
    affine = v2.RandomAffine(10, (0.06, 0.06), (0.9, 1.1), interpolation=v2.InterpolationMode.BILINEAR)

    def warped(images: torch.Tensor) -> torch.Tensor:
        if not by_batch:
            return torch.stack([affine(image) for image in images])
        angle, scale, right, down = torch.rand(4, len(images)) * 2 - 1
        cosine, sine = (turn(angle * 0.1745) * (1 + 0.1 * scale) for turn in (torch.cos, torch.sin))
        maps = torch.stack([cosine, -sine, 0.12 * right, sine, cosine, 0.12 * down], 1).view(-1, 2, 3)
        grid = nn.functional.affine_grid(maps, list(images.shape), align_corners=False)
        return nn.functional.grid_sample(images, grid, align_corners=False)

    def batches() -> Iterable[tuple[Any, Any]]:
        for rows in torch.randperm(len(x)).split(given.shape["batch"]):
            yield (warped(x[rows]) - 0.3) / 0.38, y[rows]

    def block(inputs: int, outputs: int) -> list[nn.Module]:
        return [
            nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.MaxPool2d(2),
            nn.ReLU(),
        ]

    def make() -> nn.Module:
        net = nn.Sequential(*block(1, 32), *block(32, 64), nn.Flatten(), nn.Dropout(0.1), nn.Linear(256, 10))
        return net.to(memory_format=torch.channels_last)

    return training(given, make, batches, (held_x - 0.3) / 0.38)


def pytorch_sequences(given: Input, threads: int | None = None) -> Work:
    """A bidirectional GRU on packed input."""
    import torch
    from torch import nn
    from torch.nn.utils.rnn import pack_sequence

    torch.set_num_threads(threads or given.threads)
    arrays, shape = given.arrays, given.shape
    x, held_x = (
        torch.tensor(arrays[f"{side}x"]).split(arrays[f"{side}lengths"].tolist()) for side in ("", "held_")
    )
    y = torch.tensor(arrays["y"])

    class Classifier(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.rnn = nn.GRU(shape["features"], shape["hidden"], bidirectional=True)
            self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * shape["hidden"], shape["classes"]))

        def forward(self, sequences: list[torch.Tensor]) -> torch.Tensor:
            return self.head(torch.cat(tuple(self.rnn(pack_sequence(sequences, enforce_sorted=False))[1]), 1))

    def batches() -> Iterable[tuple[Any, Any]]:
        for rows in torch.randperm(len(y)).split(shape["batch"]):
            yield [x[row] for row in rows.tolist()], y[rows]

    return training(given, Classifier, batches, list(held_x), clip=1)


VOWELS = {"rows": 270, "longest": 26, "features": 12, "classes": 9, "hidden": 64, "batch": 32, "epochs": 10}

ROWS = [
    Row(
        name="train-digits",
        goal=1,
        shapes={
            "standard": {"rows": 1347, "batch": 64, "epochs": 5},
            "toy": {"rows": 128, "batch": 32, "epochs": 2},
        },
        make_data=make_digits,
        cauce=Native("bench-nn", "train-digits"),
        peers={
            "PyTorch, torchvision": Python(partial(pytorch_digits, by_batch=False)),
            "PyTorch, grid_sample": Python(partial(pytorch_digits, by_batch=True)),
        },
    ),
    Row(
        name="train-sequences",
        goal=1,
        shapes={
            "standard": VOWELS,
            "long": VOWELS | {"rows": 512, "longest": 200, "hidden": 256, "batch": 64, "epochs": 1},
            "toy": VOWELS | {"epochs": 1},
        },
        make_data=make_sequences,
        cauce=Native("bench-nn", "train-sequences"),
        peers={
            "PyTorch": Python(pytorch_sequences),
            "PyTorch, 1 thread": Python(partial(pytorch_sequences, threads=1)),
        },
    ),
]
