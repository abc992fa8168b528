"""Picking a few of a trial's signals, channels and features for the report to draw."""

from contextlib import suppress
from typing import Any

import numpy as np

from jdc_cli.arrays import Floats, fit_length
from jdc_cli.experiment.record import Gallery
from jdc_cli.experiment.trial import Trial
from jdc_cli.features.spectrogram import power_spectrogram

MOST_CLASSES, MOST_RESPONSES, MOST_POINTS, RESPONSE_POINTS = 4, 3, 400, 600
FRAME, MOST_COLUMNS = 256, 160


def gallery_of(trial: Trial, snr_db: float | None) -> Gallery:
    study, lesson, labels = trial.study, trial.lesson, trial.test.labels
    rate_hz, rows = study.dataset.rate_hz, np.unique(labels, return_index=True)[1][:MOST_CLASSES]
    amplitude = np.sqrt(trial.added_variance(snr_db))
    clean, received = [], []
    for row in rows:
        block = trial.block(next(each for each in trial.block_rows if row < each.stop))
        received.append((block.noiseless + amplitude * block.noise)[row - block.rows.start])
        # A real reception has no clean twin, so a training clip of its class stands in.
        clips = lesson.clips if study.dataset.test_is_received else trial.test
        first = int(np.argmax(clips.labels == labels[row]))
        clean.append(clips.read(slice(first, first + 1))[0])
    if rate_hz:
        clean = [_spectrogram(fit_length(signal, study.window[0])) for signal in clean]
        received = [_spectrogram(signal) for signal in received]
    responses, step = _outlines(lesson.examples[:MOST_RESPONSES])
    return Gallery(
        snr_db=snr_db,
        rate_hz=rate_hz,
        duration_s=study.window[0] / rate_hz if rate_hz else None,
        classes=[study.dataset.classes[label] for label in labels[rows]],
        clean=np.array(clean, dtype=np.float32),
        received=np.array(received, dtype=np.float32),
        responses=responses.astype(np.float32),
        response_step=step,
        estimates=_estimates(trial, snr_db),
        **_features(trial, snr_db),
    )


def _spectrogram(signal: Floats) -> Floats:
    """(frequencies, times) in whole decibels below the peak."""
    hop = int(np.clip(len(signal) // MOST_COLUMNS, 1, FRAME))
    power = power_spectrogram(np.pad(signal / (np.abs(signal).max() or 1), FRAME // 2), FRAME, hop)
    starts = np.unique(np.linspace(0, len(power), MOST_COLUMNS, endpoint=False).astype(int))
    pooled = np.maximum.reduceat(power, starts).T
    return np.rint(10 * np.log10(pooled / (pooled.max() or 1) + 1e-10))


def _outlines(responses: Floats) -> tuple[Floats, int]:
    step = -(-responses.shape[-1] // RESPONSE_POINTS)
    if responses.ndim > 2 or step == 1:
        return responses, 1
    runs = fit_length(responses, step * -(-responses.shape[-1] // step)).reshape(len(responses), -1, step)
    return np.stack([runs.min(axis=-1), runs.max(axis=-1)], axis=-1).reshape(len(responses), -1), step


def _features(trial: Trial, snr_db: float | None) -> dict[str, Any]:
    config, lesson = trial.study.config, trial.lesson
    if config.features.domain != "energies" or all(each.view() == "waveforms" for each in config.classifiers):
        return {"feature_names": []}
    sides = {
        "clean": (lesson.inputs("features").clean, lesson.clips.labels),
        "received": (next(trial.received("features", snr_db))[1], trial.test.labels),
    }
    fields: dict[str, Any] = {"feature_names": lesson.features.names()}
    for side, (features, labels) in sides.items():
        some = lesson.seeds.rng("gallery").permutation(len(labels))[:MOST_POINTS]
        fields[f"{side}_features_db"] = (10 * np.log10(features[some] + 1e-12 * features.mean())).astype(np.float16)
        fields[f"{side}_labels"] = labels[some]
    return fields


def _estimates(trial: Trial, snr_db: float | None) -> dict[str, dict[str, Any]]:
    """Of the first test signal and its channel, by each classifier that makes any."""
    found: dict[str, dict[str, Any]] = {}
    for settings in [] if trial.study.dataset.test_is_received else trial.study.config.classifiers:
        with suppress(Exception):  # Its cells report the failure.
            if hasattr(settings.load(), "estimates"):
                guess = trial.fitted(settings, snr_db).estimates(next(trial.received(settings.view(), snr_db))[1][:1])
                found[settings.name] = {
                    "signal": trial.test.read(slice(1))[0],
                    "signal estimate": guess.signals[0],
                    "channel": trial.responses(trial.block_rows[0])[0],
                    "channel estimate": guess.channels[0],
                }
    return found
