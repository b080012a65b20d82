"""Transforms move images, boxes and masks as torchvision's do, and files decode as Pillow decodes them."""

import subprocess
from pathlib import Path

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torchvision import tv_tensors
from torchvision.transforms.v2 import InterpolationMode
from torchvision.transforms.v2 import functional as f

PROGRAM = Path(__file__).parents[2] / "build" / "bin" / "data-answers"
SIZE = (37, 53)
RANDOM = torch.Generator().manual_seed(0)
IMAGE = torch.randint(256, (3, *SIZE), dtype=torch.uint8, generator=RANDOM)
MASK = torch.randint(9, SIZE, dtype=torch.int32, generator=RANDOM)

# Each takes an image, a box or a mask, and the interpolation that suits it.
GEOMETRY = {
    "horizontal_flip": lambda x, _: f.horizontal_flip(x),
    "vertical_flip": lambda x, _: f.vertical_flip(x),
    "quarter_turn": lambda x, _: f.rotate(x, 90, expand=True),
    "pad": lambda x, _: f.pad(x, [3, 2]),
    "center_crop": lambda x, _: f.center_crop(x, [20, 32]),
    "larger_center_crop": lambda x, _: f.center_crop(x, [41, 61]),
    "smaller": lambda x, mode: f.resize(x, [11, 16], mode),
    "larger": lambda x, mode: f.resize(x, [64, 80], mode),
    "shorter": lambda x, mode: f.resize(x, [23], mode),
    "resized_crop": lambda x, mode: f.resized_crop(x, 4, 7, 25, 41, [32, 32], mode),
    "affine": lambda x, mode: f.affine(
        x, 25, [3, -2], 0.9, [10, -5], InterpolationMode(mode.value.removesuffix("-exact"))
    ),
}
COLOURS = {
    "normalize": lambda x: f.normalize(x, [0.1, 0.2, 0.3], [0.5, 1, 2]),
    "hue": lambda x: f.adjust_hue(x, -0.2),
    "saturation": lambda x: f.adjust_saturation(x, 1.4),
}
FILES = ["RGB.jpg", "L.jpg", "CMYK.jpg", "RGB.png", "RGBA.png", "L.png", "LA.png", "P.png", "1.png"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("augmentation")
    save_file({"image": IMAGE, "mask": MASK}, folder / "scene.safetensors")
    (folder / "images").mkdir()
    for name in FILES:
        f.to_pil_image(IMAGE).convert(Path(name).stem).save(folder / "images" / name)
    subprocess.run([PROGRAM, folder], check=True)
    return folder


@pytest.fixture(scope="module")
def answers(folder):
    return load_file(folder / "answers.safetensors")


@pytest.mark.parametrize("name", GEOMETRY)
def test_geometry(answers, name):
    change = GEOMETRY[name]
    box = tv_tensors.BoundingBoxes([[12.0, 9, 30, 25]], format="XYXY", canvas_size=SIZE)
    image = change(IMAGE / 255, InterpolationMode.BILINEAR)
    mask = change(MASK[None].float(), InterpolationMode.NEAREST_EXACT)
    torch.testing.assert_close(answers[f"{name}.image"], image, rtol=0, atol=2e-5)
    assert answers[f"{name}.mask"].tolist() == mask.flatten().tolist()
    assert answers[f"{name}.box"].tolist() == pytest.approx(
        change(box, InterpolationMode.BILINEAR)[0].tolist(), abs=1e-4
    )


@pytest.mark.parametrize("name", COLOURS)
def test_colours(answers, name):
    torch.testing.assert_close(answers[f"{name}.image"], COLOURS[name](IMAGE / 255), rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", FILES)
def test_decoding(folder, answers, name):
    expected = f.pil_to_tensor(Image.open(folder / "images" / name).convert("RGB"))
    torch.testing.assert_close(answers[name] * 255, expected.float(), rtol=0, atol=1e-3)
