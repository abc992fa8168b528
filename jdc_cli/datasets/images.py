"""Small grey images, dealt anew into training and test images in each repeat."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from jdc_cli.arrays import Floats, Ints, digest
from jdc_cli.datasets.base import Clips, Dataset, Split
from jdc_cli.datasets.settings.images import ImagesSettings
from jdc_cli.errors import InputError
from jdc_cli.formats.folders import find_files
from jdc_cli.formats.text import counted, natural_order, tidy
from jdc_cli.seeds import Seeds

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".pgm", ".ppm", ".webp")
TRAINING_SHARE = 0.7
MOST_PIXELS = 1 << 26
DIGITS_CREDIT = "Handwritten digits by E. Alpaydin and C. Kaynak (UCI repository), as bundled with scikit-learn."


class Images(Dataset):
    def __init__(self, settings: ImagesSettings) -> None:
        self.settings = settings
        images, names = _read_folder(settings.path, settings.size) if settings.path else _digits(settings.size)
        # A copy on the test side would be recognised, not classified.
        kept = np.sort(np.unique([digest(image) for image in images], return_index=True)[1])
        if copies := len(images) - len(kept):
            self.warnings = [f"Left out for being the same as an earlier one: {counted(copies, 'image')}."]
        self.classes = tuple(sorted(set(names), key=natural_order))
        self.images, self.labels = images[kept], np.array([self.classes.index(names[index]) for index in kept])
        self.shape = images.shape[1:]
        if len(self.classes) < 2:
            raise InputError(f"{settings.path}: has one class only, '{names[0]}'. Add a sub-folder for another.")
        census = f"{counted(len(kept), 'image')} of {self.shape[0]} × {self.shape[1]} pixels."
        self.notes = [census] if settings.path else [census, DIGITS_CREDIT]

    def split(self, seeds: Seeds, fold: int) -> Split:
        rng, train, test = seeds.rng("split"), [], []
        for label, name in enumerate(self.classes):
            members = rng.permutation(np.flatnonzero(self.labels == label))
            count = self.settings.train_per_class or max(2, int(TRAINING_SHARE * len(members)))
            if count >= len(members):
                raise InputError(
                    f"dataset: class '{name}' has {counted(len(members), 'image')}, too few to train on {count} and "
                    "test on others. Add images, or lower dataset.train_per_class."
                )
            train.append(members[:count])
            test.append(members[count:][: self.settings.test_per_class])
        return Split(self._clips(np.concatenate(train)), self._clips(np.concatenate(test)))

    def training_set(self, seeds: Seeds) -> Clips:
        return self._clips(np.arange(len(self.labels)))

    def digest(self) -> str:
        return digest(self.images, self.labels, np.array(self.classes))

    def _clips(self, ids: Ints) -> Clips:
        return Clips(self.labels[ids], lambda rows: self.images[ids[rows]], ids)


def _digits(size: int | None) -> tuple[Floats, list[str]]:
    from sklearn.datasets import load_digits

    digits = load_digits()
    _check_memory(len(digits.images), _resized(digits.images[0], size).shape)
    return np.array([_resized(image / 16, size) for image in digits.images]), list(map(str, digits.target))


def _read_folder(folder: Path, size: int | None) -> tuple[Floats, list[str]]:
    files, images = find_files([folder], SUFFIXES, "images"), []
    for file in files:
        if folder in (file, file.parent):
            raise InputError(f"{file}: has no class. Put each image in a sub-folder that is named after its class.")
        images.append(_resized(_read_grey(file), size))
        _check_memory(len(files), images[0].shape)
        if images[-1].shape != images[0].shape:
            raise InputError(f"{file}: differs in size from {files[0]}. Set dataset.size to resize them all.")
    return np.array(images), [tidy(file.relative_to(folder).parts[0]) for file in files]


def _check_memory(count: int, shape: tuple[int, ...]) -> None:
    if (pixels := count * shape[0] * shape[1]) > MOST_PIXELS:
        raise InputError(
            f"dataset: {counted(count, 'image')} of {shape[0]:,} × {shape[1]:,} pixels would take "
            f"{8 * pixels / 1e9:,.1f} GB. Shrink them with dataset.size, such as 16."
        )


def _read_grey(file: Path) -> Floats:
    """As a viewer shows it, upright and on white, from 0 for black to 1 for white."""
    try:
        with Image.open(file) as stored:
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith(("I", "F")):
                pixels = np.asarray(image, dtype=float) / (1 if image.mode == "F" else 65535)
            else:
                flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
                pixels = np.asarray(flat.convert("L"), dtype=float) / 255
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{file}: cannot be read as an image ({error}). Save it again, or remove it.") from error
    if not np.isfinite(pixels).all():
        raise InputError(f"{file}: holds NaN or infinity. Mend it, or remove it.")
    return pixels


def _resized(pixels: Floats, size: int | None) -> Floats:
    if size is None:
        return pixels
    image = Image.fromarray(pixels.astype(np.float32))
    return np.asarray(image.resize((size, size), Image.Resampling.BILINEAR), dtype=float)
