import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jdc_cli.channels.settings.models import BellhopSettings
from jdc_cli.errors import InputError
from jdc_cli.formats.arrivals import read_arrivals

# Two depths by two ranges. The first receiver has two arrivals within one sample, and the second has none.
ROWS = [
    [(1e-3, 0, 0.7, 0), (4e-4, 180, 0.70005, 0), (5e-4, 75, 0.7213, -1e-4)],
    [],
    [(2e-3, 0, 0.5, 0)],
    [(1e-4, 30, 1, 0)],
]
BODY = "3\n" + "".join(
    f"{len(rows)}\n" + "".join(f"{a} {p} {t} {i} 1 -1 0 0\n" for a, p, t, i in rows) for rows in ROWS
)
TAGGED = " '2D'\n 300.0\n 1 20.0\n 2 30.0\n 60.0\n 2 1000.0001 2000.0\n" + BODY
OLDER = "300.0 1 2 2\n20.0\n30.0 60.0\n1000.0001 2000.0\n" + BODY


def opened(tmp_path, text, **keys):
    (tmp_path / "sea.arr").write_bytes(text if isinstance(text, bytes) else text.encode())
    return BellhopSettings(path=tmp_path / "sea.arr", **keys).open(4000)


@pytest.mark.parametrize("text", [TAGGED, OLDER, "\ufeff" + TAGGED.replace("\n", "\r\n").replace("e-05", "D-05")])
def test_a_response_is_the_sum_of_its_arrivals_with_their_phases(tmp_path, text):
    channel = opened(tmp_path, text)
    assert (channel.size, channel.frequency_hz) == (3, 300)
    for hertz in (260, 300, 345, 1200):
        expected = sum(
            a * np.exp(1j * np.deg2rad(phase) + 2 * np.pi * 300 * loss - 2j * np.pi * hertz * (delay - 0.7 + 64 / 4000))
            for a, phase, delay, loss in ROWS[0]
        )
        found = channel.responses[0] @ np.exp(-2j * np.pi * hertz * np.arange(channel.shape[0]) / 4000)
        assert abs(found - expected) < 1e-5


def test_the_oldest_layout_has_no_imaginary_delay(tmp_path):
    (tmp_path / "old.arr").write_text(
        "50 1 1 2\n10\n20\n100 200\n1\n1\n0.01 90 0.07 5 -5 0 0\n1\n0.02 0 0.14 5 -5 0 0\n"
    )
    receivers = read_arrivals(tmp_path / "old.arr").receivers
    assert [receiver.amplitudes[0] for receiver in receivers] == pytest.approx([0.01j, 0.02])


def test_a_range_selects_receivers_and_keeps_their_loss(tmp_path):
    near, far = opened(tmp_path, TAGGED, range_m=1000), opened(tmp_path, TAGGED, range_m=2000)
    assert (near.size, far.size) == (2, 1)
    assert not near.warnings
    assert "no arrival reaches 1 of the 2 receivers" in far.warnings[0]
    assert [np.linalg.norm(each.responses[-1]) for each in (near, far)] == pytest.approx([2e-3, 1e-4], rel=0.01)
    with pytest.raises(InputError, match=r"one receiver at 2000 m.*more source or receiver depths"):
        far.split(np.random.default_rng(0))
    with pytest.raises(InputError, match=r"no receiver at 1400 m.*Choose from: 1000, 2000"):
        opened(tmp_path, TAGGED, range_m=1400)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TAGGED.replace("2D", "3D"), "3-D"),
        ("50 1 1 1 1 1 1\n0\n", "3-D"),
        ("'Munk profile, deep water' ! TITLE\n50.0\n", "not an ASCII arrivals file"),
        (b"\x04\0\0\0'2D'\x04\0\0\0\x04\0\0\0\0\0\x96\xc3", "binary"),
        (TAGGED[:-12], "ends early"),
        (TAGGED + "1\n", "numbers follow"),
        (TAGGED.replace("0.002", "NaN"), "not finite"),
        ("'Munk profile'\n50.0\n", "not an ASCII arrivals file"),
        ("'2D'\n50\n1 5\n1 5\n1 100\n0\n0\n", "no arrival reaches"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"sea.arr.*{message}"):
        opened(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "hertz", "receivers", "reached"),
    [
        ("calibBarr", 12000, 44, 40),
        ("MunkB_Arr", 50, 21, 20),
        ("GeoHatRay_arrival", 1000, 11, 10),
        ("GeoHat_arrival", 1000, 1, 1),
    ],
)
def test_real_arrivals_agree_with_a_direct_look(shared, name, hertz, receivers, reached):
    path = shared / f"data/bellhop/{name}.arr"
    rows = np.array([line.split() for line in path.read_text().splitlines()[5:] if len(line.split()) == 8], float)
    arrivals = read_arrivals(path)
    assert (arrivals.frequency_hz, len(arrivals.receivers)) == (hertz, receivers)
    np.testing.assert_array_equal(np.concatenate([each.delays_s for each in arrivals.receivers]), rows[:, 2])
    assert BellhopSettings(path=path).open(4000).size == reached


def test_bellhops_phases_have_the_sign_that_physics_gives(shared):
    """Under exp(+iωt), total reflection advances the phase: by 94° for this ray, which grazes Munk's bottom at 8°."""
    receiver = read_arrivals(shared / "data/bellhop/MunkB_Arr.arr").receivers[6]
    bounce = receiver.amplitudes[np.abs(receiver.delays_s - 2.93).argmin()]
    grazing = np.arccos(np.cos(np.deg2rad(8.295)) * 1551.91 / 1546.83)
    advance = 2 * np.arctan(np.sqrt(np.cos(grazing) ** 2 - (1551.91 / 1600) ** 2) / (1.8 * np.sin(grazing)))
    assert np.angle(bounce) == pytest.approx(advance, abs=0.1)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    text=st.sampled_from([TAGGED, OLDER]),
    swaps=st.lists(st.tuples(st.integers(0, 45), st.sampled_from(["", "0", "-1", "2.5", "1e9", "1e-30", "x", "1 1"]))),
)
def test_any_damage_gives_responses_or_a_message(tmp_path_factory, text, swaps):
    words = text.split(" ")
    for at, word in swaps[:3]:
        words[at % len(words)] = word
    with contextlib.suppress(InputError):
        assert np.isfinite(opened(tmp_path_factory.getbasetemp(), " ".join(words)).responses).all()
