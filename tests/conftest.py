import os
from pathlib import Path

import pytest

# Tests run in parallel, so numerical libraries get one thread each.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings and yardsticks that lies beside the project and is not part of it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real recordings in ../shared, whose terms keep them out of the project")
    return SHARED


@pytest.fixture
def jdc(tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder. It fails the test on any other exit code."""
    from typer.testing import CliRunner

    from jdc_cli.cli.main import app

    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(app, [str(argument) for argument in arguments], prog_name="jdc")
        assert result.exit_code == exit_code, result.output
        return result

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture
def small():
    """A config that runs in a fraction of a second."""
    return {
        "name": "small",
        "repeats": 2,
        "dataset": {"kind": "narrowband", "train": 20, "test": 30},
        "channel": {"kind": "k-sparse", "examples": 6},
        "snr_db": [0, 10],
        "classifiers": ["joint-qda", "deconv-1nn"],
    }
