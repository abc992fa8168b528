"""Convolution of signals or images with responses, row by row."""

from scipy import fft

from jdc_cli.arrays import Floats


def full_shape(signal: tuple[int, ...], response: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(a + b - 1 for a, b in zip(signal, response, strict=True))


def convolve(signals: Floats, responses: Floats, window: tuple[int, ...]) -> Floats:
    """The start of each full convolution, cut or padded to `window`. Leading axes broadcast."""
    axes = tuple(range(-len(window), 0))
    full = full_shape(signals.shape[axes[0] :], responses.shape[axes[0] :])
    size = [fft.next_fast_len(max(lengths), real=True) for lengths in zip(full, window, strict=True)]
    product = fft.rfftn(signals, size, axes) * fft.rfftn(responses, size, axes)
    return fft.irfftn(product, size, axes)[(..., *map(slice, window))]
