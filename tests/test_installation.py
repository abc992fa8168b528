import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, unpacked into a folder in which Python and numba cannot make their cache folders."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "zipfile", "-e", next(folder.glob("*.whl")), folder / "site"], check=True)
    for package in list((folder / "site").rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    return folder / "site"


def test_the_wheel_runs_a_shipped_config_in_an_empty_folder_and_caches_its_compiled_code(installed, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(installed), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    changes = ["repeats=1", "dataset.test=20", "classifiers=[joint-qda]", "channel=k-sparse"]
    command = [sys.executable, "-m", "jdc_cli", "run", "hard", "--jobs=1", *(f"--set={change}" for change in changes)]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert any(tmp_path.glob("results/hard*/report.html"))
    if sys.platform == "linux":
        assert any(tmp_path.glob("cache/numba/**/*.nbi"))
