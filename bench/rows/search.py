"""Grid searches over 5 stratified folds, with the refit. tabular/search.cpp has the same grids."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module

from bench.row import Input, Native, Python, Row, Shape, Work
from bench.tables import make_table, part_of

type Grid = Mapping[str, Sequence[object]]


def estimator(path: str, options: Mapping[str, object]) -> object:
    """The bare tree, or any other model after an imputer and a scaler."""
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler

    module, name = path.split(".")
    model = getattr(import_module(f"sklearn.{module}"), name)(**options)
    steps = [("impute", SimpleImputer(strategy="median")), ("scale", StandardScaler()), ("model", model)]
    return model if module == "tree" else Pipeline(steps)


def searching(path: str, options: Mapping[str, object], grid: Grid, in_processes: bool, given: Input) -> Work:
    """scikit-learn's search: in one process whose fits use the threads, or in a process for each thread."""
    from sklearn.model_selection import GridSearchCV

    train = part_of(given, "train")
    search = GridSearchCV(estimator(path, options), grid, n_jobs=given.threads if in_processes else None)
    return Work(lambda: search.fit(*train), lambda fitted: {"best_accuracy": fitted.best_score_})


def row(name: str, goal: float, shape: Shape, path: str, grid: Grid, **options: object) -> Row:
    """The search over `grid`, on a table of this shape and on a smaller and a larger one."""
    shapes = {
        "standard": shape,
        "toy": {"rows": 100, "columns": 6},
        "small": {**shape, "rows": shape["rows"] // 5},
        "large": {**shape, "rows": shape["rows"] * 5},
    }
    peers = {
        "scikit-learn": Python(partial(searching, path, options, grid, False)),
        "scikit-learn, n_jobs": Python(partial(searching, path, options, grid, True)),
    }
    return Row(name, goal, shapes, make_table, Native("bench-tabular", name), peers)


TREES: Grid = {
    "criterion": ["gini", "entropy"],
    "max_depth": [None, 5, 10, 15, 20],
    "min_samples_split": [2, 5, 10, 20],
    "min_samples_leaf": [1, 2, 5, 10],
    "max_features": [None, "sqrt", "log2"],
}
LOGISTIC: Grid = {"impute__strategy": ["mean", "median"], "model__C": [0.001, 0.01, 0.1, 1, 10, 100]}
KNN: Grid = {"model__n_neighbors": [1, 3, 5, 9, 15, 25], "model__weights": ["uniform", "distance"]}
BOOSTING: Grid = {
    "model__max_leaf_nodes": [7, 31],
    "model__learning_rate": [0.05, 0.1],
    "model__max_iter": [25, 50, 100],
}
WITH_GAPS = {"rows": 10_000, "columns": 20, "missing_percent": 5}

ROWS = [
    row("search", 50, {"rows": 1476, "columns": 6}, "tree.DecisionTreeClassifier", TREES, random_state=0),
    row("search-logistic", 5, WITH_GAPS, "linear_model.LogisticRegression", LOGISTIC),
    row("search-knn", 5, WITH_GAPS, "neighbors.KNeighborsClassifier", KNN),
    row(
        "search-boosting",
        5,
        WITH_GAPS,
        "ensemble.HistGradientBoostingClassifier",
        BOOSTING,
        early_stopping=False,
    ),
]
