"""Running tasks on this machine's cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import groupby

import loky

from jdc_cli.experiment.parcel import Parcel, parcel_of
from jdc_cli.experiment.store import Batch
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.tasks import Failure, Outcome, Task, forget_trial, perform

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
DIED = Failure("its worker died twice. It may have run out of memory: try --jobs 1 or a smaller problem.")

_studies: list[Study] = []


def usable_cores() -> int:
    return loky.cpu_count()


def run_locally(studies: Sequence[Study], tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    if min(jobs, len(tasks)) > 1:
        with parcel_of(list(studies)) as parcel:
            yield from _run_in_processes(parcel, tasks, min(jobs, len(tasks)))
        return
    try:
        yield from (perform(studies, task) for task in tasks)
    finally:
        forget_trial()


def worker_process(initializer: object = None, *arguments: object) -> loky.ProcessPoolExecutor:
    """One process with one numerical thread, which leaves Ctrl-C to its parent and does not outlive it."""
    return loky.ProcessPoolExecutor(
        1, initializer=_start, initargs=(os.getpid(), initializer, arguments), env=ONE_THREAD
    )


def _start(parent: int, initializer: object, arguments: tuple[object, ...]) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    if callable(initializer):
        initializer(*arguments)


def _receive(studies: Parcel) -> None:
    _studies[:] = studies.open()


def _perform(task: Task) -> Outcome:
    return perform(_studies, task)


def _run_in_processes(studies: Parcel, tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    """A worker keeps to one draw, which it then makes only once. When none is left, it takes half of another's."""
    draws = deque(deque(same) for _, same in groupby(tasks, key=lambda task: (task.study, task.draw)))
    workers = [worker_process(_receive, studies) for _ in range(jobs)]
    queues: list[deque[Task]] = [deque() for _ in workers]
    running: dict[Future[Outcome], tuple[int, Task]] = {}
    retried: list[Task] = []
    try:
        while True:
            for lane in set(range(jobs)) - {lane for lane, _ in running.values()}:
                if not queues[lane]:
                    queues[lane] = draws.popleft() if draws else _half_of(max(queues, key=len))
                if queues[lane]:
                    task = queues[lane].popleft()
                    running[_submit(workers[lane], task)] = lane, task
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                lane, task = running.pop(future)
                if not isinstance(future.exception(), loky.BrokenProcessPool):
                    yield future.result()
                    continue
                workers[lane].shutdown(kill_workers=True)
                workers[lane] = worker_process(_receive, studies)
                if task in retried:
                    yield Outcome(task, Batch(), dict.fromkeys(task.cells.values(), DIED))
                else:
                    retried += one_by_one(task)
                    queues[lane].extendleft(one_by_one(task))
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=True)


def one_by_one(task: Task) -> list[Task]:
    """A task whose worker died is tried again in parts, so that a classifier that kills workers fails alone."""
    parts = [task._replace(cells={key: place}, gallery=None) for key, place in task.cells.items()]
    return [*parts, task._replace(cells={})] if task.gallery or not parts else parts


def _submit(worker: loky.ProcessPoolExecutor, task: Task) -> Future[Outcome]:
    try:
        return worker.submit(_perform, task)
    except loky.BrokenProcessPool as error:  # It died while idle.
        failed: Future[Outcome] = Future()
        failed.set_exception(error)
        return failed


def _half_of(queue: deque[Task]) -> deque[Task]:
    return deque(queue.pop() for _ in range((len(queue) + 1) // 2))
