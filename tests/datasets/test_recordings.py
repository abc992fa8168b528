import pickle
import shutil
import tracemalloc

import numpy as np
import pytest
import soundfile

from jdc_cli.datasets.settings.recordings import RecordingsSettings
from jdc_cli.errors import InputError
from jdc_cli.seeds import Seeds
from tests.sounds import RATE, class_folders, tones, write


def load(path, **keys):
    return RecordingsSettings(path=path, **keys).open()


def signals(dataset):
    return dataset.training_set(Seeds()).read(slice(None))


def manifest(folder, rows, header="path,label,group"):
    (folder / "list.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return folder / "list.csv"


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "change"),
    [
        ("0.WAV", 81920, "PCM_24", lambda x: x),
        ("0 é.flac", 192000, "PCM_16", lambda x: 3 * x),
        ("0.aiff", 44100, "PCM_16", lambda x: x + 0.3),
        ("0.wav", RATE, "FLOAT", lambda x: np.c_[x, -x]),
        ("0.wav", RATE, "DOUBLE", lambda x: np.c_[0 * x, 1e-6 * x]),
    ],
)
def test_a_clip_is_the_same_however_it_was_saved(tmp_path, name, rate, subtype, change):
    expected = signals(load(class_folders(tmp_path)))
    (tmp_path / "a/0.wav").unlink()
    write(tmp_path / "a" / name, change(tones([400], rate=rate)), rate, subtype)
    for clutter in (".DS_Store", "a/._0.wav", "a/README.txt", "README.md"):
        (tmp_path / clutter).write_bytes(b"\0\5\26\7")
    dataset = load(tmp_path)
    np.testing.assert_allclose(signals(dataset), expected, atol=2e-3)
    assert (f"{rate:,} Hz, resampled to 8,000 Hz" in " ".join(dataset.notes)) == (rate != RATE)


def test_a_long_clip_keeps_its_loudest_stretch_and_a_short_one_is_padded(tmp_path):
    class_folders(tmp_path)
    write(tmp_path / "a/0.wav", np.r_[np.zeros(59 * RATE + 7000), tones([400]), np.zeros(RATE)])
    write(tmp_path / "a/1.wav", tones([407], 0.1))
    clips = signals(load(tmp_path, duration_s=0.25, normalize=False))
    assert np.sum(clips[0] ** 2) == pytest.approx(np.sum(tones([400]) ** 2), rel=1e-4)
    np.testing.assert_allclose(clips[1], np.r_[tones([407], 0.1), np.zeros(1200)], atol=1e-5)
    assert load(tmp_path).shape[0] < RATE
    np.testing.assert_allclose(np.mean(signals(load(tmp_path)) ** 2, axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("samples", "message"),
    [(np.zeros(0), "is empty"), (np.full(900, 0.5), "is silent"), (np.r_[tones([400]), np.nan], "not finite")],
)
def test_one_bad_clip_is_named(tmp_path, samples, message):
    write(class_folders(tmp_path) / "b/bad.wav", samples)
    with pytest.raises(InputError, match=f"bad.wav.*{message}"):
        load(tmp_path)


def test_a_truncated_clip_is_named(tmp_path):
    write(path := class_folders(tmp_path) / "b/bad.wav", tones([400]))
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(InputError, match=r"bad\.wav: is cut short"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("path,label", "a/none.wav,a", "line 3: no file 'a/none.wav'"),
        ("path,label", "a/0.wav,", "line 3: has no label"),
        ("path,label", "a/0.wav,b", "one class only"),
        ("path,label,group", "a/0.wav,a,x", "line 2: has no group"),
        ("path,label,start_s,end_s", "a/0.wav,a,0.1,9", "line 3: .*0.wav: lasts 0.250 s.*past its end"),
        ("path,label,start_s,end_s", "a/0.wav,a,0.1,0.1", "line 3: does not end after its start"),
        ("path,label,start,end", "a/0.wav,a,0,0.1", "'start', but no 'start_s'"),
        ("path,label,Start (sec),End (sec)", "a/0.wav,a,0,0.1", "but no 'start_s'"),
        ("path,label,start_s,duration_s", "a/0.wav,a,0,0.1", "'duration_s', but no 'end_s'"),
        ("file,label", "a/0.wav,a", "no header with a column 'path' .it begins 'file,label'"),
        ("path,species", "a/0.wav,a", "no column 'label'.*label_column"),
    ],
)
def test_an_unusable_manifest_is_refused_with_the_cause(tmp_path, header, row, message):
    with pytest.raises(InputError, match=message):
        load(manifest(class_folders(tmp_path), [["b/0.wav,b"], [row]], header))


def test_a_folders_manifest_wins_and_may_come_from_windows(tmp_path):
    class_folders(tmp_path)
    (tmp_path / "Manifest.CSV").write_bytes(b"\xef\xbb\xbfPath;Label\r\nA\\0.WAV;no\r\nb\\1.wav;01\r\n")
    dataset = load(tmp_path)
    assert dataset.classes == ("01", "no")
    assert "Manifest.CSV" in dataset.warnings[0]


def test_audio_outside_the_class_folders_is_not_passed_over(tmp_path):
    write(class_folders(tmp_path) / "stray.wav", tones([300]))
    with pytest.raises(InputError, match=r"no label for stray\.wav"):
        load(tmp_path)


def test_groups_and_copies_never_straddle_a_split(tmp_path):
    class_folders(tmp_path, (12, 12))
    copy, _ = soundfile.read(tmp_path / "a/0.wav")
    write(tmp_path / "a/copy.aiff", copy)
    rows = [(f"{label}/{take}.wav", label, take // 2) for label in "ab" for take in range(12)]
    rows.append(("a/copy.aiff", "a", "other"))
    dataset, groups = load(manifest(tmp_path, rows)), np.array([row[2] for row in rows])
    assert "a/0.wav and a/copy.aiff" in dataset.warnings[0]
    tested = set()
    for seed in range(30):
        train, test = dataset.split(Seeds(seed), 0)
        assert sorted([*train.ids, *test.ids]) == list(range(25))
        assert not set(groups[train.ids]) & set(groups[test.ids])
        assert (0 in test.ids) == (24 in test.ids)
        assert np.bincount(test.labels)[1] == 4
        tested |= set(test.ids)
    assert len(tested) == 25


def test_overlapping_spans_stay_together_even_as_clips(tmp_path):
    write(tmp_path / "long.wav", tones([400, 411.3], 4))
    spans = [(0, 1.5), (0.2, 0.4), (1.4, 2), (2, 3), (3, 4)]
    rows = [("long.wav", "ab"[i % 2], *span) for i, span in enumerate(spans)]
    path = manifest(tmp_path, rows, "path,label,start_s,end_s")
    assert list(load(path, group_by="clip").groups) == [0, 0, 0, 1, 2]
    assert list(load(path).groups) == [0] * 5


def test_a_class_too_small_to_split_is_named_but_can_be_trained_on(tmp_path):
    dataset = load(class_folders(tmp_path, (6, 2, 6)))
    assert len(dataset.training_set(Seeds())) == 14
    with pytest.raises(InputError, match=r"too small to split: class 'b' \(2 clips in 2 groups\)\."):
        dataset.split(Seeds(), 0)
    assert load(tmp_path, min_per_class=3).classes == ("a", "c")
    assert load(tmp_path, classes=["c", "a"]).classes == ("c", "a")
    with pytest.raises(InputError, match="Did you mean 'a'"):
        load(tmp_path, classes=["A", "b"])


def test_leave_one_group_out_tests_each_clip_once_per_reception(tmp_path):
    class_folders(tmp_path)
    rows = [(f"{label}/{take}.wav", label, take // 2) for label in "ab" for take in range(6)]
    dataset = load(manifest(tmp_path, rows), split="leave-one-group-out", receptions=3)
    splits = [dataset.split(Seeds(), fold) for fold in range(dataset.folds)]
    assert [sorted(set(test.ids)) for _, test in splits] == [[0, 1, 6, 7], [2, 3, 8, 9], [4, 5, 10, 11]]
    for train, test in splits:
        assert (len(train), len(test)) == (8, 12)
        np.testing.assert_array_equal(test.read(slice(2, 7)), signals(dataset)[test.ids[2:7]])


def test_received_recordings_are_the_test_set(tmp_path):
    clean, received = class_folders(tmp_path / "clean"), class_folders(tmp_path / "received", (3, 3), detune=2)
    for take in range(3):
        write(received / f"b/{take}.wav", tones([902 + take], 0.4))
    dataset = load(clean, test_path=received)
    train, test = dataset.split(Seeds(), 0)
    assert (dataset.folds, dataset.test_is_received, dataset.gain_is_known) == (1, True, False)
    assert (train.read(slice(None)).shape, test.read(slice(None)).shape) == ((12, 2000), (6, 3200))
    write(received / "z/0.wav", tones([100]))
    with pytest.raises(InputError, match="no training clip is labelled 'z'"):
        load(clean, test_path=received)


def test_a_received_clip_is_never_tested_against_its_own_copy(tmp_path):
    clean, received = class_folders(tmp_path / "clean"), class_folders(tmp_path / "received", (3, 3), detune=2)
    shutil.copy(clean / "a/4.wav", received / "a/0.wav")
    dataset = load(clean, test_path=received)
    splits = [dataset.split(Seeds(), fold) for fold in range(dataset.folds)]
    assert sorted(np.concatenate([test.ids for _, test in splits])) == list(range(12, 18))
    assert all((4 in train.ids) != (12 in test.ids) for train, test in splits)


def test_a_dataset_needs_no_files_once_open_and_its_digest_follows_its_content(tmp_path):
    first = load(class_folders(tmp_path / "one"))
    shutil.move(tmp_path / "one", tmp_path / "two")
    np.testing.assert_array_equal(signals(pickle.loads(pickle.dumps(first))), signals(load(tmp_path / "two")))
    digests = [first.digest(), load(tmp_path / "two").digest()]
    rows = [(f"two/{label}/{take}.wav", label, take) for label in "ab" for take in range(6)]
    digests.append(load(manifest(tmp_path, rows)).digest())
    digests.append(load(manifest(tmp_path, [(rows[0][0], "b", 0), *rows[1:]])).digest())
    write(tmp_path / "two/a/0.wav", tones([401]))
    digests.append(load(tmp_path / "two").digest())
    assert digests[0] == digests[1]
    assert len(set(digests)) == 4


def test_background_comes_from_between_the_annotations(tmp_path):
    sound, lines = tones([3000], 8), []
    for second in range(1, 7):
        sound[second * RATE : second * RATE + 2000] += tones([400 + second])
        lines.append(f"{second}\t{second + 0.25}\t{'abc'[second % 3]}")
    sound[7 * RATE :] = 0
    write(tmp_path / "dawn.wav", sound)
    (tmp_path / "dawn.txt").write_text("\n".join(lines))
    assert load(tmp_path).classes == ("a", "b", "c")
    dataset = load(tmp_path, background=True, classes=["a", "b"])
    assert dataset.classes == ("a", "b", "background")
    power = np.abs(np.fft.rfft(signals(dataset)[dataset.labels == 2])) ** 2
    assert len(power) >= 12
    assert np.all(power[:, 90:112].sum(axis=1) < 1e-3 * power.sum(axis=1))


def test_background_holds_the_unannotated_sounds_however_sparse(tmp_path):
    sound = 0.001 * np.random.default_rng(0).standard_normal(100 * RATE)
    for second, pitch in [(1, 400), (2, 500), (3, 410), (4, 510), *((start, 3000) for start in range(11, 100, 11))]:
        sound[second * RATE :][:800] += tones([pitch], 0.1)
    write(tmp_path / "dawn.wav", sound)
    (tmp_path / "dawn.txt").write_text("".join(f"{at}\t{at + 0.1}\t{'ab'[at % 2]}\n" for at in range(1, 5)))
    dataset = load(tmp_path, background=True)
    power = np.abs(np.fft.rfft(signals(dataset)[dataset.labels == 2])) ** 2
    assert np.sum(power[:, 290:310].sum(axis=1) > 0.5 * power.sum(axis=1)) >= 9


def test_a_long_recording_costs_only_its_clips(tmp_path):
    with soundfile.SoundFile(tmp_path / "night.wav", "w", RATE, 1, "PCM_16") as file:
        for minute in range(10):
            file.write(np.r_[tones([400 + minute]), np.zeros(60 * RATE - 2000)])
    (tmp_path / "night.txt").write_text("".join(f"{60 * m}\t{60 * m + 0.25}\t{m % 2}\n" for m in range(10)))
    load(tmp_path)  # Imports are not the recording's cost.
    tracemalloc.start()
    dataset = load(tmp_path, normalize=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6
    np.testing.assert_allclose(signals(dataset)[9], tones([409]), atol=1e-4)


def annotated(path, seed, starts):
    """A recording with Audacity labels beside it: a and b by turns."""
    write(path, np.random.default_rng(seed).standard_normal(5 * RATE).astype(np.float32) / 10)
    path.with_suffix(".txt").write_text("".join(f"{s}\t{s + 0.5}\t{'ab'[i % 2]}\n" for i, s in enumerate(starts)))


@pytest.mark.parametrize(("group_by", "groups"), [(None, 2), ("clip", 8)])
def test_a_copy_of_a_recording_stays_with_it_though_its_boxes_differ(tmp_path, group_by, groups):
    annotated(tmp_path / "dawn.wav", 0, [0, 1, 2, 3])
    annotated(tmp_path / "second opinion.wav", 0, [0.01, 1.01, 2.01, 3.01])
    annotated(tmp_path / "dusk.wav", 1, [0, 1, 2, 3])
    found = load(tmp_path, group_by=group_by).groups
    assert (len(set(found)), list(found[:4])) == (groups, list(found[8:]))


def test_recordings_that_only_share_a_silence_are_not_copies(tmp_path):
    for name, hertz in (("a", 400), ("b", 900)):
        write(tmp_path / f"{name}.wav", np.r_[tones([hertz]), np.zeros(RATE)])
        (tmp_path / f"{name}.txt").write_text(f"0\t0.25\t{name}\n")
    assert list(load(tmp_path).groups) == [0, 1]


def test_folders_of_sites_are_not_taken_for_classes(tmp_path):
    for site in (1, 2):
        annotated(tmp_path / f"site {site}/day {site}.wav", site, [0, 1, 2, 3])
    assert load(tmp_path).classes == ("a", "b")


def test_a_stray_table_among_class_folders_is_pointed_out(tmp_path):
    annotated(class_folders(tmp_path) / "b/long.wav", 0, [0])
    dataset = load(tmp_path)
    assert len(dataset.labels) == 13
    assert "set dataset.annotations" in dataset.warnings[0]


def test_a_sound_that_resampling_removes_is_named(tmp_path):
    assert not load(class_folders(tmp_path)).warnings
    write(tmp_path / "a/bat.wav", tones([40000], rate=192000) + tones([500], rate=192000) / 100, 192000)
    assert "over 95% of the energy of 1 clip: a/bat.wav" in load(tmp_path).warnings[0]
