"""Running tasks on a Dask cluster. The workers get the data from here, and need not see the user's files."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import cloudpickle

from jdc_cli.errors import InputError, JdcError
from jdc_cli.experiment.fingerprint import computing_code, versions
from jdc_cli.experiment.store import Batch
from jdc_cli.experiment.study import Study
from jdc_cli.experiment.tasks import Outcome, Task, perform
from jdc_cli.experiment.workers import DIED, one_by_one

CONNECT_TIMEOUT_S = 10
MOST_SUBMITTED = 2000


def run_on_cluster(studies: Sequence[Study], tasks: Sequence[Task], address: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('--scheduler needs Dask. In a clone of jdc, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers ({error}). Check the address.") from error
    with client:
        # As a task and not as scattered data, so that the scheduler can send it again when a worker dies.
        shared = client.submit(bytes, cloudpickle.dumps(list(studies)), pure=False)
        waiting, submitted, finished = iter(tasks), {}, as_completed(loop=client.loop)

        def submit(some: Any) -> None:
            for task in some:
                future = client.submit(_perform, shared, _Sealed(task), _installation(), pure=False)
                submitted[future] = task
                finished.add(future)

        submit(islice(waiting, MOST_SUBMITTED))
        for future in finished:
            task = submitted.pop(future)
            try:
                yield future.result()
            except KilledWorker:
                if one_by_one(task) == [task]:
                    yield Outcome(task, Batch(), dict.fromkeys(task.cells.values(), DIED))
                else:
                    submit(one_by_one(task))
            submit(islice(waiting, 1))


class _Sealed:
    """Dask would look into a tuple for tasks of its own."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _installation() -> str:
    return ", ".join(f"{name} {version}" for name, version in (versions() | {"code": computing_code()}).items())


def _perform(pickled_studies: bytes, sealed: _Sealed, installation: str) -> Outcome:
    if installation != _installation():
        raise JdcError(
            f"A worker has {_installation()}, but this machine has {installation}. Install the same on both."
        )
    return perform(_unpickled(pickled_studies), sealed.task)


@lru_cache(maxsize=1)
def _unpickled(pickled_studies: bytes) -> list[Study]:
    return cloudpickle.loads(pickled_studies)
