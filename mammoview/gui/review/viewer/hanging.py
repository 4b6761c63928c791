"""Which image goes in which pane."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from mammoview.reviews.document import LEFT, RIGHT, SIDES, Exam, ImageRecord, Review
from mammoview.reviews.wording import counted

OVERVIEW, CC, MLO, SINGLE, PRIOR = "overview", "CC", "MLO", "single", "prior"
_VIEW_ORDER = {CC: 0, MLO: 1}
# By an image's detail. The first three are read as the standard view; magnifications and the like come between.
_DETAIL_ORDER = {"": 0, "low energy": 1, "synthetic 2-D": 1, "subtraction": 3, "high energy": 4}


@dataclass(frozen=True)
class ImageRef:
    """An image, by the keys of its exam and its own."""

    exam: str
    image: str


Grid = tuple[tuple[ImageRef | None, ...], ...]


@dataclass(frozen=True)
class Hanging:
    """The images in the panes, row by row. `currents` gives for each prior among them the image that it matches."""

    grid: Grid = ()
    currents: Mapping[ImageRef, ImageRef] = field(default_factory=dict)
    prior_title: str = ""  # such as "Prior 2 of 3"


@dataclass
class Hanger:
    """The hanging in use. On a wide screen a row of four shows each breast up to twice as large as a square does."""

    in_one_row: bool
    name: str = OVERVIEW
    before_single: str = OVERVIEW
    prior_view: str = CC
    prior_number: int = 0  # from the latest
    flicked: bool = False  # the prior stands in the current images' panes

    def choose(self, name: str, exam: Exam, review: Review, active: ImageRef | None, view: str = "") -> bool:
        """Change the hanging; False if the exam lacks the images.

        Chosen again, a row turns into a square, and priors turn to the other view, unless `view` names one.
        """
        if name == self.name == OVERVIEW and not self.flicked:
            self.in_one_row = not self.in_one_row
        elif name == PRIOR and (prior := self.prior(exam, review)):
            on_mlo = active is not None and review.exams[active.exam].image(active.image).view == MLO
            wants_mlo = self.prior_view == CC if self.name == PRIOR else on_mlo
            views = (view,) if view else (MLO, CC) if wants_mlo else (CC, MLO)
            if not (shared := [view for view in views if beside_prior(exam, prior, view)]):
                return False
            self.prior_view = shared[0]
        if not self._grid(name, exam, review, active):
            return False
        if self.name != SINGLE:
            self.before_single = self.name
        self.name, self.flicked = name, False
        return True

    def flick(self, exam: Exam, review: Review, active: ImageRef | None) -> bool:
        """Swap the current images and their priors in place; False if there are none to swap."""
        if self.name == PRIOR:
            self.name = self.prior_view
        self.flicked = not self.flicked
        if self.flicked and not self.hanging(exam, review, active).currents:
            self.flicked = False
            return False
        return True

    def step_prior(self, exam: Exam, review: Review, active: ImageRef | None) -> bool:
        """Show the next older prior that shares a view, or the latest if none is on show; False if there is none."""
        count, compared = len(priors(exam, review)), self.flicked or self.name == PRIOR
        start = self.prior_number + 1 if compared else 0
        for number in range(start, start + count):
            self.prior_number = number % count
            if self.hanging(exam, review, active).currents if compared else self.choose(PRIOR, exam, review, active):
                return True
        return False

    def prior(self, exam: Exam, review: Review) -> Exam | None:
        """The earlier exam with which this one is compared."""
        earlier = priors(exam, review)
        return earlier[self.prior_number % len(earlier)] if earlier else None

    def hanging(self, exam: Exam, review: Review, active: ImageRef | None) -> Hanging:
        grid = self._grid(self.name, exam, review, active) or self._grid(OVERVIEW, exam, review, active)
        if not ((self.flicked or self.name == PRIOR) and (prior := self.prior(exam, review))):
            return Hanging(grid)
        hung = [ref for row in grid for ref in row if ref and ref.exam == exam.key]
        older = {ref: old for ref in hung if (old := counterpart(exam.image(ref.image), prior))}
        if self.flicked:
            grid = tuple(tuple(ref and older.get(ref, ref) for ref in row) for row in grid)
        count = len(priors(exam, review))
        title = f"Prior {self.prior_number % count + 1} of {count}" if count > 1 else ""
        return Hanging(grid, {old: ref for ref, old in older.items()}, title)

    def _grid(self, name: str, exam: Exam, review: Review, active: ImageRef | None) -> Grid:
        if name == PRIOR:
            return beside_prior(exam, prior, self.prior_view) if (prior := self.prior(exam, review)) else ()
        if name == SINGLE:
            return ((active,),) if active and active.exam in review.exams else ()
        if name in (CC, MLO):
            return (row,) if (row := tuple(filter(None, pair(exam, name)))) else ()
        return (tuple(ref for row in overview(exam) for ref in row),) if self.in_one_row else overview(exam)


def in_order(exam: Exam) -> list[ImageRecord]:
    """Standard views before extra ones, CC before MLO, right before left."""
    return sorted(
        exam.images, key=lambda i: (_DETAIL_ORDER.get(i.detail, 2), _VIEW_ORDER.get(i.view, 2), SIDES.index(i.side))
    )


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


def counterpart(image: ImageRecord, other: Exam) -> ImageRef | None:
    """The same view of the same breast in another exam."""
    return _best(other, image.side, image.view) if image.side and image.view else None


def priors(exam: Exam, review: Review) -> list[Exam]:
    """The woman's earlier exams, newest first, without a study's cases of another sitting."""
    return [prior for prior in review.priors_of(exam) if not (review.study and review.study.hides_exam(prior.key))]


def interval(exam: Exam, prior: Exam) -> str:
    """How long before the exam the prior was taken.

    >>> from types import SimpleNamespace as Dated
    >>> [interval(Dated(date="2024-03-01"), Dated(date=day)) for day in ("2022-02-20", "2022-09-01", "2024-02-29")]
    ['2 years earlier', '18 months earlier', '1 day earlier']
    """
    try:
        days = (date.fromisoformat(exam.date) - date.fromisoformat(prior.date)).days
    except ValueError:  # anonymisers write days that never were
        return "Earlier"
    months = round(days / 30.44)
    in_years = months >= 33 or months in (11, 12, 13, 23, 24, 25)
    count, unit = (round(months / 12), "year") if in_years else (months, "month") if months > 1 else (days, "day")
    return f"{counted(count, unit)} earlier"


def _best(exam: Exam, side: str, view: str) -> ImageRef | None:
    return next((ImageRef(exam.key, i.key) for i in in_order(exam) if (i.side, i.view) == (side, view)), None)
