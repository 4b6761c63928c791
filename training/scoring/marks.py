"""How often marks lie on lesions, and how often elsewhere. A hit is a mark's centre in a lesion's box."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mammoview.detection.marks import MASS, SHOWN_FROM, Mark
from mammoview.imaging.reading import read_mammogram
from mammoview.validation.intervals import Bootstrap
from training.scoring.truth import Film, Lesion

Marked = Sequence[tuple[Film, Sequence[Mark]]]


class Figure(NamedTuple):
    name: str
    value: float
    cases: int
    low: float | None = None
    high: float | None = None


def mass_figures(marked: Marked, note: str = "") -> Iterator[Figure]:
    for cancers in (False, True):
        for rate in (0.5, 1):
            name = f"{'cancers' if cancers else 'masses'} found at {rate} false marks an image{note}"
            yield sensitivity(name, marked, rate, cancers=cancers)


def sensitivity(name: str, marked: Marked, rate: float, *, cancers: bool) -> Figure:
    """The share of lesions whose best mark scores above all but `rate` false marks an image.

    Where there are normal films, only theirs count as false.
    """
    any_normal = not all(film.lesions for film, _ in marked)
    hits = [
        [_best(lesion, marks) for lesion in film.lesions if lesion.malignant or not cancers] for film, marks in marked
    ]
    false = [[mark.score for mark in marks if not _is_on(film, mark)] for film, marks in marked]

    def found(rows: np.ndarray) -> float:
        judged = [row for row in rows if not (any_normal and marked[row][0].lesions)]
        ranked = sorted((score for row in judged for score in false[row]), reverse=True)
        allowed = int(rate * len(judged))
        threshold = ranked[allowed] if allowed < len(ranked) else 0
        return float(np.mean([score > threshold for row in rows for score in hits[row]]))

    estimate = Bootstrap([film.patient for film, _ in marked]).statistic(found)
    return Figure(name, estimate.value, sum(map(len, hits)), estimate.low, estimate.high)


def default_figures(marked: Marked) -> Iterator[Figure]:
    """What a reader is shown. A lesion without a listed place is left out."""
    lesions = [(film, lesion, marks) for film, marks in marked for lesion in film.lesions if lesion.box]
    for name, counts in (
        ("lesions of all kinds", lambda lesion: True),
        ("cancers", lambda lesion: lesion.malignant),
        ("calcifications", lambda lesion: lesion.calcifications),
    ):
        found = [(film, _best(lesion, marks) >= SHOWN_FROM) for film, lesion, marks in lesions if counts(lesion)]
        if found:
            yield mean_of(f"{name} marked by default", found)
    if normal := [(film, marks) for film, marks in marked if not film.lesions]:
        yield mean_of("marks on a normal film", [(film, sum(mark.shown for mark in marks)) for film, marks in normal])
        masses = [(film, sum(mark.shown and mark.kind == MASS for mark in marks)) for film, marks in normal]
        yield mean_of("of those, masses", masses)
    else:
        false = [(film, sum(mark.shown and not _is_on(film, mark) for mark in marks)) for film, marks in marked]
        yield mean_of("false marks an image by default", false)


def ranking_figures(marked: Marked, breasts: Sequence[object]) -> Iterator[Figure]:
    """How well a breast's score, which sorts a worklist, tells those with a cancer. `breasts` names each film's."""
    views = defaultdict(list)
    for breast, view in zip(breasts, marked, strict=True):
        views[breast].append(view)
    cases = [
        (own[0][0], any(_has_cancer(film) for film, _ in own), max(m.suspicion for _, marks in own for m in marks))
        for own in views.values()
    ]
    yield auc_of("AUC of a breast's score, cancer against all others", cases)
    if not all(film.lesions for film, _ in marked):
        yield auc_of("against normal ones", [case for case in cases if case[1] or not case[0].lesions])


def first_mark_figures(marked: Marked) -> Iterator[Figure]:
    """For digital films, whose outlines hold all that was reported, and whose box is the largest outline's."""
    yield mean_of("first mark in an outline", [(film, _is_outlined(film, marks[0])) for film, marks in marked])
    yield mean_of("first mark in the box", [(film, _is_on(film, marks[0])) for film, marks in marked])
    yield mean_of("first mark shown by default", [(film, marks[0].shown) for film, marks in marked])


def mean_of(name: str, cases: Sequence[tuple[Film, float]]) -> Figure:
    values = np.array([value for _, value in cases], float)
    estimate = Bootstrap([film.patient for film, _ in cases]).statistic(lambda rows: float(values[rows].mean()))
    return Figure(name, estimate.value, len(values), estimate.low, estimate.high)


def auc_of(name: str, cases: Sequence[tuple[Film, bool, float]]) -> Figure:
    films, truth, scores = zip(*cases, strict=True)
    estimate = Bootstrap([film.patient for film in films]).metric("auroc", np.array(truth, int), np.array(scores))
    return Figure(name, estimate.value, len(cases), estimate.low, estimate.high)


def _is_outlined(film: Film, mark: Mark) -> bool:
    x, y = mark.box.centre
    return bool(read_mammogram(film.outline).pixels[int(y), int(x)])


def _has_cancer(film: Film) -> bool:
    return any(lesion.malignant for lesion in film.lesions)


def _best(lesion: Lesion, marks: Sequence[Mark]) -> float:
    return max((mark.score for mark in marks if lesion.box and lesion.box.contains(*mark.box.centre)), default=0.0)


def _is_on(film: Film, mark: Mark) -> bool:
    return any(lesion.box and lesion.box.contains(*mark.box.centre) for lesion in film.lesions)
