import h5py
import numpy as np
import pytest
import soundfile

from jdc_cli.channels.settings.files import FilesSettings, NoChannelSettings
from jdc_cli.errors import InputError
from tests.sounds import RATE, echoes, gain_db, write


def opened(path, rate=RATE, **keys):
    return FilesSettings(path=path, **keys).open(rate)


def distinct(responses):
    return {response.tobytes() for response in responses}


@pytest.mark.parametrize(("stored", "wanted"), [(48000, 8000), (81920, 4000), (8000, 44100), (8000, 8000)])
@pytest.mark.parametrize("delay_s", [0, 2])
def test_another_rate_and_a_leading_delay_leave_the_gain_as_it_was(tmp_path, stored, wanted, delay_s):
    response, hertz = 1e-4 * echoes(0), [100, 440, 1000, 1500]
    channel = opened(write(tmp_path / "h.wav", np.r_[np.zeros(delay_s * stored), response], stored), wanted)
    assert channel.shape[0] < 0.1 * wanted
    np.testing.assert_allclose(gain_db(channel.responses[0], wanted, hertz), gain_db(response, stored, hertz), atol=0.1)


def test_microphones_of_one_place_and_copies_stay_on_one_side(tmp_path):
    for place in range(5):
        write(tmp_path / f"{place}.wav", np.c_[echoes(place), echoes(place + 10)])
    write(tmp_path / "copy.aiff", echoes(0))
    channel = opened(tmp_path, examples=3)
    assert (channel.size, channel.synthetic) == (11, False)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        examples, draw_test = channel.split(rng)
        seen, tested = distinct(examples), distinct(draw_test(30, rng))
        assert len(examples) == 3
        for pair in channel.responses[:10].reshape(5, 2, -1).astype(float):
            assert bool(distinct(pair) & seen) != bool(distinct(pair) & tested)


def test_a_model_may_take_every_response_but_a_sweep_may_not(tmp_path):
    write(tmp_path / "array.wav", np.transpose([echoes(seed) for seed in range(6)]))
    rng = np.random.default_rng(0)
    assert len(opened(tmp_path).split(rng).examples) == 3
    assert len(distinct(opened(tmp_path).examples_only(rng))) == 6
    assert len(distinct(opened(tmp_path, examples=6).examples_only(rng))) == 6
    with pytest.raises(InputError, match=r"too few responses \(6\).*examples to 5 or less"):
        opened(tmp_path, examples=6).split(rng)
    with pytest.raises(InputError, match="only 6 responses"):
        opened(tmp_path, examples=7).examples_only(rng)


def test_a_silent_channel_is_named(tmp_path):
    with pytest.raises(InputError, match=r"h\.wav: channel 2 is silent"):
        opened(write(tmp_path / "h.wav", np.c_[echoes(0), np.zeros(400)]))


@pytest.mark.parametrize("data_type", ["FIR", "FIRE", "FIR-E"])
def test_a_sofa_file_gives_what_audio_files_give(tmp_path, data_type):
    responses = np.array([echoes(seed) for seed in range(6)]).reshape(3, 2, -1)
    for number, pair in enumerate(responses):
        write(tmp_path / f"wav/{number}.wav", pair.T, 16000)
    with h5py.File(tmp_path / "room.SOFA", "w") as file:
        file["Data.IR"] = {"FIR": responses, "FIRE": responses[:, :, None], "FIR-E": responses[..., None]}[data_type]
        file["Data.SamplingRate"], file.attrs["DataType"] = [16000.0], np.bytes_(data_type)
    np.testing.assert_allclose(opened(tmp_path / "room.SOFA").responses, opened(tmp_path / "wav").responses, atol=1e-5)


def test_an_unusable_sofa_file_is_refused_with_the_cause(tmp_path):
    (tmp_path / "text.sofa").write_text("version https://git-lfs")
    with pytest.raises(InputError, match=r"text\.sofa: cannot be read as SOFA"):
        opened(tmp_path / "text.sofa")
    with h5py.File(tmp_path / "spectra.sofa", "w") as file:
        file["Data.Real"] = np.ones((2, 2, 8))
    with pytest.raises(InputError, match="holds no impulse responses"):
        opened(tmp_path / "spectra.sofa")


def test_the_real_sofa_file_holds_the_measured_room(shared):
    channel, hertz = opened(shared / "data/sofa", 16000), np.arange(200, 7000, 100)
    frontal = gain_db(soundfile.read(shared / "data/room-irs/az_p00.flac")[0] / 0.949, 16000, hertz)
    assert channel.size == 74
    assert np.median(np.abs(gain_db(channel.responses[36], 16000, hertz) - frontal)) < 0.02


def test_no_channel_passes_signals_unchanged():
    rng = np.random.default_rng(0)
    assert NoChannelSettings().open(None).split(rng).draw_test(3, rng).tolist() == [[1]] * 3


@pytest.mark.parametrize(("offset", "noise", "seconds"), [(0.15, 0, 0.5), (0, 1e-3, 5), (-0.02, 1e-3, 5)])
def test_an_offset_or_a_long_tail_of_noise_is_no_part_of_a_response(tmp_path, offset, noise, seconds):
    response, hertz = echoes(0, 1000), [30.5, 100.5, 440.5, 1500.5]
    saved = np.pad(response, (RATE, int(seconds * RATE)))
    saved += offset + noise * np.random.default_rng(1).standard_normal(len(saved))
    channel = opened(write(tmp_path / "h.wav", saved))
    assert channel.shape[0] < 1300
    assert "removed from 1 response" in channel.notes[1]
    np.testing.assert_allclose(gain_db(channel.responses[0], RATE, hertz), gain_db(response, RATE, hertz), atol=0.3)


def test_a_faint_tail_that_still_decays_is_kept(tmp_path):
    response = 0.01 * np.random.default_rng(0).standard_normal(RATE) * np.geomspace(1, 0.4, RATE)
    response[0] = 1
    assert np.sum(opened(write(tmp_path / "h.wav", response)).responses ** 2) == pytest.approx(np.sum(response**2))
