"""train-small: a network with one tanh layer, trained with Adam and validated after each epoch.

"cauce" is the Trainer on the same torch::nn module, optimiser and autograd as the LibTorch peer.
"""

import warnings
from pathlib import Path

import numpy as np

from bench.row import Arrays, Input, Native, Python, Row, Shape, Work

RATE = 0.01
SEED = 7


def make_data(shape: Shape, _: Path) -> Arrays:
    """Standardised features and noisy labels, with a quarter of the rows held out."""
    rows, columns = shape["rows"], shape["columns"]
    draw = np.random.default_rng(0)
    x = draw.normal(size=(rows + rows // 3, columns)).astype(np.float32)
    score = x @ draw.normal(size=columns) / np.sqrt(columns)
    y = draw.binomial(1, 1 / (1 + np.exp(-score)))[:, None].astype(np.float32)
    return {"x": x[:rows], "y": y[:rows], "held_x": x[rows:], "held_y": y[rows:]}


def pytorch(given: Input) -> Work:
    """The usual loop, with the fused Adam and no workers, which is its fastest."""
    import torch
    from torch.utils.data import DataLoader, TensorDataset

    x, y, held_x, held_y = (torch.tensor(given.arrays[name]) for name in ("x", "y", "held_x", "held_y"))
    hidden, loss = given.shape["hidden"], torch.nn.BCEWithLogitsLoss()

    def train() -> float:
        torch.manual_seed(SEED)
        net = torch.nn.Sequential(
            torch.nn.Linear(x.shape[1], hidden), torch.nn.Tanh(), torch.nn.Linear(hidden, 1)
        )
        adam = torch.optim.Adam(net.parameters(), RATE, fused=True)
        generator = torch.Generator().manual_seed(SEED)
        loader = DataLoader(TensorDataset(x, y), given.shape["batch"], shuffle=True, generator=generator)
        losses: list[float] = []
        for _ in range(given.shape["epochs"]):
            for inputs, targets in loader:
                adam.zero_grad()
                loss(net(inputs), targets).backward()
                adam.step()
            with torch.no_grad():
                losses.append(loss(net(held_x), held_y).item())
        return min(losses)

    return Work(train, lambda best: {"log_loss": best})


def scikit_learn(given: Input) -> Work:
    """Its MLPClassifier, which is spared the validation and so keeps its last epoch."""
    from sklearn.metrics import log_loss
    from sklearn.neural_network import MLPClassifier

    arrays, shape = given.arrays, given.shape
    warnings.simplefilter("ignore")  # It never stops before the last epoch, and says so.
    mlp = MLPClassifier(
        (shape["hidden"],),
        "tanh",
        alpha=0,
        batch_size=shape["batch"],
        learning_rate_init=RATE,
        max_iter=shape["epochs"],
        n_iter_no_change=shape["epochs"],
        random_state=SEED,
    )
    return Work(
        lambda: mlp.fit(arrays["x"], arrays["y"].ravel()),
        lambda fitted: {"log_loss": log_loss(arrays["held_y"], fitted.predict_proba(arrays["held_x"]))},
    )


SHAPES = {
    "standard": {"rows": 900, "columns": 13, "hidden": 16, "batch": 64, "epochs": 80},
    "wide": {"rows": 30_000, "columns": 500, "hidden": 256, "batch": 200, "epochs": 2},
    "long": {"rows": 300_000, "columns": 30, "hidden": 100, "batch": 200, "epochs": 1},
    "toy": {"rows": 90, "columns": 13, "hidden": 16, "batch": 64, "epochs": 2},
}

ROWS = [
    Row(
        name="train-small",
        goal=2.5,
        shapes=SHAPES,
        make_data=make_data,
        cauce=Native("bench-nn", "train-small"),
        peers={
            "LibTorch loop": Native("bench-nn", "train-small-libtorch"),
            "LibTorch loop, 1 thread": Native("bench-nn", "train-small-libtorch-1"),
            "PyTorch": Python(pytorch),
        },
    ),
    # The same job for the built-in perceptron, which like scikit-learn's needs no autograd.
    Row(
        name="train-mlp",
        goal=2,
        shapes=SHAPES,
        make_data=make_data,
        cauce=Native("bench-nn", "train-small-mlp"),
        peers={"PyTorch": Python(pytorch), "scikit-learn": Python(scikit_learn)},
    ),
]
