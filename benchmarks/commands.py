"""Start-up, drawing, workers and the store, through the command line: python -m benchmarks.commands SHARED"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.cost import command_cost, header, jdc_cost, row


def least(measure, times=7):
    return min(measure().seconds for _ in range(times))


def compare(task, ours, peer, theirs, aim):
    row(task, f"{ours:.2f} s", f"{peer}: {theirs:.2f} s", f"{ours / theirs:.2f}", aim)


def drawing_seconds(repeat):
    """A worker's first repeat also surveys the channel's mean gain."""
    from jdc_cli.experiment.loading import load_experiment
    from jdc_cli.experiment.study import Study
    from jdc_cli.experiment.trial import Trial

    study = Study.open(load_experiment("hard").variants[0].config)
    for index in range(repeat + 1):
        start, trial = time.perf_counter(), Trial(study, index, 0)
        trial.lesson.inputs("features")
        next(trial.received("features", 0))
    return time.perf_counter() - start


def main(shared, folder):
    header("Task", "jdc", "Beside", "Ratio", "Aim")
    imports = least(lambda: command_cost("-c", "import typer, yaml, pydantic"))
    peer = "importing typer, yaml and pydantic"
    compare("`jdc --help`", least(lambda: jdc_cost("--help")), peer, imports, "3 or less")
    error = least(lambda: jdc_cost("run", "hard", "--set", "repeats=0", exit_code=2))
    compare("A config error", error, peer, imports, "3 or less")

    script = [sys.executable, shared / "yardsticks/plain_protocol.py", "expected-svm", "--fraction", "0.1"]
    theirs = min(float(re.search(r"drawing (\S+)", subprocess.check_output(script, text=True))[1]) for _ in range(3))
    compare("Drawing a repeat of `hard`", drawing_seconds(2), "the plain protocol", theirs, "2 or less")
    compare("The same, as a worker's first", drawing_seconds(0), "the plain protocol", theirs, "2 or less")

    jdc_cost("run", "hard", "--set", "repeats=1", "--set", "snr_db=0", cwd=folder)  # Compiles.
    one, two = (jdc_cost("run", "hard", "--fresh", "--jobs", jobs, cwd=folder) for jobs in (1, 2))
    compare(f"`jdc run hard`, one worker ({one.megabytes:.0f} MB)", one.seconds, "two", two.seconds, "1.7 or more")
    compare("The same, all stored", least(lambda: jdc_cost("run", "hard", cwd=folder), 2), "afresh", two.seconds, "")
    row("Bare `jdc sweep-snr`", f"{jdc_cost('sweep-snr', cwd=folder).seconds:.2f} s", "", "", "seconds")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), scratch)
