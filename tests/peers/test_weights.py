"""Networks move from PyTorch to cauce and back by parameter name, and train alike on both sides."""

import subprocess
from collections import OrderedDict
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.optim import lr_scheduler
from torch.testing import assert_close

PROGRAM = Path(__file__).parents[2] / "build/bin/exchange_weights"
LENGTHS = torch.tensor([3, 9, 1, 6, 9, 2])


class SequenceClassifier(nn.Module):
    def __init__(self, layers):
        super().__init__()
        self.rnn = layers(5, 7, num_layers=2, bidirectional=True)
        self.head = nn.Linear(14, 3)

    def forward(self, x):
        state = self.rnn(nn.utils.rnn.pack_padded_sequence(x, LENGTHS, True, enforce_sorted=False))[1]
        hidden = state[0] if isinstance(state, tuple) else state
        return self.head(torch.cat([hidden[-2], hidden[-1]], 1))


def conv_net():
    layers = OrderedDict()
    for i, (inputs, outputs) in enumerate([(2, 4), (4, 6)]):
        layers[f"conv{i}"] = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        layers[f"norm{i}"] = nn.BatchNorm2d(outputs)
        layers[f"pool{i}"] = nn.Sequential(nn.MaxPool2d(2, ceil_mode=True), nn.ReLU())
    layers |= {"mean": nn.AdaptiveAvgPool2d(2), "flatten": nn.Flatten(), "head": nn.Linear(24, 3)}
    return nn.Sequential(layers)


NETWORKS = {
    "mlp": (lambda: nn.Sequential(nn.Linear(5, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 3)), (6, 5)),
    "gru": (lambda: SequenceClassifier(nn.GRU), (6, 9, 5)),
    "lstm": (lambda: SequenceClassifier(nn.LSTM), (6, 9, 5)),
    "conv": (conv_net, (6, 2, 11, 13)),
}
WRITERS = {"safetensors": save_file, "dict": lambda state, path: torch.save(dict(state), path)}


def exchange(kind, folder, write):
    """Writes a network whose batch norm has seen data, and has cauce load, run and train it."""
    torch.manual_seed(0)
    make, shape = NETWORKS[kind]
    net, x, y = make(), torch.randn(shape), torch.arange(6) % 3
    net(2 * x + 1)
    write(net.state_dict(), folder / "weights")
    save_file(
        {"x": x, "y": y, "lengths": LENGTHS, "mask": torch.arange(9) < LENGTHS[:, None]}, folder / "inputs"
    )
    done = subprocess.run([PROGRAM, kind, folder / "weights", folder], capture_output=True, text=True)
    return net, x, y, done


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("kind", NETWORKS)
def test_there_and_back(kind, writer, tmp_path):
    net, x, y, done = exchange(kind, tmp_path, WRITERS[writer])
    assert done.returncode == 0, done.stderr
    outputs = load_file(tmp_path / "outputs")
    assert_close(outputs["loaded"], net.eval()(x), atol=1e-5, rtol=0)

    back = NETWORKS[kind][0]()
    back.load_state_dict(load_file(tmp_path / "trained"))
    assert_close(outputs["trained"], back.eval()(x), atol=1e-5, rtol=0)

    nn.functional.cross_entropy(net.train()(x), y).backward()
    torch.optim.SGD(net.parameters(), 0.1).step()
    assert_close(back.state_dict(), net.state_dict(), atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "write",
    [
        torch.save,
        lambda state, path: torch.save({"model": dict(state), "epoch": 3}, path),
        lambda state, path: torch.save(dict(state), path, _use_new_zipfile_serialization=False),
    ],
)
def test_other_pickles_get_the_line_to_use(write, tmp_path):
    done = exchange("mlp", tmp_path, write)[-1]
    assert done.returncode == 1
    assert "torch.save(dict(model.state_dict()), path)" in done.stderr


def test_schedules():
    scores = [5, 4, 4, 4.5, 3.9999, 4, 4, 4, 4] + [2] * 11
    makers = [
        lambda sgd: lr_scheduler.StepLR(sgd, 3, 0.5),
        lambda sgd: lr_scheduler.OneCycleLR(sgd, 1, 20, cycle_momentum=False),
        lambda sgd: lr_scheduler.CosineAnnealingLR(sgd, 20, 0.1),
        lambda sgd: lr_scheduler.ReduceLROnPlateau(sgd, factor=0.5, patience=1, cooldown=1, min_lr=0.05),
    ]
    lines = subprocess.check_output([PROGRAM, "schedules"], text=True).splitlines()
    for make, line in zip(makers, lines, strict=True):
        sgd = torch.optim.SGD([torch.zeros(1)], 1)
        schedule = make(sgd)
        for score, found in zip(scores, line.split(), strict=True):
            assert float(found) == pytest.approx(sgd.param_groups[0]["lr"], rel=1e-9)
            sgd.step()
            schedule.step(*[score] if isinstance(schedule, lr_scheduler.ReduceLROnPlateau) else [])
