"""Start-up, workers and the store, through the command line: python -m benchmarks.commands"""

import tempfile

from benchmarks.cost import command_cost, header, jdc_cost, row


def least(measure, times=7):
    return min(measure().seconds for _ in range(times))


def compare(task, ours, peer, theirs, aim):
    row(task, f"{ours:.2f} s", f"{peer}: {theirs:.2f} s", f"{ours / theirs:.2f}", aim)


def main(folder):
    header("Task", "jdc", "Beside", "Ratio", "Aim")
    imports = least(lambda: command_cost("-c", "import typer, yaml, pydantic"))
    peer = "importing typer, yaml and pydantic"
    compare("`jdc --help`", least(lambda: jdc_cost("--help")), peer, imports, "3 or less")
    error = least(lambda: jdc_cost("run", "hard", "--set", "repeats=0", exit_code=2))
    compare("A config error", error, peer, imports, "3 or less")

    jdc_cost("run", "hard", "--set", "repeats=1", "--set", "snr_db=0", cwd=folder)  # Compiles.
    one, two = (jdc_cost("run", "hard", "--fresh", "--jobs", jobs, cwd=folder) for jobs in (1, 2))
    compare(f"`jdc run hard`, one worker ({one.megabytes:.0f} MB)", one.seconds, "two", two.seconds, "1.7 or more")
    compare("The same, all stored", least(lambda: jdc_cost("run", "hard", cwd=folder), 2), "afresh", two.seconds, "")
    row("Bare `jdc sweep-snr`", f"{jdc_cost('sweep-snr', cwd=folder).seconds:.2f} s", "", "", "seconds")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
