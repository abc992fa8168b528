import numpy as np
import pytest
from scipy.linalg import convolution_matrix

from jdc_cli.classifiers import DNorm1NN, MatchedFilter
from jdc_cli.classifiers.blind import most_impulsive

RNG = np.random.default_rng(0)
CLEAN, LABELS, RECEIVED = RNG.standard_normal((4, 12)), np.arange(4) % 2, RNG.standard_normal((3, 16))


def d_norm(taps):
    return np.abs(taps).max() / np.linalg.norm(taps)


def fitted(kind):
    return kind().fit(CLEAN, LABELS, channels=np.eye(5), noise_power=0)


def test_the_matched_filter_is_the_largest_normalised_absolute_correlation():
    means = [CLEAN[label::2].mean(axis=0) for label in (0, 1)]
    expected = [
        [np.abs(np.correlate(z, mean, "full")).max() / np.linalg.norm(z) / np.linalg.norm(mean) for mean in means]
        for z in RECEIVED
    ]
    np.testing.assert_allclose(fitted(MatchedFilter).class_scores(RECEIVED), expected, rtol=1e-5)


def test_cabrellis_filter_is_the_best_of_the_least_squares_spiking_filters():
    for signal, found in zip(RECEIVED, most_impulsive(RECEIVED, 6), strict=True):
        delays = convolution_matrix(signal, 6)
        np.testing.assert_allclose(found, max(delays @ np.linalg.pinv(delays), key=d_norm), atol=1e-10)


def test_d_norm_1nn_scores_the_channel_that_explains_the_received_signal():
    response = np.array([0, -2, 0, 0, 1.0])
    (scores,) = fitted(DNorm1NN).class_scores([np.convolve(CLEAN[3], response)])
    assert scores[1] == pytest.approx(d_norm(response), abs=1e-4)
    assert scores[0] < scores[1]
