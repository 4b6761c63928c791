"""Runs the same fits on a Dask cluster. Only each `Split`, the experiment's settings and the results travel."""

import logging
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from threadpoolctl import threadpool_limits

from mammoview import __version__
from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.core.runtime import use_serial_libraries
from mammoview.experiments.design.plan import Fit
from mammoview.experiments.design.settings import Experiment
from mammoview.experiments.design.splitting import Split
from mammoview.experiments.execution.fitting import run_fit
from mammoview.experiments.execution.workers import POLL_SECONDS
from mammoview.experiments.results import FitResult
from mammoview.experiments.run import Run

CONNECT_SECONDS = 5
MAX_SUBMITTED = 2000


@contextmanager
def cluster_at(address: str, run: Run, progress: Progress) -> Iterator["Cluster"]:
    """Connects to a scheduler, which drops the run's tasks when the connection is left."""
    try:
        import dask
        import distributed
    except ImportError as error:
        raise InputError("A cluster needs MammoView's `cluster` extra, which is not installed.") from error
    address, log = address.strip(), logging.getLogger("distributed.client")
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}), ExitStack() as cleanup:
        cleanup.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)  # it would add tracebacks to the messages below
        try:
            # A client that is given a bad address hangs and prints tracebacks as it is collected.
            distributed.comm.resolve_address(address)
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        yield Cluster(cleanup.enter_context(client), address, run, progress)


class Cluster:
    def __init__(self, client: Any, address: str, run: Run, progress: Progress) -> None:
        self._client, self._address, self._run, self._progress = client, address, run, progress
        self._arrived: SimpleQueue[FitResult | Exception] = SimpleQueue()
        # As a task, each table goes to the scheduler once, which can hand it on when workers die or join.
        self._splits = {
            variant: client.submit(_receive, replace(run.split, values=table.values), pure=False)
            for variant, table in run.variants.items()
        }

    def results(self, fits: Sequence[Fit]) -> Generator[FitResult, None, None]:
        """In order of finishing."""
        experiment = replace(self._run.experiment, target="")
        waiting = iter(fits)
        submitted: dict[Fit, Any] = {}  # Dask drops a task whose future nobody holds
        if fits and not self._client.nthreads():
            self._progress.report(0, f"Waiting for a worker to join {self._address}")
        for _ in fits:
            for fit in islice(waiting, MAX_SUBMITTED - len(submitted)):
                submitted[fit] = self._client.submit(
                    _fit_on_worker, self._splits[fit.points[0].variant], experiment, fit, __version__, pure=False
                )
                self._client.loop.add_callback(self._fetch, submitted[fit])
            result = self._next_result()
            del submitted[result.fit]
            yield result

    async def _fetch(self, future: Any) -> None:
        """On the client's own event loop, so that it ends with the client and a stop never waits for it.

        A future's callbacks will not do: all clients share their thread, and one that closes can block it for good.
        """
        try:
            self._arrived.put(await self._client.gather(future, asynchronous=True))
        except Exception as error:
            self._arrived.put(error)

    def _next_result(self) -> FitResult:
        while self._client.status == "running":
            self._progress.check()
            with suppress(Empty):
                arrival = self._arrived.get(timeout=POLL_SECONDS)
                if isinstance(arrival, FitResult):
                    return arrival
                raise arrival if isinstance(arrival, InputError) else self._failure(arrival)
        raise self._failure(ConnectionError())

    def _failure(self, error: Exception) -> InputError:
        if isinstance(error, CancelledError | OSError):
            cause = "the connection was lost"
        else:
            cause = f"{error!r}. Its scheduler and workers all need MammoView {__version__}"
        return InputError(
            f"The cluster at {self._address} failed: {cause}. The finished fits are stored, so the run can be resumed."
        )


def _receive(split: Split) -> Split:
    return split


def _fit_on_worker(split: Split, experiment: Experiment, fit: Fit, client_version: str) -> FitResult:
    if client_version != __version__:
        raise InputError(f"A worker has MammoView {__version__}, and this machine has {client_version}.")
    # A worker without a nanny leaves BLAS and OpenMP their threads, which change the rounding.
    use_serial_libraries()  # for the libraries that are not loaded yet
    threadpool_limits(1)
    return run_fit(split, experiment, fit, Progress(stop=_TaskDropped()))


class _TaskDropped(Event):
    """Set once nobody waits for this worker's task. Dask cannot interrupt a task, but it does mark it."""

    def __init__(self) -> None:
        import distributed

        super().__init__()
        worker = distributed.get_worker()
        self._task = worker.state.tasks[worker.get_current_task()]

    def is_set(self) -> bool:
        return bool(self._task.state == "cancelled")
