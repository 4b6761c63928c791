"""Runs fits on this machine's cores."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from threading import Event

from mammoview.core.errors import Cancelled
from mammoview.experiments.design.plan import Fit
from mammoview.experiments.execution.fitting import run_fit
from mammoview.experiments.execution.run_progress import Watcher
from mammoview.experiments.results import FitResult
from mammoview.experiments.run import Run
from mammoview.reduction.catalog import REDUCERS

POLL_SECONDS = 0.05
_QUADRATIC_BYTES = 2**30  # for the matrices of all quadratic fits under way


def local_results(run: Run, watcher: Watcher, jobs: int, fits: Sequence[Fit]) -> Generator[FitResult, None, None]:
    """The results, in order of finishing. After a stop it gives those that were complete, then raises Cancelled."""
    progress, jobs = watcher.progress, max(jobs, 1)
    threads = min(jobs, max(len(fits), 1))
    if any(REDUCERS[fit.reducer].quadratic for fit in fits):
        threads = min(threads, max(_QUADRATIC_BYTES // (4 * len(run.table) ** 2), 1))
    stop = Event()  # not the user's own: a failure also stops the other fits, but is no cancellation

    def work(fit: Fit) -> FitResult:
        handle = watcher.handle_for(fit, stop)
        return run_fit(run.split_at(fit.points[0]), run.experiment, fit, handle, jobs // threads)

    waiting = iter(fits)
    under_way: set[Future[FitResult]] = set()
    with ThreadPoolExecutor(threads, thread_name_prefix="mammoview") as pool:
        try:
            while True:
                if progress.cancelled:
                    stop.set()
                else:
                    under_way |= {pool.submit(work, fit) for fit in islice(waiting, 2 * threads - len(under_way))}
                if not under_way:
                    break
                done, under_way = wait(under_way, POLL_SECONDS, FIRST_COMPLETED)
                for future in done:
                    with suppress(Cancelled):
                        yield future.result()
        finally:
            stop.set()
    progress.check()
