"""Real processes, stopped in the ways that real runs are."""

import errno
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from jdc_cli import run_experiment

CONFIG = """
repeats: 8
dataset: {kind: narrowband, train: 20, test: 30}
channel: {kind: k-sparse, examples: 6}
snr_db: [0, 10]
classifiers: [obedient, joint-qda]
"""
# It answers like deconv-qda, and obeys files that a test leaves in the working folder.
PLUGIN = """
import os, time
from pathlib import Path
from jdc_cli import register_classifier
from jdc_cli.classifiers import DeconvolvedQDA

HOME = Path(__file__).parent

@register_classifier("obedient")
class Obedient:
    def __init__(self, deadly=False):
        self.deadly = deadly

    def fit(self, X, y, *, channels, noise_power):
        if self.deadly and noise_power.max() < 1:
            os._exit(1)
        try:
            (HOME / "die-once").unlink()
            os._exit(1)
        except FileNotFoundError:
            time.sleep(1.2 if (HOME / "dawdle").exists() else 0)
        self.model = DeconvolvedQDA().fit(X, y, channels=channels, noise_power=noise_power)

    def predict(self, X):
        return self.model.predict(X)
"""


@pytest.fixture(scope="module")
def calm(tmp_path_factory):
    """A folder with the config and the plug-in, and in `calm` the results of an undisturbed run."""
    folder = tmp_path_factory.mktemp("calm")
    (folder / "obedient.py").write_text(PLUGIN)
    (folder / "small.yaml").write_text(CONFIG)
    rerun(folder, "calm")
    return folder


@pytest.fixture
def home(tmp_path, calm):
    return shutil.copytree(calm, tmp_path, dirs_exist_ok=True)


def rerun(home, out="out", **options):
    return run_experiment(home / "small.yaml", out=home / out, plugins=[home / "obedient.py"], **{"jobs": 1} | options)


def start(home, *arguments):
    command = [
        sys.executable,
        "-m",
        "jdc_cli",
        "run",
        "small.yaml",
        "--plugin",
        "obedient.py",
        "--out",
        "out",
        *arguments,
    ]
    environment = os.environ | {"TMPDIR": str(home)}
    return subprocess.Popen(
        command,
        cwd=home,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def assert_undisturbed(home):
    assert (home / "out/accuracy.csv").read_bytes() == (home / "calm/accuracy.csv").read_bytes()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("stop", "number", "exit_code"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_a_stopped_run_leaves_no_worker_and_resumes(home, stop, number, exit_code):
    (home / "dawdle").touch()
    process = start(home, "--jobs", "2")
    wait_until(lambda: any(home.glob("out/.store/*/*.json.gz")))
    workers = psutil.Process(process.pid).children(recursive=True)
    assert any(home.glob("jdc-*/parcel"))
    stop(process.pid, number)
    _, stderr = process.communicate()
    assert process.returncode == exit_code
    assert "Traceback" not in stderr
    assert len(workers) >= 2
    wait_until(lambda: all(map(is_gone, workers)))
    assert not any(home.glob("jdc-*"))
    (home / "dawdle").unlink()
    assert 0 < rerun(home).computed < 32
    assert_undisturbed(home)


def test_a_dead_worker_is_replaced(home):
    (home / "die-once").touch()
    rerun(home, jobs=2)
    assert not (home / "die-once").exists()
    assert_undisturbed(home)


def test_a_classifier_that_kills_its_workers_fails_alone(home):
    changes = ["classifiers.obedient.deadly=true", "repeats=1", "snr_db=0,200"]
    process = start(home, "--jobs", "2", *(f"--set={change}" for change in changes))
    stdout, stderr = process.communicate()
    assert process.returncode == 1
    assert "obedient failed: its worker died twice" in stderr
    assert "joint-qda scores" in stdout
    assert re.search(r"obedient +[\d.]+\*? +n/a", stdout)


def test_two_runs_share_a_folder(home):
    processes = [start(home, "--jobs", "1") for _ in range(2)]
    assert [process.communicate() and process.returncode for process in processes] == [0, 0]
    assert_undisturbed(home)
    assert rerun(home).computed == 0


def test_a_full_disk_leaves_earlier_results_whole(home, jdc, monkeypatch):
    (home / "calm").rename(home / "out")
    before, write_bytes = {path: path.read_bytes() for path in home.glob("out/[a-z]*")}, Path.write_bytes

    def fill_up(path, data):
        if data.startswith(b"<!doctype"):
            write_bytes(path, data[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    arguments = ["run", "small.yaml", "--plugin", "obedient.py", "--out", "out", "--jobs", 1, "--set", "seed=1"]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        assert "No space left on device. Make room" in jdc(*arguments, exit_code=1).stderr
    assert {path: path.read_bytes() for path in home.glob("out/[a-z]*")} == before
    assert not list(home.rglob("*.partial"))
    assert "cells to do" not in jdc(*arguments).stderr


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(home, tmp_path_factory):
    from distributed import Client, LocalCluster

    options = {"cwd": tmp_path_factory.mktemp("elsewhere"), "stderr": subprocess.DEVNULL}
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, **options) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            (home / "dawdle").touch()
            process = start(home, "--scheduler", cluster.scheduler_address)
            wait_until(lambda: any(home.glob("out/.store/*/*.json.gz")) or process.poll() is not None)
            assert process.poll() is None, process.communicate()
            workers[0].kill()
            (home / "dawdle").unlink()
            assert (process.communicate()[1], process.returncode)[1] == 0
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert_undisturbed(home)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}]\n" for i in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ALIASES, "expands to more than"),
        ("extends: hard\nrepeats: 1000000", "cells (classifiers"),
        ("extends: hard\nwindow_s: 1e6", "and the limit is"),
        ("extends: hard\nfeatures: filterbank\ndataset: {train: 1000000}\nchannel: {examples: 2000}", "GiB"),
    ],
    ids=["aliases", "cells", "window", "memory"],
)
def test_past_a_limit_the_refusal_is_quick_and_clear(tmp_path, text, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (40, 40))

    (tmp_path / "big.yaml").write_text(text)
    command = [sys.executable, "-m", "jdc_cli", "run", "big.yaml"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=cap)
    assert result.returncode == 2
    assert message in result.stderr
