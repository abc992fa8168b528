"""The methods on samples, beside their literal formulas: python -m benchmarks.signals"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from jdc_cli.channels.settings.multipath import KSparseSettings, LaplacianSettings
from jdc_cli.classifiers.alternation import MOST_STEPS, TOLERANCE, Prior, minimise
from jdc_cli.classifiers.kernels import ChannelKernel
from jdc_cli.classifiers.settings.signals import STARTS
from jdc_cli.datasets.settings.gaussian_signals import GaussianSignalsSettings
from jdc_cli.propagation.base import Gaussians, Moments
from jdc_cli.propagation.convolution import Convolution
from jdc_cli.propagation.convolve import convolve
from tests import literal

DATASET = GaussianSignalsSettings().open()
MAP_SIGNALS, KERNEL_SIGNALS, EXAMPLES = 20, 60, 20


def timed(function, repeats=1):
    """The least CPU time of some calls, and the result."""
    seconds = []
    for _ in range(repeats):
        start, result = time.process_time(), function()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def row(task, ours, theirs, agreement):
    print(f"| {task} | {ours * 1e3:,.2f} ms | {theirs * 1e3:,.0f} ms | {theirs / ours:,.0f}× | {agreement} |")


def covariance(length, rng):
    clean = Gaussians(rng.normal(size=length), np.cov(rng.normal(size=(length, 2 * length))))
    responses = rng.normal(size=(EXAMPLES, length))
    channel = Convolution(responses, np.array(0.1), (length,), (2 * length - 1,))
    ours, fast = timed(lambda: channel.propagate(clean), 5)
    theirs, (_, direct) = timed(lambda: literal.received_moments(*clean, *channel.channel, 0.1))
    row(f"Covariance, length {length}", ours, theirs, f"differ by {np.abs(fast.covariance - direct).max():.0e}")


def kernel(rng):
    clean, width = DATASET.draw(KERNEL_SIGNALS, rng).read(slice(None)), 5.0
    channel = Convolution(LaplacianSettings().open(None).draw(EXAMPLES, rng), np.array(0.1), (100,), (199,))
    means, covariances = channel.propagate(Moments(clean))
    expected = ChannelKernel.of(channel.scatter(clean), channel, width, projected=False, scaling="unscaled")
    ours, fast = timed(expected.gram, 3)
    theirs, direct = timed(
        lambda: literal.unscaled_kernel(means, covariances + width * np.eye(199), means, covariances)
    )
    row(f"Expected kernel, {KERNEL_SIGNALS} signals", ours, theirs, f"differ by {np.abs(fast - direct).max():.0e}")


def joint_map(settings, snr_db, rng):
    """Signals of both classes under the first's prior, to one tolerance. jdc takes all its starts; the peer, one."""
    source, (mean, spread) = settings.open(None), DATASET.moments().take(0)
    received = convolve(DATASET.draw(MAP_SIGNALS, rng).read(slice(None)), source.draw(MAP_SIGNALS, rng), (199,))
    variance = float(np.mean(received**2)) / 10 ** (snr_db / 10)
    received = received + np.sqrt(variance) * rng.standard_normal(received.shape)
    channel = source.moments().mean, np.sqrt(np.diag(source.moments().covariance) / 2)
    prior = Prior(mean, np.linalg.inv(spread), *channel)
    starts = np.vstack([mean, DATASET.draw(2 * STARTS - 2, rng).read(slice(None))[::2]])
    ours, (fast, _, _) = timed(lambda: minimise(received, prior, variance, starts, MOST_STEPS), 2)
    arguments = (mean, mean, spread, *channel, variance, TOLERANCE, MOST_STEPS)
    theirs, direct = timed(lambda: [literal.joint_map(z, *arguments) for z in received])
    ratios = fast / direct
    agreement = f"objective {ratios.mean():.4f} of the literal one's, at worst {ratios.max():.4f}"
    row(f"Joint MAP, {MAP_SIGNALS} signals, {settings.kind}, {snr_db} dB", ours, theirs, agreement)


def main():
    rng = np.random.default_rng(0)
    print("| task | jdc | literal | ratio | agreement |\n| --- | --: | --: | --: | --- |")
    for length in (30, 100, 200):
        covariance(length, rng)
    kernel(rng)
    for settings in (LaplacianSettings(), KSparseSettings()):
        for snr_db in (-10, 0, 10, 20):
            joint_map(settings, snr_db, rng)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
