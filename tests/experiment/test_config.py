from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jdc_cli.errors import InputError
from jdc_cli.experiment.config import Config
from jdc_cli.experiment.loading import Override, load_experiment, shipped_configs
from jdc_cli.formats.yaml_text import yaml_text
from jdc_cli.kinds import SECTIONS, kinds_of

BASE = "dataset: narrowband\nchannel: shallow-water\n"


@pytest.fixture
def load(tmp_path):
    def load(text, *changes):
        path = tmp_path / "mine.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_experiment(path, [Override.parse(change) for change in changes])

    return load


def config_of(experiment):
    return experiment.variants[0].config


@pytest.mark.parametrize(
    ("spec", "points"),
    [
        ("-10:20:5", (-10, -5, 0, 5, 10, 15, 20)),
        ("10:0:-5", (0, 5, 10)),
        ("0:0.3:0.1", (0, 0.1, 0.2, 0.3)),
        ("-5,0,5", (-5, 0, 5)),
        ("[5, −5, 5]", (-5, 5)),
        ("{start: -2, stop: 2, step: 2}", (-2, 0, 2)),
        ("3", (3,)),
    ],
)
def test_snrs_mean_what_was_typed(load, spec, points):
    assert config_of(load(f"{BASE}snr_db: {spec}")).snr_db == points


def test_numbers_and_names_mean_what_was_typed(load):
    text = "dataset: {kind: recordings, path: x, classes: [no, 01, 1.50, on]}\nchannel: none\n"
    config = config_of(load(f"{text}classifiers: [{{kind: expected-svm, C: 1e-6, label: 007}}]"))
    assert config.dataset.classes == ("no", "01", "1.50", "on")
    assert (config.classifiers[0].C, config.classifiers[0].name) == ((1e-6,), "007")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_the_same_config(load, encoding):
    assert load(BASE.replace("\n", "\r\n").encode(encoding)).resolved == load(BASE).resolved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{BASE}repeat: 3", r"line 3: unknown key 'repeat'. Did you mean 'repeats'"),
        (f"{BASE}classifiers: [expected-svn]", r"line 3.*unknown kind 'expected-svn'. Did you mean 'expected-svm'"),
        (f"{BASE}seed: 1\nseed: 2", "line 4: the key 'seed' is given twice"),
        (f"{BASE}repeats: many", "line 3: repeats: should be a valid integer, but is 'many'"),
        (f"{BASE}snr_db: 10:-10:2", "step does not lead from start to stop"),
        (f"{BASE}snr_db: 0:100:1e-9", "more than 1000 points"),
        (f"{BASE}features: samples\nclassifiers: [norm-qda]", "norm-qda works on energies"),
        (f"{BASE}classifiers: [joint-qda, joint-qda]", "two are called 'joint-qda'"),
        (f"{BASE}name: ../elsewhere", "cannot name a folder"),
        (f"{BASE}source_level_db: 170", "go together"),
        (f"{BASE}seed: !!python/object/apply:os.getpid []", "plain data only"),
        (f"{BASE}extends: mine.yml", "neither a file nor a shipped config"),
        (f"{BASE}vary: &loop {{a: *loop}}", "alias refers to itself"),
        (f"{BASE}vary: {{seed: {list(range(40))}, repeats: {list(range(1, 40))}}}", "more than 1,000 combinations"),
        (f"{BASE}seed:1\n\nrepeats: 2", "line 3: .* a space after the colon"),
        (f"{BASE}snr_db: [0, 5\nrepeats: 2", "line 3: is not valid YAML"),
        (f"{BASE}seed:\xa01\nrepeats: 2", "no-break spaces"),
        (BASE + r'name: "C:\Users\me"', "forward slashes"),
        ("dataset: calls/2024\nchannel: none", "give {kind: recordings, path: calls/2024}"),
        (f"{BASE}examples: 5", "indent it under channel"),
        (f"{BASE}vary: {{usable_accuracy: [0.5, 0.9]}}", "cannot be varied"),
        ("dataset: narrowband", "'channel' is missing"),
        ("", "is not a config"),
        ("[" * 5000, "nested more than"),
        ("#" * 300_000, "too large for a config"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_configs_are_refused_with_their_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_extends_merges_sections_and_keeps_each_files_paths(tmp_path, load):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/base.yaml").write_text("dataset: narrowband\nchannel: {kind: files, path: irs, examples: 3}")
    config = config_of(load("extends: shared/base.yaml\nchannel: {examples: 5}", "dataset.train=40"))
    assert (config.channel.path, config.channel.examples) == (tmp_path / "shared/irs", 5)
    assert (config.name, config.dataset.train) == ("mine", 40)


def test_an_extends_loop_is_refused(tmp_path, load):
    (tmp_path / "other.yaml").write_text("extends: mine.yaml")
    with pytest.raises(InputError, match="runs in a loop"):
        load("extends: other.yaml")


def test_a_path_on_the_command_line_starts_from_the_working_folder(load):
    assert config_of(load(BASE, "channel={kind: files, path: irs}")).channel.path == Path("irs").resolve()


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("", "joint-qda"),
        ("classifiers: norm-qda, joint-qda", "joint-qda"),
        ("classifiers: [{kind: norm-qda, label: v1}, {kind: joint-qda, label: v1.5}]", "v1.5"),
    ],
)
def test_a_classifiers_key_can_be_set_however_it_was_listed(load, line, label):
    before, after = (config_of(load(BASE + line, *each)) for each in ([], [f"classifiers.{label}.priors=empirical"]))
    changed = [new.name for old, new in zip(before.classifiers, after.classifiers, strict=True) if old != new]
    assert changed == [label]


def test_vary_crosses_its_keys(load):
    variants = load(f"{BASE}vary: {{channel.examples: [5, 20], dataset.difficulty: [easy, hard]}}").variants
    settings = [(each.config.channel.examples, each.config.dataset.difficulty) for each in variants]
    assert settings == [(5, "easy"), (5, "hard"), (20, "easy"), (20, "hard")]


def test_each_change_by_flags_gets_a_folder_of_its_own(load):
    changes = [
        (),
        ("seed=1",),
        ("seed=2",),
        ("channel={kind: files, path: a/x}",),
        ("channel={kind: files, path: b/x}",),
    ]
    names = [load(BASE, *each).folder_name for each in changes]
    assert names[:2] == ["mine", "mine_seed=1"]
    assert len(set(names)) == len(names)
    assert not any("/" in name for name in names)
    assert names[3].startswith("mine_channel=x_")
    assert [load(yaml_text(load(BASE, *each).resolved)).folder_name for each in changes] == names


@pytest.mark.parametrize("name", shipped_configs())
def test_the_resolved_config_gives_the_same_experiment(load, name):
    original = load_experiment(name)
    assert load(yaml_text(original.resolved)).variants == original.variants


KINDS = {name: kind for section in SECTIONS for name, kind in kinds_of(section).items()}
KEYS = sorted(
    {"kind", "vary", "extends", *Config.model_fields, *(key for k in KINDS.values() for key in k.model_fields)}
)
SCALARS = st.sampled_from([*KINDS, None, True, -1, 0, 3, 1e300, "nan", "1:2:3", "", "\x00", "~x", "a.b"]) | st.text(
    max_size=4
)
DOTTED = st.lists(st.sampled_from(KEYS), min_size=1, max_size=2).map(".".join)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(DOTTED, inner, max_size=3), max_leaves=6
)


@settings(derandomize=True, max_examples=400, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(DOTTED, VALUES, max_size=3).map(lambda keys: f"extends: quick\n{yaml_text(keys)}") | st.binary())
def test_any_config_gives_an_experiment_or_our_own_error(load, text):
    try:
        assert load(text).variants
    except InputError as error:
        assert "mine.yaml" in str(error) or "quick.yaml" in str(error)
