import numpy as np
import pytest
import soundfile
from praatio import textgrid
from pydantic import ValidationError

from jdc_cli.datasets.settings.vcv import VcvSettings
from jdc_cli.errors import InputError
from jdc_cli.formats.tables import read_table
from jdc_cli.reference import chaudhari
from jdc_cli.seeds import Seeds

TRUTH = VcvSettings().open().draw(12, np.random.default_rng(0))


@pytest.fixture
def manifest(tmp_path):
    """The synthetic words as a user's files, each with its closure in a TextGrid."""
    rows = ["path,label"]
    for index, (signal, times_s) in enumerate(
        zip(TRUTH.read(slice(None)), TRUTH.facts["transition_times_s"], strict=True)
    ):
        soundfile.write(tmp_path / f"{index}.wav", signal / 20, 16000)
        grid = textgrid.Textgrid(0, 0.5)
        grid.addTier(textgrid.IntervalTier("closure", [(times_s[1], times_s[2], "c")], 0, 0.5))
        grid.save(str(tmp_path / f"{index}.TextGrid"), "long_textgrid", includeBlankSpaces=True)
        rows.append(f"{index}.wav,a{'bdg'[index % 3]}a")
    (tmp_path / "words.csv").write_text("\n".join(rows))
    return tmp_path / "words.csv"


def facts(**keys):
    return VcvSettings(**keys).open().training_set(Seeds(0)).facts


def test_test_words_are_unseen_and_every_context_has_every_consonant():
    train, test = VcvSettings(train=12, test=12).open().split(Seeds(0), 0)
    assert not np.isin(test.facts["vowel_formants_hz"], train.facts["vowel_formants_hz"]).any()
    assert (
        len({(*context, label) for context, label in zip(test.facts["voice_and_vowel"], test.labels, strict=True)})
        == 12
    )


def test_closures_and_formants_are_measured_on_recordings(manifest):
    found = facts(path=manifest)
    errors_s = np.abs(found["transition_times_s"] - TRUTH.facts["transition_times_s"])[:, 1:3]
    assert np.median(errors_s) < 0.005
    assert errors_s.max() < 0.03
    np.testing.assert_allclose(found["vowel_formants_hz"], TRUTH.facts["vowel_formants_hz"], rtol=0.1)
    assert found["voice_and_vowel"].tolist() == TRUTH.facts["voice_and_vowel"].tolist()


def test_closures_are_read_from_textgrids(manifest):
    found = facts(path=manifest, closure_tier="closure")
    np.testing.assert_allclose(found["transition_times_s"][:, 1:3], TRUTH.facts["transition_times_s"][:, 1:3])
    with pytest.raises(InputError, match="its marks would not fit"):
        facts(path=manifest, closure_tier="closure", duration_s=0.3)
    (manifest.parent / "3.TextGrid").unlink()
    with pytest.raises(InputError, match=r"has no 3\.TextGrid"):
        facts(path=manifest, closure_tier="closure")


def test_received_words_take_their_closures_from_textgrids_too(manifest):
    header, *rows = manifest.read_text().splitlines()
    manifest.write_text("\n".join([header, *rows[:9]]))
    (received := manifest.with_name("received.csv")).write_text("\n".join([header, *rows[9:]]))
    _, test = VcvSettings(path=manifest, test_path=received, closure_tier="closure").open().split(Seeds(0), 0)
    np.testing.assert_allclose(test.facts["transition_times_s"][:, 1:3], TRUTH.facts["transition_times_s"][9:, 1:3])


def test_the_real_words_have_plausible_closures_their_talkers_voice_and_the_vowel_a(shared):
    found = facts(path=shared / "data/vcv/manifest_bdg.csv")
    closures_s = np.diff(found["transition_times_s"])[:, 1]
    assert len(closures_s) == 11
    assert 0.03 < closures_s.min() < closures_s.max() < 0.12
    assert found["voice_and_vowel"].tolist() == 8 * [["female", "aa"]] + 3 * [["male", "aa"]]


@pytest.mark.parametrize("keys", [{"closure_tier": "c"}, {"path": "words.csv", "train": 60}])
def test_keys_of_the_other_source_are_refused(keys):
    with pytest.raises(ValidationError, match=list(keys)[-1]):
        VcvSettings(**keys)


def test_a_config_gives_the_tables_of_its_words(manifest):
    (config := manifest.with_name("mine.yaml")).write_text("dataset: {kind: vcv, path: words.csv}\nchannel: none")
    table = read_table(chaudhari.write_tables(config, manifest.parent / "tables")[0], ["model"])
    assert [row["model"] for row in table.rows] == [f"{stop}{part}" for stop in "bdg" for part in "1234"]


def test_a_few_words_that_agree_do_not_look_certain():
    (cell,) = chaudhari._percentages(np.full((8, 4, 1), "1"))
    assert cell == "100 (74 to 100)"  # 2.365 √(0.1 / 8) below


def test_the_reference_has_every_figure_and_table(tmp_path):
    exhibits = chaudhari.draw(tmp_path, quick=True)
    wanted = [f"Figure 5-{number}" for number in (1, 2, 3)] + [f"Table 5.{number}" for number in range(1, 7)]
    assert {f"Chaudhari, {name}" for name in wanted} <= {exhibit.title for exhibit in exhibits}
    assert {name for exhibit in exhibits for name in exhibit.files} == {path.name for path in tmp_path.iterdir()}
    assert sum(len(exhibit.claims) for exhibit in exhibits) == 3
