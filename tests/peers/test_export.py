"""An exported pipeline answers as its original does, on raw rows with missing cells and new categories."""

import numpy as np
import pandas as pd
import pytest
from conftest import Model
from sklearn import ensemble, linear_model, neighbors, preprocessing, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from cauce_export import ExportError, export

pytestmark = pytest.mark.filterwarnings("ignore")

NUMBERS = ["uso", "importe", "visits"]
TEXTS = ["canal", "town", "plan"]


def raw_rows(seed, rows, news=0):
    """Rows and a signal. `news` is how many levels of each column training lacks."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "uso": random.normal(size=rows),
            "canal": random.choice(["web", "shop", "teléfono", "fax"][: 3 + news], rows),
            "importe": random.lognormal(3, 1, rows),
            "town": [f"town {town}" for town in np.minimum(random.geometric(0.15, rows), 20 + news)],
            "visits": random.poisson(4, rows),
            "plan": random.integers(1, 4 + news, rows),
        }
    )
    signal = frame.uso + np.log(frame.importe) / 2 + (frame.canal == "web") + (frame.town == "town 2")
    for column in ("uso", "canal", "importe", *(["town"] * news)):
        frame.loc[random.random(rows) < 0.1, column] = np.nan
    return frame, (signal + random.normal(size=rows) / 2).to_numpy()


TRAIN, SIGNAL = raw_rows(0, 400)
NEW, _ = raw_rows(1, 10_000, news=1)
TARGETS = {
    0: SIGNAL,
    2: (np.median(SIGNAL) < SIGNAL).astype(int),
    3: np.array(["low", "mid", "high"])[np.digitize(SIGNAL, [1.4, 2.4])],
}


def prepared(*steps, numbers=None, texts=None):
    """A pipeline whose preparation is the usual one, unless `numbers` or `texts` replaces a part of it."""
    numbers = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=not numbers), *(numbers or [StandardScaler()])
    )
    texts = texts or OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(ColumnTransformer([("num", numbers, NUMBERS), ("cat", texts, TEXTS)]), *steps)


def check(model, classes, tmp_path, train=TRAIN, new=NEW):
    export(model.fit(train, TARGETS[classes]), train, tmp_path / "model.cauce")
    found = Model(tmp_path / "model.cauce").apply(new)
    if classes == 0:
        np.testing.assert_allclose(found.prediction, model.predict(new), rtol=0, atol=1e-9)
        return
    assert list(found.prediction) == list(model.predict(new))
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(
            found.filter(like="probability_"), model.predict_proba(new), rtol=0, atol=1e-9
        )


def logistic():
    return linear_model.LogisticRegression(max_iter=300)


def forest():
    return ensemble.RandomForestClassifier(10, random_state=0)


CLASSIFIERS = [
    logistic(),
    DummyClassifier(),
    DecisionTreeClassifier(random_state=0),
    forest(),
    ensemble.ExtraTreesClassifier(10, random_state=0),
    ensemble.HistGradientBoostingClassifier(max_iter=20),
    neighbors.KNeighborsClassifier(weights="distance"),
    svm.SVC(),
    svm.SVC(probability=True, random_state=0),
    svm.SVC(kernel="linear", probability=True, random_state=0),
    svm.SVC(kernel="poly", coef0=1),
    MLPClassifier((8, 5), max_iter=40, random_state=0),
    GridSearchCV(logistic(), {"C": [0.1, 1]}, cv=2),
    CalibratedClassifierCV(forest(), cv=2),
    CalibratedClassifierCV(forest(), cv=2, method="isotonic"),
]
BINARY = [
    CalibratedClassifierCV(svm.SVC(), ensemble=False),
    CalibratedClassifierCV(logistic(), method="isotonic"),
    FixedThresholdClassifier(logistic(), threshold=0.3, pos_label=0),
    TunedThresholdClassifierCV(logistic(), cv=2),
]
REGRESSORS = [
    linear_model.LinearRegression(),
    linear_model.Ridge(fit_intercept=False),
    linear_model.Lasso(0.01),
    linear_model.ElasticNet(0.01),
    DummyRegressor(strategy="median"),
    DecisionTreeRegressor(random_state=0),
    ensemble.RandomForestRegressor(10, random_state=0),
    ensemble.ExtraTreesRegressor(10, random_state=0),
    ensemble.HistGradientBoostingRegressor(max_iter=20, loss="absolute_error"),
    neighbors.KNeighborsRegressor(metric="cosine"),
    svm.SVR(),
    MLPRegressor(hidden_layer_sizes=(8,), activation="tanh", max_iter=40, random_state=0),
    TransformedTargetRegressor(linear_model.Ridge(), transformer=preprocessing.PowerTransformer()),
]


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [(each, 2) for each in CLASSIFIERS + BINARY]
    + [(each, 3) for each in CLASSIFIERS]
    + [(each, 0) for each in REGRESSORS],
    ids=str,
)
def test_estimators(estimator, classes, tmp_path):
    check(prepared(estimator), classes, tmp_path)


@pytest.mark.parametrize(
    "steps",
    [
        [preprocessing.MinMaxScaler((-1, 2))],
        [preprocessing.MaxAbsScaler()],
        [preprocessing.RobustScaler(unit_variance=True)],
        [StandardScaler(with_mean=False)],
        [preprocessing.QuantileTransformer(n_quantiles=100)],
        [preprocessing.QuantileTransformer(n_quantiles=100, output_distribution="normal")],
        [preprocessing.PowerTransformer()],
        [preprocessing.KBinsDiscretizer()],
        [preprocessing.MinMaxScaler(), preprocessing.KBinsDiscretizer(encode="ordinal")],
        [StandardScaler(), preprocessing.PolynomialFeatures(3)],
        [PCA(2, whiten=True)],
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "estimator", [logistic(), ensemble.HistGradientBoostingClassifier(max_iter=10)], ids=["linear", "trees"]
)
def test_numeric_steps(steps, estimator, tmp_path):
    check(prepared(estimator, numbers=steps), 3, tmp_path)


@pytest.mark.parametrize(
    "encoder",
    [
        OneHotEncoder(handle_unknown="ignore"),
        OneHotEncoder(handle_unknown="ignore", min_frequency=10, drop="first"),
        OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=4),
        make_pipeline(OneHotEncoder(handle_unknown="ignore"), VarianceThreshold(0.05), SelectKBest(k=5)),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, min_frequency=110),
        make_pipeline(
            SimpleImputer(strategy="most_frequent", add_indicator=True),
            OneHotEncoder(handle_unknown="ignore"),
        ),
        preprocessing.TargetEncoder(),
    ],
    ids=str,
)
def test_encoders(encoder, tmp_path):
    check(prepared(forest(), texts=encoder), 3, tmp_path)


def test_trees_take_missing_cells_and_a_remainder(tmp_path):
    coding = ColumnTransformer(
        [("a.b", OneHotEncoder(handle_unknown="ignore"), ["canal"]), ("no", "drop", ["town"])],
        remainder="passthrough",
    )
    check(make_pipeline(coding, forest()), 2, tmp_path)


def test_boosting_takes_categories(tmp_path):
    check(
        ensemble.HistGradientBoostingClassifier(max_iter=20, min_samples_leaf=5, categorical_features=TEXTS),
        3,
        tmp_path,
    )


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (DecisionTreeRegressor(), [0, 0, 1]),
        (ensemble.HistGradientBoostingRegressor(min_samples_leaf=1, max_iter=1, learning_rate=1), [0, 1, 1]),
    ],
)
def test_only_classic_trees_round_to_float32(model, expected, tmp_path):
    x = np.array([[0.0], [1.0]])
    export(model.fit(x, [0.0, 1.0]), x, tmp_path / "model.cauce")
    found = Model(tmp_path / "model.cauce").apply(pd.DataFrame({"x0": [0.5, 0.50000001, 0.5000001]}))
    assert list(found.prediction) == pytest.approx(expected)


def test_an_svc_follows_its_margin(tmp_path):
    model = prepared(svm.SVC(probability=True, class_weight={1: 5}, random_state=0))
    check(model, 2, tmp_path)
    assert (model.predict(NEW) != model.predict_proba(NEW).argmax(axis=1)).sum() > 100


def test_infrequent_levels_share_a_feature(tmp_path):
    x = pd.DataFrame({"v": list("aaabc")})
    export(OneHotEncoder(min_frequency=2).fit(x), x, tmp_path / "model.cauce")
    assert Model(tmp_path / "model.cauce").apply(x[2:]).to_numpy().tolist() == [[1, 0], [0, 1], [0, 1]]


def test_an_index_gives_its_distances(tmp_path):
    x = np.random.default_rng(0).normal(size=(50, 3))
    index = neighbors.NearestNeighbors(n_neighbors=2, metric="manhattan").fit(x)
    export(index, x, tmp_path / "model.cauce")
    found = Model(tmp_path / "model.cauce").apply(pd.DataFrame(2 * x).add_prefix("x"))
    np.testing.assert_allclose(found, index.kneighbors(2 * x)[0], rtol=0, atol=1e-9)


def test_a_column_of_booleans(tmp_path):
    train, new = (
        rows[["visits"]].assign(often=rows.visits > 3, rare=rows.plan == 2) for rows in (TRAIN, NEW)
    )
    coding = ColumnTransformer([("flag", OneHotEncoder(), ["often"])], remainder="passthrough")
    check(make_pipeline(coding, logistic()), 2, tmp_path, train, new)


class OwnRidge(linear_model.Ridge):
    pass


@pytest.mark.parametrize(
    ("steps", "named"),
    [
        ([preprocessing.MinMaxScaler(clip=True), logistic()], "MinMaxScaler has clip=True"),
        ([preprocessing.FunctionTransformer(np.abs), logistic()], "FunctionTransformer has func"),
        ([preprocessing.Normalizer(), logistic()], "no step that equals Normalizer"),
        ([SimpleImputer(missing_values=0), logistic()], "missing_values=0"),
        ([preprocessing.PolynomialFeatures((2, 2)), DummyRegressor()], "degree="),
        ([OwnRidge()], "OwnRidge"),
        ([svm.SVC(kernel="sigmoid")], "kernel='sigmoid'"),
        ([svm.SVC(break_ties=True)], "break_ties=True"),
        ([neighbors.KNeighborsClassifier(p=3)], "p=3"),
        ([DummyClassifier(strategy="uniform")], "strategy='uniform'"),
        ([ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=1)], "loss='poisson'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_equal_is_refused_by_name(steps, named, tmp_path):
    with pytest.raises(ExportError, match=named):
        export(prepared(*steps).fit(TRAIN, TARGETS[2]), TRAIN, tmp_path / "model.cauce")
    assert not list(tmp_path.iterdir())


def test_bad_arguments_are_refused(tmp_path):
    x = TRAIN[["visits", "plan"]]
    for model, given, named in [
        (logistic(), x, "not fitted"),
        (logistic().fit(x, TARGETS[2]), x[["plan"]], "lacks the columns"),
        (logistic().fit(x, TARGETS[2]), x.astype("float32"), "float32"),
        (linear_model.Ridge().fit(x, x), x, "several targets"),
    ]:
        with pytest.raises(ExportError, match=named):
            export(model, given, tmp_path / "model.cauce")
