"""An image-source model of a flat, shallow sea with one sound speed. Amplitudes are relative to 1 m from the source."""

from math import ceil, sqrt

import numpy as np
from scipy import fft

from jdc_cli.arrays import Complexes, Floats
from jdc_cli.channels.base import ChannelSource, require_rate
from jdc_cli.channels.settings.shallow_water import ShallowWaterSettings
from jdc_cli.channels.taps import LEAD
from jdc_cli.compiled import compiled
from jdc_cli.errors import InputError

SHORTEST_S = 0.5
LONGEST_SAMPLES, MOST_ORDERS = 1 << 22, 5000


class ShallowWater(ChannelSource):
    settings: ShallowWaterSettings

    def __init__(self, settings: ShallowWaterSettings, rate_hz: float | None) -> None:
        rate_hz = require_rate(rate_hz, "channel: shallow-water")
        self.settings, self.rate_hz = settings, rate_hz
        farthest = settings.range_m or settings.side_m / sqrt(2)
        # The steepest path that the bottom reflects whole is longer than the direct one by the ratio of the speeds.
        spread_s = farthest * (settings.bottom_speed_ratio - 1) / settings.sound_speed_m_s
        self.duration_s = settings.duration_s or max(SHORTEST_S, 1.25 * spread_s)
        longest_path = np.hypot(farthest, settings.water_depth_m) + self.duration_s * settings.sound_speed_m_s
        self._orders = ceil(sqrt(longest_path**2 - farthest**2) / (2 * settings.water_depth_m))
        if self.duration_s * rate_hz > LONGEST_SAMPLES or self._orders > MOST_ORDERS:
            raise InputError(f"channel: responses of {self.duration_s:.3g} s are too long. Set a shorter duration_s.")
        self.shape = (fft.next_fast_len(ceil(self.duration_s * rate_hz) + 2 * LEAD, real=True),)

    def _draw(self, count: int, rng: np.random.Generator) -> Floats:
        settings = self.settings
        depths = rng.uniform(0, settings.water_depth_m, count)
        if settings.range_m:
            return self.responses(np.full(count, settings.range_m), depths)
        ranges = np.zeros(count)
        while (near := ranges < settings.min_range_m).any():
            ranges[near] = np.hypot(*rng.uniform(-0.5, 0.5, (2, np.count_nonzero(near)))) * settings.side_m
        return self.responses(ranges, depths)

    def responses(self, ranges_m: Floats, depths_m: Floats) -> Floats:
        """One response for each source."""
        settings, step_hz = self.settings, self.rate_hz / self.shape[0]
        # Each order has four images: direct, by the surface, by the bottom, and by both.
        order = np.arange(self._orders).repeat(4)
        by_surface, by_bottom = np.tile([0, 1, 0, 1], self._orders), np.tile([0, 0, 1, 1], self._orders)
        source, receiver = (2 * by_surface - 1) * depths_m[:, None], (1 - 2 * by_bottom) * settings.receiver_depth_m
        heights = np.abs(2 * settings.water_depth_m * (order + by_bottom) + source + receiver)
        surface_bounces, bottom_bounces = order + by_surface, order + by_bottom

        lengths = np.hypot(ranges_m[:, None], heights)
        sines, delays = heights / lengths, (lengths - lengths[:, :1]) / settings.sound_speed_m_s
        amplitudes = (-1.0) ** surface_bounces * self.bottom_reflection(sines) ** bottom_bounces / lengths
        amplitudes[delays > self.duration_s] = 0
        # A rough surface reflects exp(−2 (k h sin θ)²) coherently; h is the rms height of a Pierson–Moskowitz sea.
        wave_height = 0.00533 * (settings.wind_km_h / 3.6) ** 2
        roughness = 2 * surface_bounces * (2 * np.pi * step_hz / settings.sound_speed_m_s * wave_height * sines) ** 2
        turns = np.exp(-2j * np.pi * step_hz * (delays + LEAD / self.rate_hz))
        frequencies = fft.rfftfreq(self.shape[0], 1 / self.rate_hz)
        spectra = _sum_arrivals(amplitudes, turns, np.exp(-roughness), len(frequencies))
        # Absorption is slight, so all paths take that of the direct one.
        return fft.irfft(spectra * np.exp(-_absorption_per_m(frequencies) * lengths[:, :1]), self.shape[0])

    def bottom_reflection(self, sines: Floats) -> Complexes:
        """Rayleigh's coefficient at grazing angles with these sines, for time dependence exp(+iωt)."""
        index = complex(1, self.settings.bottom_loss) / self.settings.bottom_speed_ratio
        above, below = self.settings.bottom_density_ratio * sines, np.sqrt(index**2 - 1 + sines**2)
        return np.conj((above - below) / (above + below))


def _absorption_per_m(frequencies_hz: Floats) -> Floats:
    """Thorp's formula, in nepers."""
    f2 = (frequencies_hz / 1000) ** 2
    db_per_km = 0.11 * f2 / (1 + f2) + 44 * f2 / (4100 + f2) + 2.75e-4 * f2 + 0.003
    return db_per_km / 1000 * np.log(10) / 20


@compiled
def _sum_arrivals(amplitudes: Complexes, turns: Complexes, decays: Floats, bins: int) -> Complexes:
    """Σ amplitude × turn^k × decay^(k²) at each bin k, by recurrence, since exponentials would cost far more."""
    spectra = np.empty((len(amplitudes), bins), dtype=np.complex128)
    for i in range(len(amplitudes)):
        real, imag, decay = amplitudes[i].real.copy(), amplitudes[i].imag.copy(), decays[i].copy()
        turn_real, turn_imag, growth = turns[i].real.copy(), turns[i].imag.copy(), decays[i] ** 2
        for k in range(bins):
            sum_real = sum_imag = 0.0
            for path in range(len(real)):
                a, b = real[path], imag[path]
                sum_real += a
                sum_imag += b
                scale = decay[path] if abs(a) + abs(b) > 1e-100 else 0.0  # Subnormal numbers are slow.
                real[path] = (a * turn_real[path] - b * turn_imag[path]) * scale
                imag[path] = (a * turn_imag[path] + b * turn_real[path]) * scale
                decay[path] = scale * growth[path]
            spectra[i, k] = complex(sum_real, sum_imag)
    return spectra
