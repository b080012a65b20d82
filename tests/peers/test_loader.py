"""The loader visits the rows that PyTorch's visits, epoch after epoch and after a peek at one batch."""

import subprocess
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.utils import data

PROGRAM = Path(__file__).parents[2] / "build" / "bin" / "data-answers"
ROWS = range(50)
WEIGHTS = [1.0 + row % 7 for row in ROWS]

SAMPLERS = {
    "random": lambda g: data.RandomSampler(ROWS, generator=g),
    "longer": lambda g: data.RandomSampler(ROWS, num_samples=120, generator=g),
    "replacement": lambda g: data.RandomSampler(ROWS, True, 70, generator=g),
    "subset": lambda g: data.SubsetRandomSampler([4, 8, 15, 16, 23, 42], generator=g),
    "weighted": lambda g: data.WeightedRandomSampler(WEIGHTS, 50, generator=g),
    "weighted_once": lambda g: data.WeightedRandomSampler(WEIGHTS, 20, False, generator=g),
    "padded_shard": lambda _: data.DistributedSampler(ROWS, 4, 3, seed=5),
    "dropped_shard": lambda _: data.DistributedSampler(ROWS, 4, 1, seed=5, drop_last=True),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loader")
    subprocess.run([PROGRAM, folder], check=True)
    return load_file(folder / "answers.safetensors")


def visited(loader):
    rows = []
    for epoch in range(4):
        if isinstance(loader.sampler, data.DistributedSampler):
            loader.sampler.set_epoch(epoch)
        rows += [next(iter(loader))] if epoch == 1 else list(loader)
    return torch.cat(rows).tolist()


def seeded():
    return torch.Generator().manual_seed(5)


@pytest.mark.parametrize("name", SAMPLERS)
def test_sampler(answers, name):
    assert answers[name].tolist() == visited(data.DataLoader(ROWS, 8, sampler=SAMPLERS[name](seeded())))


@pytest.mark.parametrize(("name", "size"), [("8", 8), ("50", 50), ("64", 64), ("drop", 8)])
def test_shuffle(answers, name, size):
    loader = data.DataLoader(ROWS, size, shuffle=True, drop_last=name == "drop", generator=seeded())
    assert answers[f"shuffle_{name}"].tolist() == visited(loader)
