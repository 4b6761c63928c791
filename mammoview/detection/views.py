"""What the searches of an exam's views say together: which marks are one lesion, and how suspicious a breast is."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, product

from scipy.special import expit, logit

from mammoview.detection.marks import Mark, Search
from mammoview.imaging.landmarks import FROM_ABOVE

_DISTANCE_SPREAD_MM, _LOG_SIZE_SPREAD = 12.0, 0.35
_GAIN = 2.7  # what a sure partner adds to a mark's log odds
_LEAST_PAIR = 0.15  # the likeness of two marks, times their scores

Place = tuple[int, int]  # of a view among the searches, and of a mark in it


def join_views(searches: Sequence[Search]) -> list[Search]:
    """Pairs the marks that match across two views of a breast, raises their scores and averages their malignancy.

    `searches` are one exam's as `search` made them, not an earlier result of this. They come back in the same order.
    """
    marks = {(view, index): mark for view, search in enumerate(searches) for index, mark in enumerate(search.marks)}
    support: dict[Place, float] = defaultdict(float)
    matches = []
    for one, other in product(marks, repeat=2):
        if _are_two_views(searches[one[0]], searches[other[0]]) and (likeness := _likeness(marks[one], marks[other])):
            support[one] = max(support[one], likeness * marks[other].score)
            support[other] = max(support[other], likeness * marks[one].score)
            matches.append((likeness * marks[one].score * marks[other].score, one, other))
    numbers = count(1)
    for strength, one, other in sorted(matches, reverse=True):
        if strength >= _LEAST_PAIR and marks[one].pair is None and marks[other].pair is None:
            number, malignancy = next(numbers), (marks[one].malignancy + marks[other].malignancy) / 2
            marks |= {place: replace(marks[place], pair=number, malignancy=malignancy) for place in (one, other)}
    for place, given in support.items():
        marks[place] = replace(marks[place], score=float(expit(logit(marks[place].score) + _GAIN * given)))
    ranked = sorted(marks.items(), key=lambda item: -item[1].score)
    return [
        replace(search, marks=tuple(mark for place, mark in ranked if place[0] == view))
        for view, search in enumerate(searches)
    ]


def breast_score(searches: Iterable[Search]) -> float:
    """Scores a breast by the most suspicious mark in its joined views."""
    return max((mark.suspicion for search in searches for mark in search.marks), default=0.0)


def _are_two_views(above: Search, aside: Search) -> bool:
    same_breast = above.laterality is not None and above.laterality == aside.laterality
    return same_breast and above.view in FROM_ABOVE and aside.view not in (None, *FROM_ABOVE)


def _likeness(one: Mark, other: Mark) -> float:
    """How well two marks agree, from 0 to 1. A lesion is about as large, and as far from the nipple, in any view."""
    if one.kind != other.kind or one.from_nipple_mm is None or other.from_nipple_mm is None:
        return 0.0
    distance = (one.from_nipple_mm - other.from_nipple_mm) / _DISTANCE_SPREAD_MM
    size = math.log(one.size_mm / other.size_mm) / _LOG_SIZE_SPREAD
    return math.exp(-(distance**2 + size**2) / 2)
