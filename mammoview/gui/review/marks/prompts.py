"""An exam's stored marks as the reader meets them: joined across views, in order, and answered or not. Free of Qt."""

from dataclasses import dataclass, replace

from mammoview.reviews.document import Exam, Finding, Roi


@dataclass(frozen=True)
class Prompt:
    """One suspected lesion, with an ROI in each view that it is marked in, the most suspicious view first.

    `finding` is the reader's finding at that place, whether it was accepted from this mark or drawn.
    """

    number: int
    kind: str
    score: float
    rois: tuple[Roi, ...]
    model: str
    finding: Finding | None
    dismissed: bool

    @property
    def is_open(self) -> bool:
        return not (self.finding or self.dismissed)


def prompts_of(exam: Exam) -> list[Prompt]:
    """The exam's marks that pass the threshold in at least one view, most suspicious first."""
    shown = [views for views in exam.marked_lesions() if any(mark.shown for mark, _ in views)]
    ranked = sorted((sorted(views, key=lambda view: -view[0].score) for views in shown), key=lambda v: -v[0][0].score)
    prompts = []
    for number, views in enumerate(ranked, 1):
        best, rois = views[0][0], tuple(roi for _, roi in views)
        finding = next((finding for finding in exam.reading.findings if _answers(finding, best.kind, rois)), None)
        dismissed = not finding and any(roi in exam.reading.dismissed for roi in rois)
        model = exam.searches[rois[0].image].model
        prompts.append(Prompt(number, best.kind, best.score, rois, model, finding, dismissed))
    return prompts


def with_dismissed(exam: Exam, prompt: Prompt) -> Exam:
    return replace(exam, reading=replace(exam.reading, dismissed=(*exam.reading.dismissed, *prompt.rois)))


def without_dismissal(exam: Exam, prompt: Prompt) -> Exam:
    dismissed = tuple(roi for roi in exam.reading.dismissed if roi not in prompt.rois)
    return replace(exam, reading=replace(exam.reading, dismissed=dismissed))


def breast_score(exam: Exam, side: str) -> float | None:
    """The highest suspicion of the breast's marks, shown or not; None until one of its views has been searched."""
    searches = [exam.searches.get(image.key) for image in exam.images_of(side)]
    finished = [search for search in searches if search and not search.problem]
    return max((mark.suspicion for search in finished for mark in search.marks), default=0.0) if finished else None


def has_problem(exam: Exam, side: str | None = None) -> bool:
    """Whether an image of this breast, or of either, could not be searched."""
    searches = (exam.searches.get(image.key) for image in exam.images if side in (None, image.side))
    return any(search and search.problem for search in searches)


def score_text(exam: Exam, side: str) -> str:
    """The breast's score out of 100. A question mark stands for views that could not be searched."""
    score, waiting = breast_score(exam, side), any(i.key not in exam.searches for i in exam.images_of(side))
    if waiting:
        return "…"
    return ("" if score is None else out_of_100(score)) + "?" * has_problem(exam, side)


def out_of_100(score: float) -> str:
    """Rounded down, so that a score under the threshold of 50 never reads 50."""
    return str(min(int(100 * score), 99))


def reading_order(exam: Exam) -> float:
    """A sort key: first what could not be searched, then the most suspicious, and last what still waits its turn."""
    if has_problem(exam):
        return -2.0
    scores = [score for side in exam.sides if (score := breast_score(exam, side)) is not None]
    return -max(scores) if scores else 1.0


def _answers(finding: Finding, kind: str, marked: tuple[Roi, ...]) -> bool:
    """Whether a finding is this mark's lesion: it has the mark's own ROI, or each holds the other's centre.

    A mass does not answer a mark of the calcifications in it, nor the other way round.
    """
    if any(roi in marked for roi in finding.rois):
        return True
    if finding.lesion_type and (finding.lesion_type == "calcifications") != (kind == "calcifications"):
        return False
    boxes = ((roi.shape.box, mark.shape.box) for roi in finding.rois for mark in marked if roi.image == mark.image)
    return any(one.contains(*other.centre) and other.contains(*one.centre) for one, other in boxes)
