"""Has the model search a study's cases once, so that all readers see the same marks and it can be scored alone."""

from collections.abc import Mapping
from dataclasses import replace

from mammoview.core.parallel import default_jobs, map_in_order
from mammoview.core.progress import Progress
from mammoview.detection.calcifications.specks import was_fitted_on
from mammoview.detection.marks import Search
from mammoview.detection.searching import Unsearchable, search, searcher_name
from mammoview.detection.views import join_views
from mammoview.features.deep.mammography.seen import has_seen, was_trained_on
from mammoview.reviews.document import Exam, ImageRecord
from mammoview.reviews.identity import read_listed
from mammoview.reviews.marks import MachineMark, SearchRecord
from mammoview.studies.design import Design


def with_searches(design: Design, progress: Progress) -> Design:
    """The design with the model's marks on each case, and the list of those on whose patients it was trained."""
    cases = [design.exams[key] for key in (*design.truths, *design.practice)]
    exams, trained_on = dict(design.exams), []
    results = map_in_order(lambda exam: _searched(exam, progress.silent()), cases, default_jobs())
    for count, (exam, seen) in enumerate(results, 1):
        progress.report(count / len(cases), f"The model reads case {count} of {len(cases)}")
        exams[exam.key] = exam
        if exam.key in design.truths and (seen or was_trained_on(design.truths[exam.key].woman)):
            trained_on.append(exam.key)
    return replace(design, exams=exams, model=searcher_name(), trained_on=tuple(trained_on))


def search_records(searches: Mapping[ImageRecord, Search]) -> dict[str, SearchRecord]:
    """Searches as a review stores them, joined by the sides and views that it gives their images."""
    placed = [replace(found, laterality=i.side or None, view=i.view or None) for i, found in searches.items()]
    records = {}
    for image, found in zip(searches, join_views(placed), strict=True):
        marks = tuple(MachineMark(m.kind, m.box, m.score, m.shown, m.pair, m.malignancy) for m in found.marks)
        masses_only = not found.calcifications_searched
        records[image.key] = SearchRecord(searcher_name(), marks, image.middle_frame, masses_only=masses_only)
    return records


def _searched(exam: Exam, progress: Progress) -> tuple[Exam, bool]:
    """The exam with its searches, unless an image cannot be searched; and whether the model was trained on it."""
    searches, seen = {}, False
    for image in exam.images:
        mammogram = read_listed(image, image.middle_frame)
        seen |= has_seen(mammogram) or was_fitted_on(mammogram.content_hash)
        try:
            searches[image] = search(mammogram, progress)
        except Unsearchable:
            return exam, seen
    return replace(exam, searches=search_records(searches)), seen
