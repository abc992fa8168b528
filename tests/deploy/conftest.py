import pytest

from jdc_cli import fit_model
from jdc_cli.deploy import judges, lookout
from tests.deploy.toy import CONFIG, write_calls


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    """With fewer virtual recordings, since these calls are so alike."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (judges, lookout):
            patch.setattr(module, "RECORDINGS_PER_FOLD", 60)
        yield CONFIG | {"dataset": {"kind": "recordings", "path": write_calls(tmp_path_factory.mktemp("calls"))}}


@pytest.fixture(scope="module")
def model(config, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "toy.jdc"
    fit_model(config).save(path)
    return path
