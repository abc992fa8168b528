"""Small audio files for tests."""

import numpy as np
import soundfile

RATE = 8000


def tones(frequencies, seconds=0.25, rate=RATE):
    """The same sound at any rate: smooth at both ends, and with no energy near any Nyquist frequency."""
    time = np.arange(round(seconds * rate)) / rate
    return 0.2 * np.sin(np.pi * time / seconds) ** 2 * np.sin(2 * np.pi * np.outer(frequencies, time)).sum(axis=0)


def write(path, samples, rate=RATE, subtype="FLOAT", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, subtype, **options)
    return path


def class_folders(folder, sizes=(6, 6), detune=0):
    """Classes a, b, ... of tones that all differ."""
    for label, size in enumerate(sizes):
        for take in range(size):
            write(folder / "abcdef"[label] / f"{take}.wav", tones([400 + 500 * label + 7 * take + detune]))
    return folder


def echoes(seed, taps=400):
    """A direct path and a decaying tail."""
    response = 0.3 * np.random.default_rng(seed).standard_normal(taps) * np.exp(-7 * np.arange(taps) / taps)
    response[0] = 1
    return response


def gain_db(response, rate, frequencies):
    """By the definition of the Fourier transform."""
    return 20 * np.log10(
        np.abs(np.exp(-2j * np.pi * np.outer(frequencies, np.arange(len(response))) / rate) @ response)
    )
