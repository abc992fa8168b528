import numpy as np
import pytest
from PIL import Image

from jdc_cli import run_experiment
from jdc_cli.datasets.settings.images import ImagesSettings
from jdc_cli.errors import InputError
from jdc_cli.seeds import Seeds

PIXELS = np.random.default_rng(0).integers(256, size=(6, 4, 4), dtype=np.uint8)


def saved(folder, convert=Image.fromarray, suffix=".png"):
    for index, pixels in enumerate(PIXELS):
        (folder / "ab"[index // 3]).mkdir(exist_ok=True)
        convert(pixels).save(folder / "ab"[index // 3] / f"{index}{suffix}")
    return ImagesSettings(path=folder)


@pytest.mark.parametrize(
    ("convert", "suffix"),
    [
        (Image.fromarray, ".PNG"),
        (lambda pixels: Image.fromarray(pixels).convert("RGB"), ".bmp"),
        (lambda pixels: Image.fromarray(257 * pixels.astype(np.uint16)), ".tif"),
        (lambda pixels: Image.fromarray(np.dstack([0 * pixels] * 3 + [255 - pixels])), ".png"),
    ],
    ids=["grey", "colour", "16 bits", "black on transparent"],
)
def test_an_image_reads_alike_however_it_is_saved(tmp_path, convert, suffix):
    dataset = saved(tmp_path, convert, suffix).open()
    np.testing.assert_allclose(dataset.images, PIXELS / 255)
    assert [dataset.classes[label] for label in dataset.labels] == list("aaabbb")


def test_a_copy_cannot_reach_the_test_side(tmp_path):
    settings = saved(tmp_path)
    Image.fromarray(PIXELS[0]).save(tmp_path / "a/copy.png")
    train, test = settings.open().split(Seeds(0), 0)
    both = np.concatenate([train.read(slice(None)), test.read(slice(None))])
    assert len(np.unique(both, axis=0)) == len(both) == 6


def test_a_file_that_does_not_fit_is_named(tmp_path):
    settings = saved(tmp_path)
    Image.new("L", (5, 5)).save(tmp_path / "b/odd.png")
    with pytest.raises(InputError, match=r"odd\.png: differs in size"):
        settings.open()
    (tmp_path / "b/odd.png").write_text("no image")
    with pytest.raises(InputError, match=r"odd\.png: cannot be read"):
        settings.open()


def test_photographs_that_would_fill_the_memory_are_refused_before_the_rest_are_read(tmp_path):
    settings = saved(tmp_path)
    Image.new("L", (4000, 3000)).save(tmp_path / "a/0.png")
    (tmp_path / "a/1.png").write_text("never read")
    for large in (settings, ImagesSettings(size=1024)):
        with pytest.raises(InputError, match=r"GB\. Shrink them with dataset\.size"):
            large.open()


def test_channel_aware_methods_read_blurred_digits(tmp_path):
    svms = [{"kind": f"{way}-svm", "beta": 2, "C": 100} for way in ("expected", "projected")]
    config = {
        "repeats": 1,
        "dataset": {"kind": "images", "train_per_class": 8, "test_per_class": 20},
        "channel": "blur",
        "snr_db": 0,
        "classifiers": ["agnostic-svm", "joint-qda", *svms],
    }
    rows = run_experiment(config, out=tmp_path, jobs=1).accuracy
    accuracy = {row["classifier"]: row["accuracy"] for row in rows}
    assert min(accuracy["joint-qda"], accuracy["expected-svm"]) > accuracy["agnostic-svm"]
    assert accuracy["projected-svm"] > 0.4  # Chance is 0.1, which it scores if a query keeps all its noise.
