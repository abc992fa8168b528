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
        ("x.wav", lambda data: data[:40] + bytes(4) + data[44:], "holds data, but its header counts no samples"),
    ],
)
def test_an_unfinished_file_is_refused_with_the_cause(tmp_path, name, damage, message):
    soundfile.write(tmp_path / name, SOUND, RATE)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=f"{name}: {message}"):
        read_channels(tmp_path / name)
