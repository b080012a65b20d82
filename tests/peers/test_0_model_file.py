"""A model file opens in Python with the safetensors package alone, as docs/model-file.md says."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors import safe_open

IRIS = Path(__file__).parents[2] / "datasets/iris.csv"


def test_python_verifies_a_model_file_and_predicts_from_it(cauce, tmp_path):
    path = tmp_path / "iris.cauce"
    cauce("fit", IRIS, "--target", "target", "--model", "logistic", "-o", path)
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
        names = sorted(file.keys())
        arrays = {name: file.get_tensor(name) for name in names}
        dtypes = {name: file.get_slice(name).get_dtype() for name in names}

    checksum = hashlib.sha256(metadata["cauce"].encode())
    for name, array in arrays.items():
        checksum.update(f"\n{name}\n{dtypes[name]}\n{','.join(map(str, array.shape))}\n".encode())
        checksum.update(array.tobytes())
    assert checksum.hexdigest() == metadata["sha256"]

    description = json.loads(metadata["cauce"])
    assert description["format_version"] == 1
    x = pd.read_csv(IRIS)[[field["name"] for field in description["root"]["inputs"]]].to_numpy()
    scaled = (x - arrays["prepare.num.scale.centers"]) / arrays["prepare.num.scale.scales"]
    powers = np.exp(scaled @ arrays["model.coefficients"].T + arrays["model.intercepts"])
    cauce("predict", path, IRIS, "-o", tmp_path / "predictions.csv")
    found = pd.read_csv(tmp_path / "predictions.csv").filter(like="probability_")
    np.testing.assert_allclose(found, powers / powers.sum(axis=1, keepdims=True), atol=1e-12)
