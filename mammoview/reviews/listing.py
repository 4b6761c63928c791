"""From files to the exams of a review, by headers alone; and finding a review's images again after they have moved."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from mammoview.core.errors import InputError, explain
from mammoview.core.progress import Progress
from mammoview.imaging.discovery import find_images
from mammoview.imaging.header import Header
from mammoview.imaging.reading import read_header
from mammoview.reviews.document import Exam, ImageRecord, Review
from mammoview.reviews.identity import WHOLE, file_digest, is_in_place, whole_file_key


@dataclass(frozen=True)
class ListedImage:
    """One image file, as an exam of that image alone.

    `known_as` holds the keys of the exam and the image under which the review already has it, here or moved.
    """

    exam: Exam
    patient_name: str
    known_as: tuple[str, str] | None = None

    @property
    def image(self) -> ImageRecord:
        return self.exam.images[0]

    @property
    def keys(self) -> tuple[str, str]:
        return self.known_as or (self.exam.key, self.image.key)


class _Known:
    """A review's images by content and by UID. Content counts first, as some anonymisers repeat one UID."""

    def __init__(self, review: Review) -> None:
        self._images: dict[str, list[tuple[Exam, ImageRecord]]] = defaultdict(list)
        for exam in review.exams.values():
            for image in exam.images:
                for identity in filter(None, (image.key, _uid(image))):
                    self._images[identity].append((exam, image))

    def find(self, listed: ListedImage) -> tuple[str, str] | None:
        """The keys of the image that this file is, or has taken over from."""
        twins = self._images.get(listed.image.key)
        if not twins:
            twins = [
                twin for twin in self._images.get(_uid(listed.image), ()) if twin[0].patient == listed.exam.patient
            ]
            twins = twins if len(twins) == 1 else []
        here = ((exam.key, image.key) for exam, image in twins if image.path == listed.image.path)
        moved = ((exam.key, image.key) for exam, image in twins if not is_in_place(image))
        return next(here, None) or next(moved, None)


class _ImageKeys:
    """Gives each file its key: the digest of its samples and, where another file's are the same, of all of it too."""

    def __init__(self, review: Review) -> None:
        images = [image for exam in review.exams.values() for image in exam.images]
        self._holders = {image.key: image.path for image in images if WHOLE not in image.key}
        self._contested = {image.key.partition(WHOLE)[0] for image in images if WHOLE in image.key}
        self._given = {image.key for image in images}

    def key_of(self, path: Path) -> str:
        key = file_digest(path)
        if key in self._contested and (whole := whole_file_key(path)) in self._given:
            return whole
        if (holder := self._holders.setdefault(key, path)) is path:
            return key
        with suppress(OSError):  # the holder has moved, and this may be it
            if (
                not holder.samefile(path)
                and file_digest(holder) == key
                and whole_file_key(holder) != whole_file_key(path)
            ):
                return whole_file_key(path)
        return key


class _Namesakes:
    """Numbers the people who share a patient id. A review holds no names, so those of its exams are read again."""

    def __init__(self, review: Review) -> None:
        self._unread: dict[str, list[Exam]] = defaultdict(list)
        self._headers: dict[tuple[str, int], dict[tuple[str, str], Header]] = defaultdict(dict)
        for exam in review.exams.values():
            self._unread[exam.patient].append(exam)

    def number_of(self, header: Header) -> int:
        if not (patient := header.patient):
            return 0
        for exam in self._unread.pop(patient, ()):
            with suppress(InputError, OSError):
                self._add(patient, exam.namesake, read_header(exam.images[0].path))
        number = next(n for n in count() if not any(map(header.is_other_person, self._headers[patient, n].values())))
        self._add(patient, number, header)
        return number

    def _add(self, patient: str, number: int, header: Header) -> None:
        self._headers[patient, number][header.patient_name, header.birth_date] = header


def list_images(paths: Sequence[Path], review: Review, progress: Progress) -> list[str]:
    """Publishes a `ListedImage` for each image, and returns a message for each file that could not be read."""
    known, keys, namesakes = _Known(review), _ImageKeys(review), _Namesakes(review)
    problems = []
    for number, path in enumerate(find_images(paths), 1):
        progress.check()
        progress.report(0, f"{number:,} files")
        try:
            header = read_header(path)
            listed = _listed(header, keys.key_of(path), namesakes.number_of(header))
        except (InputError, OSError) as error:
            problems.append(explain(error))
            continue
        progress.publish(replace(listed, known_as=found) if (found := known.find(listed)) else listed)
    return problems


def with_images(review: Review, images: Iterable[ListedImage]) -> Review:
    """Moved images get their new paths, new ones join their exams, and further copies are left out."""
    exams = dict(review.exams)
    for listed in images:
        exam, new = exams.get(listed.exam.key), listed.image
        if listed.known_as:
            key, old = listed.known_as
            if owner := exams.get(key):
                moved = (image.changed(path=new.path) if image.key == old else image for image in owner.images)
                exams[key] = replace(owner, images=tuple(moved))
        elif exam is None:
            exams[listed.exam.key] = listed.exam
        elif all(image.key != new.key for image in exam.images):
            exams[exam.key] = replace(exam, images=(*exam.images, new))
    return review if exams == review.exams else replace(review, exams=exams)


def with_aspect(review: Review, keys: tuple[str, str], aspect: float | None) -> Review:
    """The review with an image's pixel aspect set. One that has been marked keeps the shape in which it was read."""
    exam = review.exams[keys[0]]
    if aspect is None or any(roi.image == keys[1] for roi in exam.reading.rois()):
        return review
    return review.with_exams(exam.with_image(exam.image(keys[1]).changed(aspect=aspect)))


def _uid(image: ImageRecord) -> str:
    return image.sop_uid and f"{image.sop_uid} {image.rows} {image.columns}"


def _listed(header: Header, image_key: str, namesake: int) -> ListedImage:
    details = (*header.view_modifiers, header.kind, "tomo" * header.tomosynthesis, "raw" * header.for_processing)
    image = ImageRecord(
        key=image_key,
        path=header.path.absolute(),
        rows=header.rows,
        columns=header.columns,
        frames=header.frames,
        side=header.laterality or "",
        view=header.view or "",
        detail=" ".join(filter(None, details)),
        spacing_mm=header.spacing_mm,
        sop_uid=header.sop_uid,
        synthetic=header.synthetic,
        patient=header.patient or "",
    )
    # No key depends on a path, so that two readers' reviews of the same exams can be compared.
    anonymous = not header.patient and not header.study_uid
    identity = (*header.exam, namesake) if namesake else header.exam
    key = image.key if anonymous else hashlib.sha256(ascii(identity).encode()).hexdigest()[:20]
    exam = Exam(key=key, patient=header.patient or "", namesake=namesake, date=header.study_date, images=(image,))
    return ListedImage(exam, header.patient_name)
