"""Which image goes in which pane."""

from collections.abc import Iterable
from dataclasses import dataclass

from mammoview.reviews.document import LEFT, RIGHT, SIDES, Exam, ImageRecord

OVERVIEW, CC, MLO, SINGLE, PRIOR = "overview", "CC", "MLO", "single", "prior"
_VIEW_ORDER = {CC: 0, MLO: 1}


@dataclass(frozen=True)
class ImageRef:
    """An image, by the keys of its exam and its own."""

    exam: str
    image: str


Grid = tuple[tuple[ImageRef | None, ...], ...]


def in_order(exam: Exam) -> list[ImageRecord]:
    """Standard views before extra ones, CC before MLO, right before left."""
    return sorted(exam.images, key=lambda i: (bool(i.detail), _VIEW_ORDER.get(i.view, 2), SIDES.index(i.side)))


def overview(exam: Exam) -> Grid:
    """The CC pair over the MLO pair. With fewer standard views, the first images side by side."""
    pairs = tuple(filter(any, (pair(exam, CC), pair(exam, MLO))))
    if sum(ref is not None for row in pairs for ref in row) > 2:
        return pairs
    refs = [ImageRef(exam.key, image.key) for image in sorted(in_order(exam)[:4], key=lambda i: SIDES.index(i.side))]
    return (tuple(refs),)


def pair(exam: Exam, view: str) -> tuple[ImageRef | None, ImageRef | None]:
    """The right breast hangs on the left, as if the woman faced the reader."""
    return _best(exam, RIGHT, view), _best(exam, LEFT, view)


def beside_prior(exam: Exam, prior: Exam, view: str) -> Grid:
    """The current pair in the middle, and each breast's prior next to it. Empty if the two exams share no such view."""
    (right, left), (old_right, old_left) = pair(exam, view), pair(prior, view)
    row = (*((old_right, right) if right and old_right else ()), *((left, old_left) if left and old_left else ()))
    return (row,) if row else ()


def prior_of(exam: Exam, exams: Iterable[Exam]) -> Exam | None:
    """The same patient's latest earlier exam."""
    earlier = (other for other in exams if other.patient == exam.patient != "" and "" < other.date < exam.date)
    return max(earlier, key=lambda other: other.date, default=None)


def _best(exam: Exam, side: str, view: str) -> ImageRef | None:
    return next((ImageRef(exam.key, i.key) for i in in_order(exam) if (i.side, i.view) == (side, view)), None)
