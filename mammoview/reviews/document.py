"""A review: exams, their images, and what a reader found in them. Every value is frozen, so an edit makes a new one.

These classes are also the file format: a new field with a default is saved and checked with no further code.
Empty text stands for "not given". A review holds no patient names.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from mammoview.core.labels import ASSESSMENTS, DENSITIES
from mammoview.imaging.geometry import Point
from mammoview.imaging.header import ASPECT_RANGE, MAX_FRAMES
from mammoview.imaging.landmarks import Landmarks
from mammoview.reviews.lexicon import CATEGORY_MEANINGS, LESION_TYPES
from mammoview.reviews.marks import MachineMark, SearchRecord
from mammoview.reviews.prediction import Prediction
from mammoview.reviews.shapes import Shape
from mammoview.reviews.study import Study

CATEGORIES = tuple(CATEGORY_MEANINGS)
RIGHT, LEFT, UNKNOWN_SIDE = SIDES = ("R", "L", "")
SIDE_NAMES = {RIGHT: "Right", LEFT: "Left", UNKNOWN_SIDE: "Breast"}


def _empty_or(words: Iterable[str]) -> Meta:
    return Meta(pattern=rf"^(|{'|'.join(map(re.escape, words))})\Z")


Side = Annotated[str, _empty_or(SIDES)]
Category = Annotated[str, _empty_or(CATEGORIES)]
Pathology = Annotated[str, _empty_or(ASSESSMENTS)]
PixelSide = Annotated[float, Meta(ge=1e-6, le=1e3)]


class ImageRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One image file. `key` is a digest of samples of it. `side` and `view` include the reader's corrections.

    A review has thousands of these, so its file leaves out the fields that hold their default.
    """

    key: str
    path: Path
    rows: int
    columns: int
    frames: Annotated[int, Meta(ge=1, le=MAX_FRAMES)] = 1
    side: Side = UNKNOWN_SIDE
    view: str = ""
    detail: str = ""  # what sets it apart from a standard view, such as "magnification"
    spacing_mm: tuple[PixelSide, PixelSide] | None = None
    # A pixel's height over its width, where a collection says what the file does not.
    aspect: Annotated[float, Meta(ge=ASPECT_RANGE[0], le=ASPECT_RANGE[1])] | None = None
    sop_uid: str = ""
    synthetic: bool = False
    calibrated: bool = False  # `spacing_mm` is the reader's, from a known length
    trusted: bool = False  # the reader says that it is a mammogram, though a model doubted that
    patient: str = ""  # the id in its header
    fingerprint: str = ""  # of the pixels that the reader first saw, which were those of `fingerprint_frame`
    fingerprint_frame: Annotated[int, Meta(ge=0)] = 0

    @property
    def readers_spacing_mm(self) -> float | None:
        """Across a pixel, where the reader calibrated the image. A model sizes its patches by it."""
        return self.spacing_mm[1] if self.spacing_mm and self.calibrated else None

    @property
    def middle_frame(self) -> int:
        """The frame that is shown first, and searched."""
        return self.frames // 2

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.side, self.view, self.detail))) or "Image"

    def changed(self, **fields: Any) -> "ImageRecord":
        return structs.replace(self, **fields)

    def labelled_as(self, other: "ImageRecord") -> "ImageRecord":
        """This record with the side, view and calibration of another: all that a reader can change of it."""
        return self.changed(side=other.side, view=other.view, spacing_mm=other.spacing_mm, calibrated=other.calibrated)


@dataclass(frozen=True)
class Roi:
    """A shape on one frame of the image whose key is `image`."""

    image: str
    shape: Shape
    frame: int = 0


@dataclass(frozen=True)
class Finding:
    """One lesion, with an ROI in each view that shows it. `number` is unique in its exam."""

    number: int
    rois: Annotated[tuple[Roi, ...], Meta(min_length=1)]
    category: Category = ""
    lesion_type: Annotated[str, _empty_or(LESION_TYPES)] = ""
    note: str = ""
    pathology: Pathology = ""
    prediction: Prediction | None = None
    marked_by: str = ""  # the model whose mark the reader accepted
    descriptors: Mapping[str, str] = field(default_factory=dict)  # the lexicon's words, by descriptor

    @property
    def margin_and_shape(self) -> tuple[str, str]:
        """The descriptors that a model takes into its answer."""
        return self.descriptors.get("margin", ""), self.descriptors.get("shape", "")


@dataclass(frozen=True)
class BreastCall:
    """The reader's call on a whole breast, and its pathology once known. `suspicion` runs from 0 to 100."""

    density: Annotated[str, _empty_or(DENSITIES)] = ""
    category: Category = ""
    suspicion: Annotated[int, Meta(ge=0, le=100)] | None = None
    pathology: Pathology = ""


@dataclass(frozen=True)
class Reading:
    """All that a reader has marked and said in one exam. `breasts` goes by side; `rulers` are lines."""

    findings: tuple[Finding, ...] = ()
    breasts: Mapping[Side, BreastCall] = field(default_factory=dict)
    rulers: tuple[Roi, ...] = ()
    dismissed: tuple[Roi, ...] = ()  # marks of the machine's that the reader rejected
    nipples: Mapping[str, Point] = field(default_factory=dict)  # by image, where the reader has moved one

    def finding(self, number: int | None) -> Finding | None:
        return next((finding for finding in self.findings if finding.number == number), None)

    def owner_of(self, roi: Roi) -> Finding | None:
        return next((finding for finding in self.findings if roi in finding.rois), None)

    def rois(self) -> list[Roi]:
        """Those of the findings, then the rulers."""
        return [*(roi for finding in self.findings for roi in finding.rois), *self.rulers]

    def breast(self, side: str) -> BreastCall:
        return self.breasts.get(side, BreastCall())

    def with_finding(self, finding: Finding) -> "Reading":
        """With the finding of that number added or replaced; one without ROIs is removed."""
        findings = {old.number: old for old in self.findings} | {finding.number: finding}
        return replace(self, findings=tuple(kept for _, kept in sorted(findings.items()) if kept.rois))

    def with_breast(self, side: str, breast: BreastCall) -> "Reading":
        return replace(self, breasts={**self.breasts, side: breast})

    def calls(self) -> "Reading":
        """The reader's own opinion: this reading without pathology and predictions."""
        breasts = {side: replace(breast, pathology="") for side, breast in self.breasts.items()}
        return replace(
            self,
            findings=tuple(replace(finding, pathology="", prediction=None) for finding in self.findings),
            breasts={side: breast for side, breast in breasts.items() if breast != BreastCall()},
        )


@dataclass(frozen=True)
class Rewording:
    """The reader's own `text` for a section of the report, in place of what was `composed` when they wrote it."""

    text: str
    composed: str


@dataclass(frozen=True, kw_only=True)
class Signature:
    """A report or addendum as it was signed: its text by section, and the images and entries that it speaks of."""

    reader: str
    time: datetime
    sections: Mapping[str, str]
    images: Annotated[tuple[ImageRecord, ...], Meta(min_length=1)]
    reading: Reading
    sent: bool = False  # a PACS has stored it


@dataclass(frozen=True, kw_only=True)
class Exam:
    """`date` reads YYYY-MM-DD. `blind_reading` is the reading as it stood before the model's answers were shown."""

    key: str
    patient: str
    date: str = ""
    images: Annotated[tuple[ImageRecord, ...], Meta(min_length=1)]
    reading: Reading = field(default_factory=Reading)
    blind_reading: Reading | None = None
    read: bool = False
    seconds: Annotated[float, Meta(ge=0)] = 0.0
    blind_seconds: Annotated[float, Meta(ge=0)] = 0.0  # `seconds` when the blind reading was recorded
    incomplete: bool = False  # its retrieval from a PACS is under way, or broke off
    namesake: int = 0  # tells apart women who share one patient id
    landmarks: Mapping[str, Landmarks] = field(default_factory=dict)  # by image, as found
    searches: Mapping[str, SearchRecord] = field(default_factory=dict)  # by image
    compared_with: tuple[str, ...] = ()  # the dates of the priors that were shown beside it
    rewordings: Mapping[str, Rewording] = field(default_factory=dict)  # by section of the report
    unsigned_addendum: str = ""
    signatures: tuple[Signature, ...] = ()  # the report's, then those of its addenda

    @property
    def sides(self) -> tuple[str, ...]:
        return tuple(side for side in SIDES if any(image.side == side for image in self.images))

    @property
    def holds_work(self) -> bool:
        return self.read or self.reading != Reading() or bool(self.rewordings or self.signatures)

    def image(self, key: str) -> ImageRecord:
        return {image.key: image for image in self.images}[key]

    def images_of(self, side: str) -> list[ImageRecord]:
        return [image for image in self.images if image.side == side]

    def with_image(self, image: ImageRecord) -> "Exam":
        """With the record of that key replaced."""
        return replace(self, images=tuple(image if old.key == image.key else old for old in self.images))

    def is_prior_of(self, other: "Exam") -> bool:
        same_woman = bool(self.patient) and (self.patient, self.namesake) == (other.patient, other.namesake)
        return same_woman and "" < self.date < other.date

    def side_of(self, finding: Finding) -> str:
        return self.image(finding.rois[0].image).side

    def findings_in(self, side: str, reading: Reading | None = None) -> list[Finding]:
        return [finding for finding in (reading or self.reading).findings if self.side_of(finding) == side]

    def category_of(self, side: str, reading: Reading | None = None) -> str:
        """The most suspicious of the breast's own category and its findings'."""
        reading = reading or self.reading
        given = reading.breast(side).category, *(finding.category for finding in self.findings_in(side, reading))
        return worst_category(given)

    def uncalled(self) -> list[str]:
        """Names the findings, and the breasts without findings, that have no category yet."""
        breasts = (side for side in self.sides if not (self.category_of(side) or self.findings_in(side)))
        return [
            *(f"finding {finding.number}" for finding in self.reading.findings if not finding.category),
            *(f"the {SIDE_NAMES[side].lower()} breast" if side else "the breast" for side in breasts),
        ]

    def label_of(self, roi: Roi, *, brief: bool = False) -> str:
        """What stands beside an ROI in an export: the finding's number and category, or a ruler's length."""
        if finding := self.reading.owner_of(roi):
            return str(finding.number) + f": BI-RADS {finding.category}" * bool(finding.category and not brief)
        return roi.shape.size_text(self.image(roi.image).spacing_mm)

    def pathology_of(self, side: str) -> str:
        """The worst pathology recorded for the breast or any of its findings."""
        known = [self.reading.breast(side).pathology, *(finding.pathology for finding in self.findings_in(side))]
        return worst_pathology(known)

    def marked_lesions(self) -> list[list[tuple[MachineMark, Roi]]]:
        """The machine's marks with their ROIs, shown or not. Those that are one lesion in two views are together."""
        lesions: dict[object, list[tuple[MachineMark, Roi]]] = {}
        for image in (image for image in self.images if image.key in self.searches):
            search = self.searches[image.key]
            for place, mark in enumerate(search.marks):
                lesion = (image.key, place) if mark.pair is None else (image.side, mark.pair)
                roi = Roi(image.key, Shape.filling(mark.box, measured=False), search.frame)
                lesions.setdefault(lesion, []).append((mark, roi))
        return list(lesions.values())


@dataclass(frozen=True)
class Review:
    """`exams` goes by key."""

    exams: Mapping[str, Exam] = field(default_factory=dict)
    reader: str = ""
    study: Study | None = None

    @property
    def running_study(self) -> Study | None:
        return self.study if self.study and not self.study.ended else None

    @property
    def blinded(self) -> bool:
        return bool(self.running_study and self.running_study.blinded)

    @property
    def withholds_truth(self) -> bool:
        """Whether a blinded study has unread cases. Even totals would then tell the reader of the truth."""
        cases = (*self.study.cases, *self.study.later_cases) if self.study and self.blinded else ()
        return not all(self.exams[key].read for key in cases)

    def hides_predictions(self, exam: Exam) -> bool:
        """Whether the model's marks and answers must stay out of sight."""
        if not (study := self.running_study):
            return False
        return exam.key not in study.cases or study.aid(exam.key) == "never" or self.awaits_first_call(exam)

    def awaits_first_call(self, exam: Exam) -> bool:
        study = self.running_study
        return bool(study and exam.blind_reading is None and study.aid(exam.key) == "after the first call")

    def freezes(self, exam: Exam) -> bool:
        """Whether the reader's marks and calls on this exam can no longer change."""
        if not (study := self.study):
            return False
        return study.ended or bool(study.sitting_finished) or exam.key in study.scored or exam.key not in study.cases

    def priors_of(self, exam: Exam) -> list[Exam]:
        """The same woman's earlier exams, newest first."""
        priors = (other for other in self.exams.values() if other.is_prior_of(exam))
        return sorted(priors, key=lambda prior: prior.date, reverse=True)

    def with_exams(self, *exams: Exam) -> "Review":
        return replace(self, exams={**self.exams, **{exam.key: exam for exam in exams}})

    def image_paths(self) -> Iterator[Path]:
        return (image.path for exam in self.exams.values() for image in exam.images)

    def findings(self) -> Iterator[tuple[Exam, Finding]]:
        return ((exam, finding) for exam in self.exams.values() for finding in exam.reading.findings)


def suspicion_rank(category: str) -> int:
    """Orders BI-RADS categories by how likely they make cancer: 0 lies between 3 and 4, and plain 4 with 4B."""
    return {"1": 0, "2": 1, "3": 2, "0": 3, "4A": 4, "4": 5, "4B": 5, "4C": 6, "5": 7, "6": 8}[category]


def is_recall(category: str) -> bool:
    """Whether the category is BI-RADS 0, 4, 5 or 6."""
    return suspicion_rank(category) >= suspicion_rank("0")


def worst_category(categories: Iterable[str]) -> str:
    return max(filter(None, categories), key=suspicion_rank, default="")


def worst_pathology(results: Iterable[str]) -> str:
    return max(filter(None, results), key=ASSESSMENTS.index, default="")
