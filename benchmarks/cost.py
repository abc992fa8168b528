"""Measuring time and peak memory, and printing tables."""

import os
import resource
import subprocess
import sys
import time
from typing import NamedTuple

MOST_BYTES, MOST_SECONDS = 4 << 30, 120


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


def command_cost(*arguments, cwd=None, exit_code=0):
    """Of Python with these arguments, by the wall clock."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=cwd, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == exit_code, arguments
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def jdc_cost(*arguments, **options):
    return command_cost("-m", "jdc_cli", *arguments, **options)


def call_cost(function):
    """Of a call in a copy of this process, in CPU time. None if it fails or passes a cap."""
    if (child := os.fork()) == 0:
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
        try:
            function()
        except BaseException as error:
            print(repr(error), file=sys.stderr)
            os._exit(1)
        os._exit(0)
    _, status, usage = os.wait4(child, 0)
    return None if status else Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def header(*names):
    print(f"\n| {' | '.join(names)} |\n|{' --- |' * len(names)}")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
