import numpy as np
import pytest
from scipy.optimize import brentq

from jdc_cli.channels.settings.models import RoomSettings
from jdc_cli.channels.settings.shallow_water import ShallowWaterSettings
from jdc_cli.errors import InputError
from tests.sounds import gain_db

CLEAR_BOTTOM = {"bottom_speed_ratio": 1, "bottom_density_ratio": 1, "bottom_loss": 0}


def test_a_calm_sea_without_a_bottom_is_lloyds_mirror():
    sea = ShallowWaterSettings(wind_km_h=0, receiver_depth_m=50, **CLEAR_BOTTOM).open(4000)
    ranges, depth, wavenumber = np.geomspace(60, 3000, 60), 20, 2 * np.pi * 150 / 1500
    direct, mirrored = np.hypot(ranges, 50 - depth), np.hypot(ranges, 50 + depth)
    expected = np.abs(np.exp(1j * wavenumber * direct) / direct - np.exp(1j * wavenumber * mirrored) / mirrored)
    found = [10 ** (gain_db(h, 4000, [150])[0] / 20) for h in sea.responses(ranges, np.full(60, depth))]
    assert (expected * ranges).min() < 0.2 < 1.8 < (expected * ranges).max()
    np.testing.assert_allclose(found * ranges, expected * ranges, atol=0.02)


def test_the_bottom_reflects_everything_up_to_its_critical_angle():
    keys = {"water_depth_m": 1000, "receiver_depth_m": 900, "bottom_loss": 0, "duration_s": 0.3}
    sea, critical = ShallowWaterSettings(**keys).open(4000), np.degrees(np.arccos(1 / 1.337))
    reflected = {}
    for grazing in (25, critical - 1, critical + 1, 89.9):
        # Far below the surface, only the direct path and one bottom bounce arrive in time.
        range_m = 200 / np.tan(np.radians(grazing))
        response, path_m = sea.responses(np.array([range_m]), np.array([900.0]))[0], np.hypot(range_m, 200)
        arrival = 64 + round((path_m - range_m) / 1500 * 4000)
        around = response[arrival - 60 : arrival + 61] * np.hanning(121)
        reflected[grazing] = path_m * 10 ** (gain_db(around, 4000, [800])[0] / 20)
    whole, just_whole, leaking, normal = reflected.values()
    assert [whole, just_whole] == pytest.approx([1, 1], abs=0.02)
    refracted = np.arccos(1.337 * np.cos(np.radians(critical + 1)))
    impedance_ratio = 2.492 * 1.337 * np.sin(np.radians(critical + 1)) / np.sin(refracted)
    assert leaking == pytest.approx((impedance_ratio - 1) / (impedance_ratio + 1), abs=0.02)
    assert leaking < 0.9
    assert normal == pytest.approx((2.492 * 1.337 - 1) / (2.492 * 1.337 + 1), abs=0.02)


@pytest.mark.parametrize("range_m", [2000, 8000])
def test_the_mean_transmission_loss_is_that_of_the_pekeris_modes(range_m):
    hertz, depth, density = 200, 150, 2.492
    water = 2 * np.pi * hertz / 1500
    steepest = water * np.sqrt(1 - 1.337**-2)

    def mismatch(vertical, mode):
        return vertical * depth + np.arctan2(density * vertical, np.sqrt(steepest**2 - vertical**2)) - mode * np.pi

    modes = range(1, int(steepest * depth / np.pi + 0.5) + 1)
    vertical = np.array([brentq(mismatch, 0, steepest, (mode,)) for mode in modes])
    in_water = depth / 2 - np.sin(2 * vertical * depth) / (4 * vertical)
    norms = in_water + np.sin(vertical * depth) ** 2 / (2 * density * np.sqrt(steepest**2 - vertical**2))
    # The modes are orthogonal, so over the depths of the source their powers add.
    powers = np.sin(vertical * 50) ** 2 * in_water / depth / norms**2 / np.sqrt(water**2 - vertical**2)
    sea = ShallowWaterSettings(wind_km_h=0, bottom_loss=0, range_m=range_m).open(1000)
    rng = np.random.default_rng(0)
    gains_db = [gain_db(response, 1000, hertz + np.arange(-10, 11, 4)) for response in sea.draw(100, rng)]
    found_db = 10 * np.log10(np.mean(10 ** (np.array(gains_db) / 10)))
    assert found_db == pytest.approx(10 * np.log10(2 * np.pi / range_m * powers.sum()), abs=0.5)


@pytest.mark.parametrize(("size_m", "seconds"), [((5, 4, 3), 0.25), ((14, 7, 5), 0.7)])
def test_a_room_rings_for_as_long_as_it_is_asked_to(size_m, seconds):
    room = RoomSettings(size_m=size_m, reverberation_s=seconds, positions=3, microphones=2).open(8000)
    assert room.size == 6
    for response in room.responses.astype(float):
        decay_db = 10 * np.log10(1 - np.cumsum(response**2) / np.sum(response**2) + 1e-12)
        assert 2 * np.count_nonzero((decay_db < -5) & (decay_db > -35)) / 8000 == pytest.approx(seconds, rel=0.15)


def test_a_room_follows_its_seed():
    digests = [RoomSettings(reverberation_s=0.2, positions=2, seed=seed).open(8000).digest() for seed in (0, 0, 1)]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(("seconds", "message"), [(0.01, "too short"), (30, "too long")])
def test_an_impossible_room_is_refused(seconds, message):
    with pytest.raises(InputError, match=message):
        RoomSettings(reverberation_s=seconds).open(8000)
