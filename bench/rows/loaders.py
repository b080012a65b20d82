"""One shuffled epoch through a loader. Quality is the samples seen and the mean of some of their values."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.row import Arrays, Input, Native, Python, Quality, Row, Shape, Work

MEAN = [0.485, 0.456, 0.406]
STD = [0.229, 0.224, 0.225]

type Parts = tuple[Any, Callable[[Any], Any] | None]


def make_rows(shape: Shape, _: Path) -> Arrays:
    """Rows of floats with a label each."""
    random = np.random.default_rng(0)
    return {
        "x": random.random((shape["rows"], shape["columns"]), dtype=np.float32),
        "y": random.integers(10, size=shape["rows"]),
    }


def make_sequences(shape: Shape, _: Path) -> Arrays:
    """Sequences of uniformly random length, one after another."""
    random = np.random.default_rng(0)
    lengths = random.integers(shape["shortest"], shape["longest"] + 1, size=shape["rows"])
    return {
        "x": random.random((lengths.sum(), shape["features"]), dtype=np.float32),
        "lengths": lengths,
        "y": random.integers(10, size=shape["rows"]),
    }


def make_images(shape: Shape, _: Path) -> Arrays:
    """Square RGB images of bytes, channels first."""
    random = np.random.default_rng(0)
    return {
        "x": random.integers(256, size=(shape["rows"], 3, shape["side"], shape["side"]), dtype=np.uint8),
        "y": random.integers(10, size=shape["rows"]),
    }


def make_photos(shape: Shape, folder: Path) -> Arrays:
    """JPEG files of quality 90 with detail at every scale, which take about 3 bits a pixel, as photos do."""
    from PIL import Image

    random = np.random.default_rng(0)
    size = (shape["width"], shape["height"])

    def layer(grain: int, channels: int) -> Any:
        coarse = random.integers(
            256, size=(size[1] // grain + 1, size[0] // grain + 1, channels), dtype=np.uint8
        )
        smooth = Image.fromarray(coarse.squeeze()).resize(size, Image.Resampling.BICUBIC)
        return np.atleast_3d(np.asarray(smooth, dtype=np.float32))

    distinct = 16
    for index in range(shape["rows"]):
        path = folder / "photos" / str(index % 2) / f"{index}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        if index < distinct:
            pixels = 0.5 * layer(64, 3) + 0.2 * layer(16, 3) + 0.2 * layer(4, 1) + 0.1 * layer(1, 1)
            Image.fromarray(pixels.astype(np.uint8)).save(path, quality=90)
        else:
            path.write_bytes(path.with_name(f"{index % distinct}.jpg").read_bytes())
    return {"unused": np.zeros(1)}


def quality(batches: Iterable[Any]) -> Quality:
    """As `epoch_quality` in bench/data/epoch.hpp."""
    firsts = (x[:, 0] if x.is_floating_point() else x[:, 0] / 255 for x, *_ in batches)
    sums = [(len(x), x.double().mean().item() * len(x)) for x in firsts]
    samples = sum(count for count, _ in sums)
    return {"samples": samples, "mean": math.fsum(total for _, total in sums) / samples}


def pytorch(parts: Callable[[Input], Parts], workers_per_thread: int, given: Input) -> Work:
    """PyTorch's loader over the dataset and collate function that `parts` gives."""
    import torch

    # Samples are too small for threads inside an operation, which only slow them down.
    torch.set_num_threads(1)
    dataset, collate = parts(given)
    workers = workers_per_thread * given.threads
    loader = torch.utils.data.DataLoader(
        dataset,
        given.shape["batch"],
        shuffle=True,
        collate_fn=collate,
        num_workers=workers,
        persistent_workers=workers > 0,
        multiprocessing_context="fork" if workers else None,
    )
    return Work(lambda: sum(1 for _ in loader), lambda _: quality(loader))


def pytorch_peers(name: str, parts: Callable[[Input], Parts]) -> dict[str, Native | Python]:
    """With and without workers, as either may be the faster."""
    return {name: Python(partial(pytorch, parts, 0)), f"{name}, workers": Python(partial(pytorch, parts, 1))}


def row_parts(given: Input) -> Parts:
    """A TensorDataset."""
    import torch

    return torch.utils.data.TensorDataset(*(torch.from_numpy(given.arrays[name]) for name in "xy")), None


def sequence_parts(given: Input) -> Parts:
    """A list of sequences, padded with `pad_sequence`."""
    import torch

    def collate(samples: list[tuple[Any, int]]) -> Any:
        sequences, labels = zip(*samples, strict=True)
        values = torch.nn.utils.rnn.pad_sequence(list(sequences), batch_first=True)
        lengths = torch.tensor([each.shape[0] for each in sequences])
        return values, lengths, torch.arange(values.shape[1]) < lengths[:, None], torch.tensor(labels)

    sequences = torch.from_numpy(given.arrays["x"]).split(given.arrays["lengths"].tolist())
    return list(zip(sequences, given.arrays["y"].tolist(), strict=True)), collate


def image_parts(given: Input) -> Parts:
    """Images in a tensor. They stay bytes until the last step, as torchvision advises for speed."""
    import torch
    from torchvision.transforms import v2

    images, labels = torch.from_numpy(given.arrays["x"]), given.arrays["y"].tolist()
    moves = [v2.RandomCrop(given.shape["side"], padding=4), v2.RandomHorizontalFlip()]
    transform = v2.Compose(
        [*moves, v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)]
    )

    class Images:
        def __len__(self) -> int:
            return len(labels)

        def __getitem__(self, index: int) -> tuple[Any, int]:
            return transform(images[index]), labels[index]

    return Images(), None


def photo_parts(given: Input) -> Parts:
    """An ImageFolder with torchvision's own decoder. Its batches stay bytes, while cauce's become floats."""
    from torchvision import datasets, io
    from torchvision.transforms import v2

    transform = v2.RandomResizedCrop(given.shape["side"])
    return datasets.ImageFolder(given.folder / "photos", transform, loader=io.decode_image), None


ROWS = [
    Row(
        "loader-rows",
        20,
        {
            "standard": {"rows": 500_000, "columns": 64, "batch": 256},
            "small": {"rows": 1_000, "columns": 13, "batch": 32},
            "wide": {"rows": 50_000, "columns": 2_000, "batch": 256},
            "toy": {"rows": 100, "columns": 4, "batch": 8},
        },
        make_rows,
        Native("bench-data", "rows"),
        {
            "torch::data": Native("bench-data", "rows-torch"),
            "torch::data, workers": Native("bench-data", "rows-torch-workers"),
            **pytorch_peers("PyTorch", row_parts),
        },
    ),
    Row(
        "loader-sequences",
        3,
        {
            "standard": {"rows": 50_000, "shortest": 5, "longest": 200, "features": 16, "batch": 64},
            "small": {"rows": 1_000, "shortest": 1, "longest": 20, "features": 1, "batch": 16},
            "wide": {"rows": 2_000, "shortest": 100, "longest": 1_000, "features": 80, "batch": 32},
            "toy": {"rows": 50, "shortest": 1, "longest": 9, "features": 2, "batch": 8},
        },
        make_sequences,
        Native("bench-data", "sequences"),
        pytorch_peers("PyTorch", sequence_parts),
    ),
    Row(
        "loader-images",
        30,
        {
            "standard": {"rows": 50_000, "side": 32, "batch": 128},
            "small": {"rows": 2_000, "side": 8, "batch": 32},
            "large": {"rows": 1_000, "side": 224, "batch": 64},
            "toy": {"rows": 20, "side": 32, "batch": 8},
        },
        make_images,
        Native("bench-data", "images"),
        pytorch_peers("torchvision", image_parts),
    ),
    Row(
        "loader-jpeg",
        2,
        {
            "standard": {"rows": 2_048, "width": 500, "height": 375, "side": 224, "batch": 64},
            "small": {"rows": 4_096, "width": 64, "height": 64, "side": 56, "batch": 128},
            "large": {"rows": 64, "width": 3_000, "height": 2_000, "side": 224, "batch": 8},
            "toy": {"rows": 8, "width": 100, "height": 75, "side": 32, "batch": 4},
        },
        make_photos,
        Native("bench-data", "jpeg"),
        pytorch_peers("torchvision", photo_parts),
    ),
]
