"""Work on the images of many cases: each is decoded at most once, and only if the cache lacks an answer."""

import json
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import Any, TypeVar

from mammoview.core.errors import InputError
from mammoview.core.parallel import map_in_order
from mammoview.core.progress import Progress
from mammoview.datasets.cases import ABSENT, Case, Skipped
from mammoview.datasets.extraction.cache import Cache
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.reading import read_mammogram

Result = TypeVar("Result")
_Numbered = list[tuple[int, Case]]

_WORTH_PROCESSES_SECONDS = 4.0  # they take a second or two to start
_WORTH_THREADS_SECONDS = 0.004  # quicker images are mostly Python's work, over which threads only contend
_FIRST_IMAGES = 6
_BATCH_SECONDS = 0.3  # each ends with a write to the cache, and a stop waits for it
_PACE_IMAGES = 100


class Film:
    """The image of a case."""

    def __init__(self, case: Case, cache: Cache) -> None:
        if not case.image.is_file():
            raise InputError(ABSENT)
        self.cache = cache
        self.key = cache.file_digest(case.image), case.frame, case.aspect, case.spacing_mm
        self._case = case
        self._mammogram: Mammogram | None = None

    @property
    def mammogram(self) -> Mammogram:
        if self._mammogram is None:
            self._mammogram = read_case(self._case)
            if self._case.box and (side := self.cache.get(self.key, "chest wall")):
                self._mammogram = replace(self._mammogram, known_chest_wall=json.loads(side))
        return self._mammogram

    def keep_chest_wall(self) -> None:
        """Caches the side of the chest wall, so that cutting a patch later need not find the breast again."""
        if self._mammogram:  # or else the work came from the cache, and the side went there with it
            self.remember("chest wall", compute=lambda mammogram: mammogram.recipe_breast.chest_wall)

    def remember(self, *question: object, compute: Callable[[Mammogram], Any]) -> Any:
        """The cached answer about this image, computed first if there is none. JSON must be able to hold it."""
        answer = self.cache.remember(self.key, *question, compute=lambda: json.dumps(compute(self.mammogram)).encode())
        return json.loads(answer)


def read_case(case: Case) -> Mammogram:
    """The case's image, with the case's aspect and spacing where the file gives none."""
    return read_mammogram(case.image, case.frame, aspect=case.aspect, spacing_mm=case.spacing_mm)


def for_each_case(
    work: Callable[[Film, Case], Result],
    cases: Sequence[Case],
    jobs: int,
    progress: Progress,
    message: str,
    *,
    processes: bool = False,
) -> Iterator[tuple[int, Result | Skipped]]:
    """Each case's position and result. One image's cases are worked on in their order, by one worker.

    Work moves to threads once images prove slow. With `processes`, work that proves long moves on to processes, so
    it must be a module's own function.
    """
    by_image: dict[object, _Numbered] = {}
    for position, case in enumerate(cases):
        by_image.setdefault((case.image, case.frame, case.aspect, case.spacing_mm), []).append((position, case))
    waiting, pace = deque(by_image.values()), _Pace(len(by_image))

    def images_while(condition: Callable[[], bool]) -> Iterator[_Numbered]:
        while waiting and condition():
            if processes and jobs > 1 and pace.seconds_left() > _WORTH_PROCESSES_SECONDS:
                return
            yield waiting.popleft()

    def finished_images() -> Generator[list[tuple[int, Result | Skipped]]]:
        with Cache() as cache:
            work_on = partial(_work_on_image, work, cache, progress)
            yield from map(work_on, images_while(pace.is_quick))
            yield from map_in_order(work_on, images_while(lambda: True), jobs)
        if waiting:
            from mammoview.datasets.extraction.workers import map_in_processes

            rest, size = list(waiting), math.ceil(_BATCH_SECONDS * len(waiting) / max(pace.seconds_left(), 1))
            batches = (rest[start : start + size] for start in range(0, len(rest), size))
            for batch in map_in_processes(partial(_work_on_batch, work), batches, jobs):
                yield from batch

    with closing(finished_images()) as images:
        for results in images:
            progress.check()
            progress.report(pace.advance(), message)
            yield from results


def _work_on_image(
    work: Callable[[Film, Case], Result], cache: Cache, progress: Progress, cases: _Numbered
) -> list[tuple[int, Result | Skipped]]:
    results: list[tuple[int, Result | Skipped]] = []
    film = None
    for position, case in cases:
        progress.check()
        try:
            film = film or Film(case, cache)
            results.append((position, work(film, case)))
        except (InputError, OSError) as error:
            results.append((position, Skipped.after(error, case.id)))
    return results


def _work_on_batch(
    work: Callable[[Film, Case], Result], images: Sequence[_Numbered]
) -> list[list[tuple[int, Result | Skipped]]]:
    with Cache() as cache:
        return [_work_on_image(work, cache, Progress(), cases) for cases in images]


class _Pace:
    """The speed of the latest images: the first wait for imports, and others come from the cache."""

    def __init__(self, total: int) -> None:
        self._total, self._done = total, 0
        self._finish_times: deque[float] = deque(maxlen=_PACE_IMAGES)

    def advance(self) -> float:
        """The share that is done, now that one more image is."""
        self._done += 1
        self._finish_times.append(time.monotonic())
        return self._done / self._total

    def is_quick(self) -> bool:
        latest = list(islice(reversed(self._finish_times), _FIRST_IMAGES))
        return len(latest) < _FIRST_IMAGES or min(a - b for a, b in pairwise(latest)) < _WORTH_THREADS_SECONDS

    def seconds_left(self) -> float:
        """The time that the rest will take, or zero until there is enough to judge by."""
        times = self._finish_times
        if self._done < 1.25 * _PACE_IMAGES:
            return 0.0
        return (times[-1] - times[0]) / len(times) * (self._total - self._done)
