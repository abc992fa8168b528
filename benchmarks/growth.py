"""Each classifier at its usual size, and at ten times it in one respect: python -m benchmarks.growth [KIND]..."""

import sys
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cost import call_cost, header, row
from jdc_cli.kinds import kinds_of
from jdc_cli.propagation.convolve import convolve

RATE_HZ = 8000
# `width` is the number of bands or of samples.
USUAL = {
    "energies": {"train": 200, "test": 1800, "examples": 20, "width": 3, "classes": 2},
    "samples": {"train": 60, "test": 100, "examples": 10, "width": 30, "classes": 2},
    "waveforms": {"train": 60, "test": 100, "examples": 10, "width": 4000, "classes": 2},
}


def energies(rng, train, test, examples, width, classes):
    labels, centres = np.arange(train + test) % classes, rng.normal(size=(classes, width))
    clean = np.exp(centres[labels] + 0.4 * rng.normal(size=(len(labels), width)))
    gains = rng.exponential(size=(examples + test, width))
    received = rng.noncentral_chisquare(2, 2 * clean[train:] * gains[examples:] / 0.3) * 0.3 / 2
    return clean[:train], labels[:train], gains[:examples], 0.3, received


def signals(rng, train, test, examples, width, classes):
    labels, time = np.arange(train + test) % classes, np.arange(width)
    pitches = rng.uniform(0.05, 0.3, classes)[labels] * rng.normal(1, 0.02, len(labels))
    clean = np.sin(2 * np.pi * pitches[:, None] * time) * np.hanning(width) + 0.05 * rng.normal(
        size=(len(labels), width)
    )
    taps = width // 2 + 1
    responses = np.eye(1, taps) + rng.normal(size=(examples + test, taps)) * np.geomspace(1, 0.05, taps) / taps**0.5
    received = convolve(clean[train:], responses[examples:], (width + taps - 1,))
    return clean[:train], labels[:train], responses[:examples], 0.1, received + rng.normal(0, 0.1**0.5, received.shape)


def job(settings, form, sizes):
    draw = energies if form == "energies" else signals
    clean, labels, channels, noise_power, received = draw(np.random.default_rng(0), **sizes)
    if settings.view() == "energies-and-total":
        clean, received = (np.column_stack([each, each.sum(axis=1)]) for each in (clean, received))
    model = settings.build().set_params(**{"rate_hz": RATE_HZ} if form == "waveforms" else {"domain": form})
    return partial(fit_and_predict, model, clean, labels, channels, noise_power, received)


def fit_and_predict(model, clean, labels, channels, noise_power, received):
    model.fit(clean, labels, channels=channels, noise_power=noise_power).predict(received)


def main(wanted):
    every = [kind() for name, kind in kinds_of("classifier").items() if not wanted or name in wanted]
    for form, usual in USUAL.items():
        sizes = ", ".join(f"{name} {size}" for name, size in usual.items())
        header(f"On {form}: {sizes}", "Usual", *(f"10× {name}" for name in usual), "Peak memory")
        for settings in every:
            if settings.oracle_facts() or form != (
                "waveforms" if settings.view() == "waveforms" else settings.domains[0]
            ):
                continue
            job(settings, form, usual)()  # Loads the compiled code.
            base = call_cost(job(settings, form, usual))
            costs = [call_cost(job(settings, form, usual | {name: 10 * size})) for name, size in usual.items()]
            ratios = [f"{cost.seconds / base.seconds:.1f}×" if cost else "failed" for cost in costs]
            most = max(cost.megabytes for cost in costs if cost)
            row(f"`{settings.kind}`", f"{base.seconds:.3f} s", *ratios, f"{most:.0f} MB")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
