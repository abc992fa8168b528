"""Anderson's formulas, written as they are printed. The tests' oracles, and the benchmark's peers."""

import warnings

import numpy as np
from scipy.linalg import convolution_matrix
from scipy.signal import convolve2d
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso


def received_moments(signal_mean, signal_covariance, channel_mean, channel_covariance, noise_variance):
    """Eqs. 3.9 and 3.10."""
    mean = np.convolve(signal_mean, channel_mean)
    square = convolve2d(
        signal_covariance + np.outer(signal_mean, signal_mean),
        channel_covariance + np.outer(channel_mean, channel_mean),
    )
    return mean, square + noise_variance * np.eye(len(mean)) - np.outer(mean, mean)


def unscaled_kernel(row_means, row_covariances, column_means, column_covariances):
    """exp(−½ gapᵀ (Σᵢ + Σⱼ)⁻¹ gap), by one batched solve for each row."""
    rows = []
    for mean, covariance in zip(row_means, row_covariances, strict=True):
        gaps = mean - column_means
        rows.append(np.vecdot(gaps, np.linalg.solve(covariance + column_covariances, gaps[..., None])[..., 0]))
    return np.exp(-np.array(rows) / 2)


def map_objective(z, x, h, signal_mean, signal_covariance, channel_mean, scales, penalty):
    """The part of eq. 3.4 that depends on x and h."""
    signal_term = (x - signal_mean) @ np.linalg.solve(signal_covariance, x - signal_mean)
    channel_term = 2 * np.sum(np.abs(h - channel_mean) / scales)
    return np.sum((z - np.convolve(h, x)[: len(z)]) ** 2) + penalty * (signal_term + channel_term)


def joint_map(z, x, signal_mean, signal_covariance, channel_mean, scales, penalty, tolerance, most_steps):
    """Algorithm 1 for one class from the start x, with dense matrices and a general ℓ1 solver: its objective."""
    precision, objective = np.linalg.inv(signal_covariance), np.inf
    lasso = Lasso(alpha=penalty / (2 * len(z)), fit_intercept=False, precompute=True, warm_start=True)
    for _ in range(most_steps):
        X = convolution_matrix(x, len(channel_mean))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            h = channel_mean + scales / 2 * lasso.fit(X * scales / 2, z - X @ channel_mean).coef_  # Eq. 3.6.
        H = convolution_matrix(h, len(x))
        x = np.linalg.solve(H.T @ H + penalty * precision, H.T @ z + penalty * precision @ signal_mean)
        before = objective
        objective = map_objective(z, x, h, signal_mean, signal_covariance, channel_mean, scales, penalty)
        if before - objective < tolerance * penalty:
            break
    return objective


def received_energies(mean, covariance, gains, noise_power):
    """Eqs. 4.2 and 4.3, from the example channels' energies."""
    gain, fading = gains.mean(axis=0), np.cov(gains.T, bias=True)
    spread = (fading + np.outer(gain, gain)) * covariance + fading * np.outer(mean, mean)
    return gain * mean + noise_power, spread + np.diag(noise_power**2 + 2 * noise_power * gain * mean)
