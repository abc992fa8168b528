"""Comparing stated moments with those of a random sample."""

import numpy as np


def assert_moments(samples, mean, covariance, errors=5):
    """Every entry lies within so many of the sample's own standard errors."""
    count, centred = len(samples), samples - samples.mean(axis=0)
    found = centred.T @ centred / count
    spread = np.sqrt((centred**2).T @ centred**2 / count - found**2)
    np.testing.assert_array_less(np.abs(samples.mean(axis=0) - mean), errors * np.sqrt(np.diag(found) / count))
    np.testing.assert_array_less(np.abs(found - covariance), errors * spread / np.sqrt(count))
