"""A mixture over received energies. In each component a band is noncentral chi-square about a random signal level,
and a Gaussian copula ties the bands together.

A band's law depends on the component only through its level, so it is tabulated once: as the normal score of the
received log energy, linear between knots. Any such rising map gives a density that integrates to one.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from jdc_cli.arrays import Floats, Ints, blocks
from jdc_cli.classifiers.chi_square import audible_noise, energy_cdf, log_energy_knots
from jdc_cli.classifiers.fading import fading_cdf
from jdc_cli.compiled import compiled

STEP = 0.1
"""Between levels, in log energy."""
KNOTS = 128
MOST_FACTORS = 16
# The chance that a band holds something that the model knows nothing of, so that no one band can veto a class.
OUTLIERS = 1e-3
LEAST_OWN_VARIANCE = 0.003
QUERIES_AT_ONCE = 64


class Mixture(NamedTuple):
    noise_power: Floats
    knots: Floats
    """(bands, knots): log energies over the noise power."""
    scores: Floats
    """(bands, levels, knots): the normal score of each knot, given the level."""
    levels: Ints
    """(components, bands)"""
    precisions: Floats
    factors: Floats
    """A component's inverse correlation matrix is diag(precisions) − factorsᵀ factors."""
    log_weights: Floats
    """Within the class, with the copula's normalising constant."""
    labels: Ints

    def log_densities(self, received: Floats) -> Floats:
        """(signals, classes)"""
        logs = np.log(np.maximum(received / self.noise_power, 1e-30))
        inside = np.clip(logs, self.knots[:, 0], self.knots[:, -1])
        cells = np.array([np.searchsorted(k[1:-1], band) for k, band in zip(self.knots, inside.T, strict=True)])
        starts, stops = (np.take_along_axis(self.knots, cells + side, axis=1) for side in (0, 1))
        fractions = ((inside.T - starts) / (stops - starts)).astype(np.float32)
        log_rises = np.log(np.maximum(np.diff(self.scores), 1e-30))
        sums = _sum_components(cells, fractions, log_rises, *self[2:])
        # From a cell's width to energy. Beyond the knots, every class falls off alike.
        change = np.log(stops - starts).T + logs + np.log(self.noise_power) + np.abs(logs - inside)
        return sums - change.sum(axis=1, keepdims=True)


def received_mixture(
    centres: Floats, weights: Floats, labels: Ints, covariance: Floats, fading: Floats, noise: Floats, bins: Floats
) -> Mixture:
    """For noiseless log energies that are Gaussian about `centres`, plus each band's own fading of that variance."""
    noise, bands = audible_noise(noise, centres), len(bins)
    levels, variances = centres - np.log(noise), np.diag(covariance)
    reach = 4 * np.sqrt(variances + fading)
    lowest = np.maximum(np.log(0.02 / np.sqrt(bins)) - reach / 2, levels.min(axis=0) - 2 * reach)
    highest = np.maximum(levels.max(axis=0), lowest) + reach
    grid = STEP * np.arange(int(np.max(highest - lowest) / STEP) + 2)
    knots = np.array([log_energy_knots(n, top + 1, KNOTS) for n, top in zip(bins, highest, strict=True)])
    tables = [_band_table(knots[b], lowest[b] + grid, bins[b], variances[b], fading[b]) for b in range(bands)]
    scores, sensitivities = map(np.array, zip(*tables, strict=True))
    rows = np.rint((levels - lowest) / STEP).astype(np.int32).clip(0, len(grid) - 1)
    precisions, factors, log_determinants = _copulas(sensitivities[np.arange(bands), rows], covariance)
    log_weights = np.log(weights) - (log_determinants + bands * np.log(2 * np.pi)) / 2
    return Mixture(noise, knots, scores.astype(np.float32), rows, precisions, factors, log_weights, labels)


def _band_table(knots: Floats, levels: Floats, bins: float, variance: float, fading: float) -> tuple[Floats, Floats]:
    """The normal scores (levels, knots), and how far the score moves, on average, with the signal's log energy."""
    count = len(levels)
    edges = STEP * (np.arange(-count, count) + 0.5)
    gaussian = np.diff(special.ndtr(edges / np.sqrt(variance)))
    spread = np.convolve(np.diff(fading_cdf(edges, fading), prepend=0), gaussian, "same").cumsum()
    # From each level to each signal energy of the same grid, whose ends take the tails.
    below = spread[count + np.arange(count - 1) - np.arange(count)[:, None]]
    cdf = np.diff(below, prepend=0, append=1) @ energy_cdf(np.exp(knots), np.exp(levels), bins, STEP)
    cdf = (1 - OUTLIERS) * cdf + OUTLIERS * (np.arange(len(knots)) + 0.5) / len(knots)
    scores = special.ndtri(cdf)
    return scores, -np.sum(np.gradient(scores, STEP, axis=0) * np.gradient(cdf, axis=1), axis=1)


def _copulas(sensitivities: Floats, covariance: Floats) -> tuple[Floats, Floats, Floats]:
    """Bands share what the covariance moves in their scores, which is nothing where noise drowns the signal."""
    values, vectors = np.linalg.eigh(covariance)
    shared = (vectors * np.sqrt(np.maximum(values, 0)))[:, -MOST_FACTORS:].T
    own = np.maximum(1 - sensitivities**2 * np.sum(shared**2, axis=0), LEAST_OWN_VARIANCE)
    factors, log_determinants = np.empty((len(own), *shared.shape), np.float32), np.log(own).sum(axis=1)
    for block in blocks(len(own), shared.size):
        loadings = shared * sensitivities[block, None]
        weighted = loadings / own[block, None]
        root = np.linalg.cholesky(np.eye(len(shared)) + weighted @ loadings.mT)  # Woodbury's identity
        factors[block] = np.linalg.inv(root) @ weighted
        log_determinants[block] += 2 * np.log(np.einsum("cii->ci", root)).sum(axis=1)
    return (1 / own).astype(np.float32), factors, log_determinants


@compiled
def _sum_components(
    cells: Ints,
    fractions: Floats,
    log_rises: Floats,
    scores: Floats,
    levels: Ints,
    precisions: Floats,
    factors: Floats,
    log_weights: Floats,
    labels: Ints,
) -> Floats:
    """Queries are the innermost axis, so that every loop over components runs on vector instructions."""
    (bands, queries), width = cells.shape, QUERIES_AT_ONCE
    sums = np.empty((queries, labels.max() + 1))
    z = np.zeros((bands, scores.shape[1], width), np.float32)
    rise, along = np.zeros_like(z), np.empty((factors.shape[1], width), np.float32)
    terms = np.empty((len(labels), width), np.float32)
    for start in range(0, queries, width):
        count = min(width, queries - start)
        for b in range(bands):
            for level in range(scores.shape[1]):
                for q in range(count):
                    cell = cells[b, start + q]
                    low, high = scores[b, level, cell], scores[b, level, cell + 1]
                    z[b, level, q] = low + fractions[b, start + q] * (high - low)
                    rise[b, level, q] = log_rises[b, level, cell]
        best = np.full((sums.shape[1], width), -np.inf, np.float32)
        for c in range(len(labels)):
            term, peak = terms[c], best[labels[c]]
            term[:], along[:] = log_weights[c], 0
            for b in range(bands):
                score, slope, half = z[b, levels[c, b]], rise[b, levels[c, b]], np.float32(0.5) * precisions[c, b]
                for q in range(len(term)):
                    term[q] += slope[q] - half * score[q] * score[q]
                for f in range(len(along)):
                    factor = factors[c, f, b]
                    for q in range(len(term)):
                        along[f, q] += factor * score[q]
            for f in range(len(along)):
                for q in range(len(term)):
                    term[q] += np.float32(0.5) * along[f, q] * along[f, q]
            for q in range(len(term)):
                peak[q] = max(peak[q], term[q])
        totals = np.zeros(best.shape)
        for c in range(len(labels)):
            for q in range(count):
                gap = terms[c, q] - best[labels[c], q]
                if gap > -16:
                    totals[labels[c], q] += np.exp(gap)
        sums[start : start + count] = (best + np.log(totals)).T[:count]
    return sums
