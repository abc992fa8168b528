import contextlib
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from jdc_cli.errors import InputError
from jdc_cli.formats.track_table import read_tracks

RATE_HZ = 8000
TIMES_S = np.arange(RATE_HZ) / RATE_HZ
TONES = np.hanning(RATE_HZ) * (0.5 * np.sin(2 * np.pi * 500 * TIMES_S) + 0.3 * np.sin(2 * np.pi * 2000 * TIMES_S))


@pytest.fixture
def decompose(jdc):
    def run(sound, *options, exit_code=0):
        soundfile.write("in.wav", sound, RATE_HZ, "FLOAT")
        return jdc("decompose", "in.wav", "--out", "out", *options, exit_code=exit_code).output

    return run


def table(name):
    return np.genfromtxt(f"out/{name}.csv", delimiter=",", names=True, ndmin=1)


def test_the_files_agree_with_each_other_and_with_what_is_printed(decompose):
    printed = decompose(np.column_stack([0 * TONES, TONES]), "--residual-db", "-30", "--refine")
    resynthesis, residual = (soundfile.read(f"out/{name}.wav")[0] for name in ("resynthesis", "residual"))
    np.testing.assert_allclose(resynthesis + residual, TONES, atol=1e-6)
    level_db = 10 * np.log10(residual @ residual / (TONES @ TONES))
    assert level_db <= -30
    assert f"{level_db:.1f} dB" in printed and "Channel 2" in printed
    times_s, rebuilt = np.arange(-RATE_HZ, 2 * RATE_HZ) / RATE_HZ, 0
    for time_s, hz, scale_s, phase, coefficient, *_ in table("atoms"):
        atom = np.exp(-np.pi * ((times_s - time_s) / scale_s) ** 2) * np.cos(
            2 * np.pi * hz * (times_s - time_s) + phase
        )
        rebuilt += coefficient * atom / np.linalg.norm(atom)
    np.testing.assert_allclose(rebuilt[RATE_HZ:-RATE_HZ], resynthesis, atol=1e-4)
    tracks = table("tracks")
    assert [np.median(tracks["frequency_hz"][tracks["track"] == n]) for n in (1, 2)] in (
        pytest.approx([500, 2000], abs=5),
        pytest.approx([2000, 500], abs=5),
    )


def test_a_prior_picks_out_the_weaker_tone_and_falls_back_for_the_other(decompose):
    Path("prior.csv").write_text("time_s;frequency_hz\n1,0;2000\n0;2000\n")
    decompose(TONES, "--prior", "prior.csv", "--no-fall-back")
    assert np.abs(table("atoms")["frequency_hz"] - 2000).max() < 50
    decompose(TONES, "--prior", "prior.csv")
    atoms = table("atoms")
    assert atoms["fell_back"][atoms["frequency_hz"] < 1000].min() == 1


def test_silence_a_few_samples_and_a_limit_on_atoms_get_a_result(decompose):
    assert "is silent" in decompose(np.zeros(3000), "--evolve")
    assert "1 atom " in decompose([0.5], "--max-atoms", "1")
    assert "7 atoms" in decompose(TONES, "--max-atoms", "7", "--frame", "1000")


@pytest.mark.parametrize("rows", ["", "5,100\n6,100", "0,7000\n1,7000"])
def test_a_prior_with_no_mass_is_refused(decompose, rows):
    Path("prior.csv").write_text(f"time_s,frequency_hz\n{rows}")
    assert "no mass" in decompose(TONES, "--prior", "prior.csv", exit_code=2)


@pytest.mark.parametrize("option", ["--scales=15:64", "--scales=64:16", "--scales=", "--beta=nan", "--channel=2"])
def test_bad_options_are_refused(decompose, option):
    assert option[2:].partition("=")[0] in decompose(TONES, option, exit_code=2)


@pytest.mark.parametrize("option", ["--beta=0.5", "--cap=9", "--no-fall-back", "--averaging-s=0.1", "--seed=1"])
def test_options_that_need_a_prior_are_refused_without_one(decompose, option):
    assert f"{option.partition('=')[0]}: has no effect" in decompose(TONES, option, exit_code=2)


@pytest.mark.parametrize("last", ["Total,3,2100", "B,2,900", ",3,2100"])
def test_a_row_of_totals_or_a_misspelt_name_is_no_track(tmp_path, last):
    (path := tmp_path / "prior.csv").write_text(f"track,time_s,frequency_hz\nb,1,1000\nb,2,1100\n{last}")
    with pytest.raises(InputError, match="line 4"):
        read_tracks(path)


def test_the_guides_commands_follow_a_recordings_own_tracks(jdc):
    soundfile.write("word.wav", TONES, RATE_HZ)
    guide = (Path(__file__).parents[2] / "docs/pursuit.md").read_text(encoding="utf-8")
    for line in "".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)).splitlines():
        jdc(*shlex.split(line)[1:])
    assert {path.name for path in Path("atoms").glob("*.*") if path.name[0] != "."} == set(
        re.findall(r"`(\w+\.(?:csv|wav|png))`", guide)
    )
    resynthesis, _ = soundfile.read("along-tracks/resynthesis.wav")
    assert np.sum((resynthesis - TONES) ** 2) < 0.1 * np.sum(TONES**2)


def test_a_users_files_are_not_replaced(decompose):
    Path("out").mkdir()
    Path("out/tracks.csv").write_text(mine := "time_s,frequency_hz\n0,500")
    assert "did not write" in decompose(TONES, exit_code=2)
    assert "would be replaced" in decompose(TONES, "--prior", "out/tracks.csv", exit_code=2)
    assert Path("out/tracks.csv").read_text() == mine


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["", "0", "1.5", "-1", "1e999", "nan", "a", '"']), max_size=4), max_size=4))
def test_any_table_gives_tracks_or_a_message(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "tracks.csv"
    path.write_text("\n".join(["track,time_s,frequency_hz", *map(",".join, rows)]))
    with contextlib.suppress(InputError):
        assert all(np.isfinite(track).all() and (np.diff(track[0]) > 0).all() for track in read_tracks(path))
