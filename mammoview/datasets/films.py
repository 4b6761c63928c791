"""Work on the images of many cases: each is decoded at most once, and only if the cache lacks an answer."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from mammoview.core.errors import InputError, explain
from mammoview.core.parallel import map_in_order
from mammoview.core.progress import Progress
from mammoview.datasets.cache import Cache
from mammoview.datasets.cases import Case, Skipped
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.reading import read_mammogram

Result = TypeVar("Result")


class Film:
    """The image of a case."""

    def __init__(self, case: Case, cache: Cache) -> None:
        self.cache = cache
        self.key = cache.file_digest(case.image), case.frame, case.aspect
        self._case = case
        self._mammogram: Mammogram | None = None

    @property
    def mammogram(self) -> Mammogram:
        self._mammogram = self._mammogram or read_case(self._case)
        return self._mammogram

    def remember(self, *question: object, compute: Callable[[Mammogram], Any]) -> Any:
        """For answers that JSON can hold."""
        answer = self.cache.remember(self.key, *question, compute=lambda: json.dumps(compute(self.mammogram)).encode())
        return json.loads(answer)


def read_case(case: Case) -> Mammogram:
    return read_mammogram(case.image, case.frame, aspect=case.aspect)


def for_each_case(
    work: Callable[[Film, Case], Result], cases: Sequence[Case], jobs: int, progress: Progress, message: str
) -> Iterator[tuple[int, Result | Skipped]]:
    """Each case's position and result. One image's cases are worked on in their order, by one thread."""
    by_image: dict[object, list[int]] = {}
    for position, case in enumerate(cases):
        by_image.setdefault((case.image, case.frame, case.aspect), []).append(position)

    def work_on_image(positions: list[int]) -> list[tuple[int, Result | Skipped]]:
        results: list[tuple[int, Result | Skipped]] = []
        film = None
        for position in positions:
            progress.check()
            case = cases[position]
            try:
                film = film or Film(case, cache)
                results.append((position, work(film, case)))
            except (InputError, OSError) as error:
                results.append((position, Skipped(case.id, explain(error).removesuffix("."))))
        return results

    with Cache() as cache:
        for done, results in enumerate(map_in_order(work_on_image, by_image.values(), jobs), 1):
            progress.report(done / len(by_image), message)
            yield from results
