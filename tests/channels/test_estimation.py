import numpy as np
import pytest
import soundfile
from scipy.signal import chirp, fftconvolve

from jdc_cli.channels.settings.files import FilesSettings
from tests.sounds import echoes, write

RATE = 16000


def band_energies_db(response):
    """In thirds of an octave from 100 Hz to 6.4 kHz."""
    power, edges = np.abs(np.fft.rfft(response, 4 * RATE)) ** 2, (400 * 2 ** (np.arange(19) / 3)).astype(int)
    return 10 * np.log10(np.add.reduceat(power, edges)[:-1])


def record(folder, response, method="logarithmic", delay_s=0.3, top_hz=7900):
    """A two-second chirp with silence around it, and a recording of it at 20 dB SNR with a DC offset."""
    probe = np.pad(0.5 * chirp(np.arange(2 * RATE) / RATE, 30, 2, top_hz, method, phi=-90), RATE // 10)
    wet = fftconvolve(probe, response)
    noisy = np.pad(wet, (round(delay_s * RATE), RATE))
    noisy += wet.std() / 10 * (np.random.default_rng(0).standard_normal(len(noisy)) + 3)
    return write(folder / "probe.wav", probe, RATE), write(folder / "hall.wav", noisy, RATE)


def estimation_error_db(jdc, folder, response, **keys):
    jdc("channel", "estimate", *record(folder, response, **keys), "--out", folder)
    estimate, rate = soundfile.read(folder / "hall-response.wav")
    assert rate == RATE
    assert len(estimate) < len(response) + RATE // 10
    return np.abs(band_energies_db(estimate) - band_energies_db(response)).max()


@pytest.mark.parametrize(("method", "delay_s"), [("logarithmic", 0.3), ("linear", 0), ("quadratic", 2)])
def test_an_estimate_at_20_db_is_within_1_db_in_every_band(jdc, tmp_path, method, delay_s):
    assert estimation_error_db(jdc, tmp_path, 0.01 * echoes(0, RATE // 2), method=method, delay_s=delay_s) < 1


def test_so_is_an_estimate_of_a_measured_room(jdc, tmp_path, shared):
    assert estimation_error_db(jdc, tmp_path, soundfile.read(shared / "data/room-irs/az_p30.flac")[0]) < 1


def test_a_narrow_probe_raises_no_noise_outside_its_band(jdc, tmp_path):
    response = echoes(0, RATE // 2)
    jdc("channel", "estimate", *record(tmp_path, response, "linear", top_hz=1500), "--out", tmp_path)
    errors_db = band_energies_db(soundfile.read(tmp_path / "hall-response.wav")[0]) - band_energies_db(response)
    assert np.abs(errors_db[:11]).max() < 1
    assert errors_db[13:].max() < -10


def test_a_recording_without_the_probe_is_refused(jdc, tmp_path):
    probe, recording = record(tmp_path, echoes(0))
    swapped = jdc("channel", "estimate", recording, probe, "--out", tmp_path / "out", exit_code=2)
    write(recording, np.random.default_rng(0).standard_normal(4 * RATE), RATE)
    only_noise = jdc("channel", "estimate", probe, recording, "--out", tmp_path / "out", exit_code=2)
    assert "Give the probe first" in swapped.output
    assert "hall.wav: no response stands out" in only_noise.output
    assert not (tmp_path / "out").exists()


def test_probed_examples_are_noisy_estimates_and_test_channels_are_true(tmp_path):
    write(tmp_path / "h.wav", np.transpose([echoes(seed, 4000) for seed in range(4)]), RATE)
    true, noiseless, good, poor = (
        FilesSettings(path=tmp_path, probe_snr_db=snr_db).open(RATE).split(np.random.default_rng(0))
        for snr_db in (None, 200, 20, 0)
    )
    assert np.abs(band_energies_db(good.examples[0]) - band_energies_db(true.examples[0])).max() < 1
    # Half of the recording is kept as the response, and with it about half of the noise.
    for estimate, noise_power in ((good, 0.01), (poor, 1)):
        assert 0.4 < np.var(estimate.examples - noiseless.examples) / np.var(true.examples) / noise_power < 0.8
    np.testing.assert_array_equal(*(each.draw_test(2, np.random.default_rng(0)) for each in (true, poor)))


def test_simulated_files_replace_earlier_ones_and_stay_marked_as_synthetic(jdc, tmp_path):
    for count in (5, 3):
        jdc("channel", "simulate", "hard", "--out", tmp_path, "--count", count)
    channel = FilesSettings(path=tmp_path).open(4000)
    assert (channel.size, channel.synthetic) == (3, True)
    assert (tmp_path / "responses.png").read_bytes().startswith(b"\x89PNG")


def test_a_loudspeakers_distortion_is_not_taken_for_the_first_arrival(jdc, tmp_path):
    probe, response = chirp(np.arange(2 * RATE) / RATE, 30, 2, 7900, "logarithmic", phi=-90), echoes(0, 200)
    heard = np.pad(fftconvolve(probe + 0.4 * probe**2, response), RATE)
    files = write(tmp_path / "probe.wav", probe, RATE), write(tmp_path / "hall.wav", heard, RATE)
    jdc("channel", "estimate", *files, "--out", tmp_path, "--duration-s", 0.05)
    estimate, _ = soundfile.read(tmp_path / "hall-response.wav")
    assert np.abs(band_energies_db(estimate) - band_energies_db(response)).max() < 1


def test_a_weak_path_long_before_the_strongest_is_kept(jdc, tmp_path):
    response = np.zeros(RATE)
    response[[0, RATE // 3]] = 0.6, 1
    assert estimation_error_db(jdc, tmp_path, response) < 1


def test_a_probe_played_twice_is_not_taken_for_an_echo(jdc, tmp_path):
    probe, recording = record(tmp_path, response := echoes(0, RATE // 4))
    write(recording, np.tile(soundfile.read(recording)[0], 2), RATE)
    assert "more than once" in jdc("channel", "estimate", probe, recording, "--out", tmp_path, exit_code=2).output
    jdc("channel", "estimate", probe, recording, "--out", tmp_path, "--duration-s", 0.3)
    estimate, _ = soundfile.read(tmp_path / "hall-response.wav")
    assert np.abs(band_energies_db(estimate) - band_energies_db(response)).max() < 1
