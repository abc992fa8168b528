import numpy as np
import pytest
import soundfile

from jdc_cli.errors import InputError
from jdc_cli.formats import audio
from jdc_cli.formats.audio import read_channels

RATE = 44100
SOUND = 0.5 * np.sin(np.arange(3 * RATE) ** 2 / 1e6)


@pytest.mark.parametrize(("name", "subtype"), [("x.mp3", None), ("x.ogg", None), ("x.flac", None), ("x.wav", "GSM610")])
def test_a_span_is_what_decoding_the_whole_file_gives(tmp_path, monkeypatch, name, subtype):
    soundfile.write(tmp_path / name, SOUND, RATE, subtype)
    whole, _ = soundfile.read(tmp_path / name, len(SOUND))
    monkeypatch.setattr(audio, "BLOCK_VALUES", 20000)
    np.testing.assert_allclose(read_channels(tmp_path / name, 1, 2)[0][0], whole[RATE : 2 * RATE], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("x.mp3", lambda data: data[: len(data) // 2], "is cut short"),
        *((name, lambda data: data[:-1000], "is cut short") for name in ("x.wav", "x.aiff")),
        ("x.wav", lambda data: data[:40] + bytes(4) + data[44:], "holds data, but its header counts no samples"),
    ],
)
def test_an_unfinished_file_is_refused_with_the_cause(tmp_path, name, damage, message):
    soundfile.write(tmp_path / name, SOUND, RATE)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=f"{name}: {message}"):
        read_channels(tmp_path / name)


@pytest.mark.parametrize("declared", [2 * len(SOUND) + 44, 2**31 - 1, 2**32 - 1])
def test_a_header_that_miscounts_a_whole_file_does_no_harm(tmp_path, declared):
    soundfile.write(path := tmp_path / "x.wav", SOUND, RATE)
    path.write_bytes(path.read_bytes()[:40] + declared.to_bytes(4, "little") + path.read_bytes()[44:])
    np.testing.assert_allclose(read_channels(path)[0][0], SOUND, atol=1e-4)


def test_a_cut_ogg_is_told_from_a_whole_one(tmp_path):
    soundfile.write(path := tmp_path / "x.ogg", np.random.default_rng(0).uniform(-0.5, 0.5, RATE), RATE)
    assert not audio.audio_info(path).cut_short
    path.write_bytes(path.read_bytes()[:-3000])
    assert audio.audio_info(path).cut_short
