"""The law of a band's energy, given the energy of the signal in it. Energies are in units of the noise power."""

import numpy as np
from scipy import special

from jdc_cli.arrays import Floats
from jdc_cli.classifiers.problem import Problem
from jdc_cli.errors import InputError
from jdc_cli.propagation.energy import EnergyProduct

# Above this mean of the chi-square variable, Sankaran's approximation is good to 1e-4, and far cheaper than the series.
LARGEST_EXACT = 100


def energy_product(problem: Problem) -> EnergyProduct:
    if not isinstance(problem.propagation, EnergyProduct) or problem.clean.min() < 0:
        raise InputError(
            "This classifier needs energies, none negative. Use the features subband-energy or filterbank."
        )
    return problem.propagation


def energy_cdf(energies: Floats, signals: Floats, bins: float, step: float = 0.0) -> Floats:
    """(signals, energies): P(received ≤ energy), where 2 × bins × received is noncentral χ² with 2 × bins degrees.

    Signals that stand for cells of a grid are spread over `step`, its spacing in log energy, where noise would not.
    """
    degrees, values, centre = 2 * bins, 2 * bins * energies, 2 * bins * signals[:, None]
    mean, half_variance = degrees + centre, degrees + 2 * centre
    power = 1 - 2 / 3 * mean * (degrees + 3 * centre) / half_variance**2
    p, m = half_variance / mean**2, (power - 1) * (1 - 3 * power)
    middle = 1 + power * p * (power - 1 - (2 - power) * m * p / 2)
    deviation = power * np.maximum(np.sqrt(2 * p) * (1 + m * p / 2), 0.6 * step * centre / mean)
    scores = ((values / mean) ** power - middle) / deviation
    cdf = special.ndtr(scores)
    rows, columns = np.nonzero((mean < LARGEST_EXACT) & (scores < 8))
    cdf[rows, columns] = special.chndtr(values[columns], degrees, centre[rows, 0])
    return cdf


def log_energy_knots(bins: float, top: float, count: int) -> Floats:
    """Log energies up to `top`, or a little more: a quarter at quantiles of the noise alone, and the rest above."""
    quantiles = special.ndtr(np.linspace(-5, 4, count // 4))
    noise = np.log(special.gammaincinv(bins, quantiles) / bins)
    shares = np.linspace(0, 1, count - len(noise) + 1)[1:] ** 1.25
    return np.concatenate([noise, noise[-1] + shares * max(top - noise[-1], 1)])


def audible_noise(noise_power: Floats, levels: Floats) -> Floats:
    """The noise power as a unit: where there is next to none, a value far below the log energies (n, bands)."""
    floor = np.maximum(levels.min(axis=0) - 6, levels.max(axis=0) - 25)
    return np.maximum(noise_power, np.exp(floor))


def log_energies(energies: Floats) -> Floats:
    """Of energies whose mean is about one. An empty band counts as 150 dB down."""
    return np.log(np.maximum(energies, 1e-15))
