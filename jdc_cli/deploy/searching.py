"""Searching stretches, on one core or on several."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future

import cloudpickle
import loky

from jdc_cli.deploy.listening import Listener
from jdc_cli.deploy.stretches import Finding, Stretch, search
from jdc_cli.errors import JdcError
from jdc_cli.experiment.workers import worker_process

# Fewer samples than this are searched before a worker could have started.
WORTH_WORKERS = 1 << 23
QUEUED_EACH = 3

_listeners: list[Listener] = []


def search_all(
    listener: Listener, stretches: Sequence[Stretch], channel: int | None, jobs: int
) -> Generator[Finding, None, None]:
    """In order, with only a few stretches under way."""
    jobs = min(jobs, len(stretches))
    if jobs < 2 or sum(each.seconds * each.info.rate_hz for each in stretches) < WORTH_WORKERS:
        yield from (search(listener, stretch, channel) for stretch in stretches)
        return
    pickled = cloudpickle.dumps(listener)
    workers = [worker_process(_receive, pickled) for _ in range(jobs)]
    under_way: deque[Future[Finding]] = deque()
    try:
        for index, stretch in enumerate(stretches):
            under_way.append(workers[index % jobs].submit(_search, stretch, channel))
            if len(under_way) >= QUEUED_EACH * jobs:
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)
    except loky.BrokenProcessPool as error:
        raise JdcError(
            "A worker died, perhaps for want of memory. The same command, or one with --jobs 1, goes on from here."
        ) from error
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=True)


def _receive(pickled: bytes) -> None:
    _listeners[:] = [cloudpickle.loads(pickled)]


def _search(stretch: Stretch, channel: int | None) -> Finding:
    return search(_listeners[0], stretch, channel)
