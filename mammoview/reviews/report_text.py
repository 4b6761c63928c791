"""The text of a report, composed from the reader's entries. The model's answers are no part of it."""

from collections.abc import Iterator

from mammoview.core.labels import DENSITY_LETTERS
from mammoview.reviews.document import LEFT, RIGHT, UNKNOWN_SIDE, Exam, Finding, Roi
from mammoview.reviews.lexicon import CATEGORY_MEANINGS, DENSITY_MEANINGS, lesion_phrase
from mammoview.reviews.location import locate
from mammoview.reviews.wording import listed

VIEWS, COMPOSITION, COMPARISON, FINDINGS, ASSESSMENT, RECOMMENDATION = SECTIONS = (
    "Views",
    "Composition",
    "Comparison",
    "Findings",
    "Assessment",
    "Recommendation",
)
BREAST_NAMES = {RIGHT: "Right breast", LEFT: "Left breast", UNKNOWN_SIDE: "Breast"}
_NEXT_STEPS = {  # by the category's digit
    "5": "Tissue diagnosis",
    "4": "Tissue diagnosis",
    "0": "Additional imaging, or comparison with prior exams",
    "6": "Treatment of the known cancer",
    "3": "Follow-up in six months",
}


def compose(exam: Exam) -> dict[str, str]:
    """The text of each section. Nothing is said that the reader has not entered or been shown."""
    lines = {
        VIEWS: [", ".join(view for side in exam.sides for view in _views(exam, side)) + "."],
        COMPOSITION: _composition(exam),
        COMPARISON: [f"Compared with {listed(sorted(exam.compared_with))}." if exam.compared_with else "None."],
        FINDINGS: _findings(exam),
        ASSESSMENT: (f"{BREAST_NAMES[side]}: {_category(exam.category_of(side))}." for side in exam.sides),
        RECOMMENDATION: _recommendations(exam),
    }
    return {section: "\n".join(text) for section, text in lines.items()}


def size_of(exam: Exam, roi: Roi) -> str:
    """An ROI's size or a ruler's length with its view; empty if it was not measured."""
    image = exam.image(roi.image)
    size = roi.shape.size_text(image.spacing_mm)
    return size and f"{size} on {image.title}" + " (reader's calibration)" * image.calibrated


def _views(exam: Exam, side: str) -> list[str]:
    """Names a breast's views. One was not seen if it has no fingerprint while other images of the exam do."""
    recorded = any(image.fingerprint for image in exam.images)
    shown = {image.title for image in exam.images if image.fingerprint or not recorded}
    return sorted({image.title + " (not seen)" * (image.title not in shown) for image in exam.images_of(side)})


def _composition(exam: Exam) -> Iterator[str]:
    densities = {side: exam.reading.breast(side).density for side in exam.sides}
    alike = len(set(densities.values())) == 1
    for side, density in list(densities.items())[: 1 if alike else None]:
        words = f"{DENSITY_MEANINGS[density]} ({DENSITY_LETTERS[density]})" if density else "not given"
        yield _sentence(words if alike else f"{BREAST_NAMES[side]}: {words}")


def _findings(exam: Exam) -> Iterator[str]:
    for side in exam.sides:
        if not (findings := exam.findings_in(side)):
            yield f"{BREAST_NAMES[side]}: {'no abnormality' if exam.category_of(side) == '1' else 'nothing marked'}."
        for finding in findings:
            sentences = " ".join(map(_sentence, filter(None, _described(exam, finding))))
            yield f"{BREAST_NAMES[side]}, finding {finding.number}: {sentences}"
    yield from (f"Measured: {size_of(exam, ruler)}." for ruler in exam.reading.rulers)


def _described(exam: Exam, finding: Finding) -> Iterator[str]:
    location = locate(exam, finding)
    yield lesion_phrase(finding.lesion_type, finding.descriptors) if finding.lesion_type else ""
    yield location.text if location else ""
    sizes = [_with_frame(size, exam, roi) for roi in finding.rois if (size := size_of(exam, roi))]
    placed = [_with_frame(exam.image(roi.image).title, exam, roi) for roi in finding.rois if not roi.shape.measured]
    yield "; ".join([*sizes, f"marked on {listed(placed)}"] if placed else sizes)
    yield " ".join(finding.note.split())
    yield finding.marked_by and f"first marked by the model {finding.marked_by}"
    yield _category(finding.category)


def _with_frame(text: str, exam: Exam, roi: Roi) -> str:
    return text + f", frame {roi.frame + 1}" * (exam.image(roi.image).frames > 1)


def _recommendations(exam: Exam) -> Iterator[str]:
    subjects: dict[str, list[str]] = {step: [] for step in _NEXT_STEPS.values()}
    for side in exam.sides:
        breast = BREAST_NAMES[side].lower()
        called = {f"finding {finding.number} ({breast})": finding.category for finding in exam.findings_in(side)}
        if exam.category_of(side) not in called.values():
            called[breast] = exam.category_of(side)
        for subject, category in called.items():
            if step := _NEXT_STEPS.get(category[:1]):
                subjects[step].append(subject)
    yield from (f"{step}: {listed(named)}." for step, named in subjects.items() if named)
    if not any(subjects.values()):
        yield "None yet." if exam.uncalled() else "Routine screening."


def _category(category: str) -> str:
    return f"BI-RADS {category}, {CATEGORY_MEANINGS[category]}" if category else "not assessed"


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:] + "." * (text[-1] not in ".!?")
