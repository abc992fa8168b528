"""One draw of training set, example channels, test set and unit noise, which serves every SNR and classifier."""

import time
from collections.abc import Iterator
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import to_jsonable_python

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.settings import ClassifierSettings, View
from jdc_cli.errors import JdcError
from jdc_cli.experiment.lesson import Lesson, as_responses, named_by
from jdc_cli.experiment.oracles import clip_facts
from jdc_cli.experiment.record import Cell, Draw
from jdc_cli.experiment.study import Study
from jdc_cli.features.base import mixed
from jdc_cli.features.noise_floor import noise_variance
from jdc_cli.propagation.convolve import convolve
from jdc_cli.seeds import Seeds

# Test waveforms are kept for the next SNR up to this many samples. More are drawn again, from the same seeds.
MOST_KEPT_SAMPLES = 1 << 24
LEAST_SIGNAL_SHARE = 0.01


class Block(NamedTuple):
    rows: slice
    noiseless: Floats
    noise: Floats
    """Of unit variance."""


class Survey(NamedTuple):
    """What one pass over the test waveforms leaves."""

    features: Floats | None
    totals: Floats
    """The features and the total energies, as polynomials in the noise's amplitude."""
    energies: Floats
    """Of each noiseless signal, in the band of the SNR."""
    noise_power: float


class Trial:
    def __init__(self, study: Study, repeat: int, fold: int) -> None:
        self.study, self.repeat, self.fold = study, repeat, fold
        seeds = Seeds(study.config.seed, "repeat", repeat)
        self._seeds = seeds.child("fold", fold)
        train, self.test = study.dataset.split(seeds.child("dataset"), fold)
        if study.dataset.test_is_received:
            examples = study.channel.examples_only(seeds.rng("channels"))
        else:
            examples, self._draw_channels = study.channel.split(seeds.rng("channels"))
        self.lesson = Lesson(study, train, examples, self._seeds)
        self._views = {classifier.view() for classifier in study.config.classifiers}

    def draw(self) -> Draw:
        return Draw(
            repeat=self.repeat,
            fold=self.fold,
            labels=self._compact(self.test.labels),
            ids=self.test.ids,
            groups=self.test.groups,
            training_size=len(self.lesson.clips),
            warnings=self.lesson.warnings,
        )

    def cell(self, settings: ClassifierSettings, snr_db: float | None) -> Cell:
        self.lesson.inputs(settings.view())  # Shared work is no classifier's time.
        class_snrs, start = self.class_snrs(snr_db), time.perf_counter()
        estimator = self.fitted(settings, snr_db)
        names = []
        for rows, received in self.received(settings.view(), snr_db):
            facts = named_by(estimator.predict, clip_facts(settings.oracle_facts(), self.test, rows))
            names.append(np.asarray(estimator.predict(received, **facts), dtype=str))
        seconds = time.perf_counter() - start
        return Cell(
            predictions=self._indices(np.concatenate(names)),
            chosen=to_jsonable_python(getattr(estimator, "chosen_", {}), fallback=_plain),
            features=[] if settings.view() == "waveforms" else self.lesson.features.names(),
            seconds=seconds,
            class_snrs=class_snrs,
        )

    def fitted(self, settings: ClassifierSettings, snr_db: float | None) -> Any:
        variance = self.added_variance(snr_db)
        if self.study.dataset.test_is_received:
            variance += self._recorded.floor
        elif self.study.config.noise.estimate:
            variance = self.lesson.estimated_variance(variance)
        return self.lesson.teach(settings, variance)

    def added_variance(self, snr_db: float | None) -> float:
        if not self.study.dataset.test_is_received:
            return self.lesson.noise_variance(snr_db)
        return 0.0 if snr_db is None else self._recorded.power / 10 ** (snr_db / 10) / self._unit_noise

    def received(self, view: View, snr_db: float | None) -> Iterator[tuple[slice, Floats]]:
        """The test signals as a classifier gets them, a block at a time."""
        variance = self.added_variance(snr_db)
        if view == "waveforms":
            yield from ((rows, signals + np.sqrt(variance) * noise) for rows, signals, noise in self._blocks())
            return
        assert self._survey.features is not None
        features = mixed(self._survey.features, variance)
        if view == "energies-and-total":
            features = np.column_stack([features, mixed(self._survey.totals, variance)])
        yield slice(None), features

    def class_snrs(self, snr_db: float | None) -> list[float]:
        study, survey = self.study, self._survey
        # A source level is stated over the sound's duration, and so is the SNR that follows from it.
        samples = prod(study.window if study.config.source_level_db is None else study.dataset.shape)
        powers, noise = survey.energies / samples, self.added_variance(snr_db) * survey.noise_power
        if study.dataset.test_is_received:
            floor = self._recorded.floor * self._unit_noise
            powers, noise = np.maximum(powers - floor, 0), max(noise + floor, 1e-30 * powers.mean())
        counts = np.bincount(self.test.labels, minlength=len(study.dataset.classes))
        return (np.bincount(self.test.labels, powers, len(counts)) / np.maximum(counts, 1) / noise).tolist()

    def responses(self, rows: slice) -> Floats:
        """The channels that one block of test signals crosses."""
        rng = self._seeds.rng("test channels", rows.start)
        return as_responses(self._draw_channels(rows.stop - rows.start, rng), self.study)

    @cached_property
    def block_rows(self) -> list[slice]:
        return list(blocks(len(self.test), prod(self.study.window)))

    def block(self, rows: slice) -> Block:
        signals = np.asarray(self.test.read(rows), dtype=float)
        if self.study.dataset.test_is_received:
            signals = signals * self._recorded.scale
        else:
            signals = convolve(signals, self.responses(rows), self.study.window)
        return Block(rows, signals, self.study.noise.draw(len(signals), self._seeds.rng("noise", rows.start), "test"))

    def _blocks(self) -> Iterator[Block]:
        keeps = "waveforms" in self._views and len(self.test) * prod(self.study.window) <= MOST_KEPT_SAMPLES
        return iter(self._kept) if keeps else map(self.block, self.block_rows)

    @cached_property
    def _kept(self) -> list[Block]:
        return [self.block(rows) for rows in self.block_rows]

    @cached_property
    def _survey(self) -> Survey:
        meter, features, totals, energies, noise_energy = self.study.meter, [], [], [], 0.0
        for _, signals, noise in self._blocks():
            if self._views != {"waveforms"}:
                features.append(self.lesson.features.mixture(signals, noise))
            x, w = signals.reshape(len(signals), -1), noise.reshape(len(noise), -1)
            totals.append([np.vecdot(x, x), 2 * np.vecdot(x, w), np.vecdot(w, w)])
            energies.append(meter.energies(signals))
            noise_energy += meter.energies(noise).sum()
        return Survey(
            np.concatenate(features, axis=1) if features else None,
            np.concatenate(totals, axis=1),
            np.concatenate(energies),
            noise_energy / len(self.test) / prod(self.study.window),
        )

    @cached_property
    def _recorded(self) -> "_Recorded":
        """Real received recordings bring noise of their own, which is estimated as in Anderson's section 6.4."""
        floors, energies = [], []
        for rows in self.block_rows:
            signals = np.asarray(self.test.read(rows), dtype=float)
            floors.append(noise_variance(signals, self.study.noise.spectrum()))
            energies.append(self.study.meter.energies(signals))
        floor, total = float(np.median(np.concatenate(floors))), np.concatenate(energies).mean() / self.study.window[0]
        power = max(total - floor * self._unit_noise, LEAST_SIGNAL_SHARE * total)
        gain = 1.0 if self.study.dataset.gain_is_known else self.lesson.received_power / power
        return _Recorded(np.sqrt(gain), gain * power, gain * floor)

    @cached_property
    def _unit_noise(self) -> float:
        return self.study.meter.noise_power(self.study.noise.spectrum())

    def _indices(self, names: Any) -> Ints:
        index = {name: label for label, name in enumerate(self.study.dataset.classes)}
        distinct, which = np.unique(names, return_inverse=True)
        if names.shape != (len(self.test),) or not index.keys() >= set(distinct):
            raise JdcError("predict must return one of the training labels for each signal.")
        return self._compact(np.array([index[name] for name in distinct])[which])

    def _compact(self, labels: Ints) -> Ints:
        return labels.astype(np.min_scalar_type(len(self.study.dataset.classes)))


class _Recorded(NamedTuple):
    scale: float
    """What brings the recordings to the level that the example channels lead a classifier to expect."""
    power: float
    floor: float


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
