"""The examples that serve a network give the outputs that training gave."""

import io
import subprocess

import numpy as np
import pandas as pd
from conftest import ROOT
from PIL import Image
from safetensors.numpy import load_file


def output_of(program, *arguments):
    return io.StringIO(subprocess.check_output([ROOT / "build/bin" / program, *arguments], text=True))


def test_the_gru_is_served(tmp_path):
    output_of("sequences", "--save", tmp_path)
    pd.read_csv(tmp_path / "steps.csv").sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(
        tmp_path / "mixed.csv", index=False
    )
    served = pd.read_csv(
        output_of("serve_sequences", tmp_path / "gru.cauce", tmp_path / "mixed.csv"), sep="\t"
    )
    trained = pd.read_csv(tmp_path / "answers.csv", index_col="sequence")
    assert list(served.sequence) == list(trained.index)
    assert list(served.label) == list(trained.to_numpy().argmax(axis=1))
    np.testing.assert_allclose(served[["0", "1", "2"]], trained, atol=1e-5)


def test_an_image_finds_its_neighbours(tmp_path):
    output_of("digits", tmp_path)
    digits = pd.read_csv(ROOT / "datasets/digits.csv")
    trained = load_file(tmp_path / "gallery.cauce")["numbers"].astype(np.float64)
    for row in (7, 1000):
        pixels = np.round(digits.drop(columns="target").iloc[row].to_numpy() * 255 / 16)
        Image.fromarray(pixels.astype(np.uint8).reshape(8, 8)).save(tmp_path / "digit.png")
        found = pd.read_csv(
            output_of(
                "similar_images",
                *(tmp_path / name for name in ("digits.cauce", "gallery.cauce", "digit.png")),
            )
        )
        distances = np.linalg.norm(trained - trained[row], axis=1)
        assert list(found.source_row) == list(distances.argsort()[:5])
        assert list(found.label) == list(digits.target[found.source_row])
        np.testing.assert_allclose(found.distance, np.sort(distances)[:5], atol=1e-4)
