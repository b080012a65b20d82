"""The example services give scikit-learn's answers: over HTTP on the loopback address, and from C."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from cauce_export import export

PROGRAMS = ROOT / "build/bin"
ROWS = pd.read_csv(ROOT / "datasets/service.csv")
LABELS = ROWS.pop("incidencia")
BODIES = [
    json.dumps(row).encode() for row in ROWS.astype(object).where(ROWS.notna(), None).to_dict("records")
]


def fitted(estimator):
    prepare = make_column_transformer(
        (SimpleImputer(), ["uso", "importe", "antiguedad"]),
        (OneHotEncoder(handle_unknown="ignore"), ["canal", "segmento"]),
    )
    return make_pipeline(prepare, estimator).fit(ROWS, LABELS)


@pytest.fixture(scope="module")
def models():
    """Those of the even versions and of the odd ones."""
    return [
        fitted(RandomForestClassifier(5, max_depth=4, random_state=0)),
        fitted(LogisticRegression(max_iter=1000)),
    ]


class Client:
    """One connection. It is several times lighter than http.client, and never tries a request twice."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.reader = self.socket.makefile("rb")

    def ask(self, route, body=b""):
        self.socket.sendall(
            b"%s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (route.encode(), len(body), body)
        )
        status = int(self.reader.readline().split()[1])
        headers = dict(line.split(b": ", 1) for line in iter(self.reader.readline, b"\r\n"))
        return status, json.loads(self.reader.read(int(headers[b"Content-Length"])))


@pytest.fixture
def path(models, tmp_path):
    export(models[1], ROWS, tmp_path / "model.cauce")
    return tmp_path / "model.cauce"


@pytest.fixture
def port(path):
    with subprocess.Popen([PROGRAMS / "serve_http", path, "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address, _, number = server.stdout.readline().rpartition(":")
            assert address == "listening on http://127.0.0.1"
            yield int(number)
        finally:
            server.terminate()


def test_no_request_is_wrong_or_lost_across_reloads(models, path, port):
    expected = [model.predict_proba(ROWS)[:, 1].tolist() for model in models]

    def ask_many(first):
        client = Client(port)
        versions = []
        for row in (np.arange(first, 100_000, 8) % len(BODIES)).tolist():
            status, answer = client.ask("POST /predict", BODIES[row])
            assert status == 200
            assert abs(answer["probabilities"]["1"] - expected[answer["version"] % 2][row]) < 1e-9
            versions.append(answer["version"])
        return versions

    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(ask_many, first) for first in range(8)]
        for version in range(2, 2000):
            path.write_bytes(path.read_bytes()[:-5])
            status, answer = Client(port).ask("POST /reload")
            assert status == 422
            assert "model.cauce" in answer["error"]
            export(models[version % 2], ROWS, path)
            assert Client(port).ask("POST /reload") == (200, {"version": version})
            if not wait(clients, timeout=0.1).not_done:
                break
    answered = [client.result() for client in clients]
    assert sum(map(len, answered)) == 100_000
    assert all(versions == sorted(versions) for versions in answered)
    assert len({version for versions in answered for version in versions}) > 1


def test_routes_and_bad_rows(path, port):
    row = {"uso": 0.2, "importe": None, "antiguedad": 3, "canal": "fax", "segmento": "nuevo"}
    for body, cause in [
        (json.dumps(row | {"uso": "much"}).encode(), "field 'uso' has the text 'much'"),
        (b'{"uso": 1}', "lacks the fields 'importe', 'antiguedad'"),
        (b'{"uso": "\xff"}', "not JSON"),
        (b"", "not JSON"),
    ]:
        status, answer = Client(port).ask("POST /predict", body)
        assert status == 400
        assert cause in answer["error"]
    assert Client(port).ask("POST /predict", b" " * (2**20 + 1))[0] == 413
    assert Client(port).ask("GET /nothing") == (404, {"error": "Not Found"})

    client = Client(port)
    assert client.ask("POST /predict", json.dumps(row).encode())[0] == 200
    assert client.ask("GET /health") == (200, {"version": 1})
    assert [field["name"] for field in client.ask("GET /schema")[1]["fields"]] == list(ROWS)
    counts = client.ask("GET /novelties")[1]
    assert (
        counts["rows"],
        counts["fields"]["canal"]["new_levels"],
        counts["fields"]["importe"]["missing"],
    ) == (1, 1, 1)

    second = subprocess.run(
        [PROGRAMS / "serve_http", path, str(port)], capture_output=True, text=True, timeout=30
    )
    assert "cannot listen" in second.stderr


def test_the_example_in_c(models, path):
    fields = [f"{name}={'' if pd.isna(value) else value}" for name, value in ROWS.iloc[0].items()]
    lines = subprocess.check_output([PROGRAMS / "predict_row", path, *fields], text=True).splitlines()
    assert lines[0] == str(models[1].predict(ROWS[:1])[0])
    assert float(lines[2].removeprefix("1: ")) == pytest.approx(
        models[1].predict_proba(ROWS[:1])[0, 1], abs=1e-12
    )
    failed = subprocess.run([PROGRAMS / "predict_row", path, *fields[1:]], capture_output=True, text=True)
    assert failed.returncode == 1
    assert "lacks the field 'uso'" in failed.stderr
