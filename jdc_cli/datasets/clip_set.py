"""A finite set of clips, held in memory and split so that no group straddles training and test."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jdc_cli.arrays import Bools, Floats, Ints, digest
from jdc_cli.datasets.base import Clips, Dataset, Split
from jdc_cli.datasets.settings.recordings import ClipSetSettings
from jdc_cli.errors import InputError, suggest
from jdc_cli.formats.groups import linked_groups
from jdc_cli.formats.text import counted, natural_order, some_of, tidy
from jdc_cli.seeds import Seeds

# A class needs two training clips to have a spread.
FEWEST_TO_TRAIN = 2
DEALS, RECEIVED_FOLDS = 50, 5


class Clip(NamedTuple):
    samples: Floats
    """Not silent, and no longer than the set's length. Padding is added when it is read."""
    label: str
    group: str
    name: str = ""
    """For messages."""
    fingerprint: str = ""
    """A hash of the sound before it was cut. Default: that of the samples."""
    is_received: bool = False


def chosen_classes(labels: Sequence[str], settings: ClipSetSettings) -> tuple[tuple[str, ...], list[str]]:
    """The classes that `classes` and `min_per_class` leave, and a warning about those that were too small."""
    counts = Counter(labels)
    wanted = list(dict.fromkeys(map(tidy, settings.classes))) if settings.classes else sorted(counts, key=natural_order)
    if unknown := next((name for name in wanted if name not in counts), None):
        raise InputError(f"dataset.classes: no clip is labelled '{unknown}'. {suggest(unknown, counts)}")
    small = [name for name in wanted if counts[name] < settings.min_per_class]
    warnings = [f"Left out for having fewer than {settings.min_per_class} clips: {some_of(small, 10)}."]
    return tuple(name for name in wanted if name not in small), warnings if small else []


class ClipSet(Dataset):
    def __init__(
        self,
        settings: ClipSetSettings,
        clips: Sequence[Clip],
        rate_hz: float,
        length: int,
        *,
        window: int | None = None,
        classes: Sequence[str] | None = None,
        facts: Mapping[str, NDArray[Any]] | None = None,
    ) -> None:
        """`facts` have a row for each of `clips`. Float32 samples are kept, and normalised in place."""
        self.settings, self.rate_hz, self.shape, self.window = settings, rate_hz, (length,), window
        warnings: list[str] = []
        if classes is None:
            classes, warnings = chosen_classes([clip.label for clip in clips if not clip.is_received], settings)
        if len(classes) < 2:
            found = f"one class only, '{classes[0]}'" if classes else "no class left"
            raise InputError(
                f"dataset: has {found}, and classifying takes two. "
                "Add clips of another, or relax dataset.classes or dataset.min_per_class."
            )
        self.classes, codes = tuple(classes), {name: code for code, name in enumerate(classes)}
        kept = [index for index, clip in enumerate(clips) if clip.label in codes]
        clips, self._facts = (
            [clips[index] for index in kept],
            {name: rows[kept] for name, rows in (facts or {}).items()},
        )
        self.labels = np.array([codes[clip.label] for clip in clips])
        self._received = np.array([clip.is_received for clip in clips])
        self.test_is_received = bool(self._received.any())
        self.gain_is_known = not (self.test_is_received and settings.normalize)

        fingerprints = [clip.fingerprint or digest(clip.samples) for clip in clips]
        self.groups = linked_groups([clip.group for clip in clips], fingerprints)
        self._sounds = [self._levelled(clip) for clip in clips]
        self._fold_groups = self._groups_by_fold()
        self.folds = len(self._fold_groups) or 1
        self.notes = [self._census()]
        self.warnings = warnings + _duplicates(clips, fingerprints)
        if self.test_is_received and self.folds > 1 and settings.split == "random":
            self.warnings.append(
                f"path and test_path share groups, so the test runs in {self.folds} folds, each of which leaves its "
                "own groups out of training."
            )

    def split(self, seeds: Seeds, fold: int) -> Split:
        for groups in self._fold_groups if fold == 0 else []:
            self._require_training_without(groups)
        groups = self._fold_groups[fold] if self._fold_groups else self._deal(seeds.rng("split"))
        held_out = np.isin(self.groups, groups)
        test = np.flatnonzero(held_out & (self._received == self.test_is_received))
        receptions = 1 if self.test_is_received else self.settings.receptions
        return Split(self._clips(np.flatnonzero(~held_out & ~self._received)), self._clips(test.repeat(receptions)))

    def training_set(self, seeds: Seeds) -> Clips:
        return self._clips(np.flatnonzero(~self._received))

    def digest(self) -> str:
        return digest(np.array(self.classes), self.labels, self.groups, self._received, *self._sounds)

    def _length(self, is_received: bool) -> int:
        return self.window if is_received and self.window else self.shape[0]

    def _levelled(self, clip: Clip) -> Floats:
        sound = np.asarray(clip.samples, np.float32)
        if self.settings.normalize:
            sound *= np.sqrt(self._length(clip.is_received) / np.square(sound, dtype=float).sum())
        return sound

    def _clips(self, ids: Ints) -> Clips:
        length = self._length(self._received[ids[0]])

        def read(rows: slice) -> Floats:
            signals = np.zeros((len(ids[rows]), length), np.float32)
            for signal, index in zip(signals, ids[rows], strict=True):
                signal[: len(self._sounds[index])] = self._sounds[index]
            return signals

        facts = {name: rows[ids] for name, rows in self._facts.items()}
        return Clips(self.labels[ids], read, ids, self.groups[ids], facts)

    def _groups_by_fold(self) -> list[Ints]:
        """The groups that each fold tests. Empty when they are dealt at random."""
        tested = np.unique(self.groups[self._received == self.test_is_received])
        if self.test_is_received and not np.isin(tested, self.groups[~self._received]).any():
            return [tested]
        if self.settings.split == "leave-one-group-out":
            return list(tested[:, None])
        folds = min(RECEIVED_FOLDS, len(tested)) if self.test_is_received else 0
        return [tested[fold::folds] for fold in range(folds)]

    def _require_training_without(self, groups: Ints) -> None:
        kept = ~np.isin(self.groups, groups) & ~self._received
        self._refuse_any(np.bincount(self.labels[kept], minlength=len(self.classes)) < FEWEST_TO_TRAIN)

    def _deal(self, rng: np.random.Generator) -> Ints:
        """Test groups that bring every class as near as they can to its share."""
        members = np.zeros((self.groups.max() + 1, len(self.classes)), np.int32)
        np.add.at(members, (self.groups, self.labels), 1)
        sizes, to_train = members.sum(axis=0), self.settings.train_per_class
        if to_train and (sizes <= to_train).any():
            raise InputError(
                f"dataset.train_per_class: {to_train} leaves nothing to test of class "
                f"'{self.classes[sizes.argmin()]}', which has {counted(sizes.min(), 'clip')}. Lower it."
            )
        spare = sizes - FEWEST_TO_TRAIN
        self._refuse_any(~((members > 0) & (members <= spare)).any(axis=0))
        target = sizes - to_train if to_train else sizes * self.settings.test_fraction
        for _ in range(DEALS):
            order = rng.permutation(len(members))
            tested, chosen = np.zeros_like(sizes), np.zeros(len(members), bool)
            # First a group for each class, the rarest first; then any group that brings the counts nearer.
            for label in np.argsort(sizes, kind="stable"):
                holders = order[members[order, label] > 0]
                fitting = holders[(tested + members[holders] <= spare).all(axis=1)]
                if not tested[label] and len(fitting):
                    tested, chosen[fitting[0]] = tested + members[fitting[0]], True
            for group in order[~chosen[order]]:
                more = members[group]
                if more / sizes**2 @ (2 * (tested - target) + more) < 0 and (tested + more <= spare).all():
                    tested, chosen[group] = tested + more, True
            if tested.all():
                break
        self._refuse_any(tested == 0)
        return np.flatnonzero(chosen)

    def _refuse_any(self, unsplittable: Bools) -> None:
        if not unsplittable.any():
            return
        described = [
            f"'{self.classes[label]}' ({self._size((self.labels == label) & ~self._received)})"
            for label in np.flatnonzero(unsplittable)
        ]
        remedy = "Add clips, or leave classes out with dataset.classes or dataset.min_per_class."
        if len(set(self.groups)) < len(self.groups):
            remedy += " If the clips of a group are independent after all, set dataset.group_by to clip."
        raise InputError(
            f"dataset: too small to split: class {some_of(described)}. A class needs {FEWEST_TO_TRAIN} clips to train "
            f"on and one to test, and a group stays on one side. {remedy}"
        )

    def _census(self) -> str:
        clean = ~self._received
        sizes = np.bincount(self.labels[clean], minlength=len(self.classes))
        per_class = some_of((f"{name} {size:,}" for name, size in zip(self.classes, sizes, strict=True)), 30)
        received = f" {counted(self._received.sum(), 'received clip')} to test on." if self.test_is_received else ""
        return f"{self._size(clean)}: {per_class}.{received}"

    def _size(self, members: Bools) -> str:
        return f"{counted(members.sum(), 'clip')} in {counted(len(set(self.groups[members])), 'group')}"


def _duplicates(clips: Sequence[Clip], fingerprints: Sequence[str]) -> list[str]:
    firsts: dict[str, Clip] = {}
    pairs = [(firsts.setdefault(key, clip), clip) for clip, key in zip(clips, fingerprints, strict=True)]
    described = [
        f"{first.name} and {clip.name}" + (" (with different labels)" if first.label != clip.label else "")
        for first, clip in pairs
        if first is not clip
    ]
    return [f"Identical audio, kept on one side of each split: {some_of(described, 3)}."] if described else []
