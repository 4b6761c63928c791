"""The images to which a DICOM report or presentation state refers, with the tags that it copies from them."""

import re

import highdicom as hd
import numpy as np
from pydicom import Dataset, uid
from pydicom.valuerep import format_number_as_ds

from mammoview import __version__
from mammoview.imaging.dicom.file import open_dicom
from mammoview.imaging.dicom.tags import Tags
from mammoview.imaging.dicom.writing import dataset_of, derived_uid
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.tones import Floats
from mammoview.reviews.document import Exam, ImageRecord
from mammoview.reviews.identity import read_listed

PRODUCT = {"manufacturer": "MammoView", "software_versions": __version__, "specific_character_set": "ISO_IR 192"}
_COPIED = {  # with the form that a value must have; any other is left empty
    "PatientBirthDate": r"\d{8}",
    "PatientSex": r"[MFO]",
    "StudyDate": r"\d{8}",
    "StudyTime": r"\d\d(\d\d(\d\d(\.\d{1,6})?)?)?",
    "StudyID": r".{,16}",
    "AccessionNumber": r".{,16}",
}
SHUTTER = (
    *("ShutterShape", "ShutterLeftVerticalEdge", "ShutterRightVerticalEdge", "ShutterUpperHorizontalEdge"),
    *("ShutterLowerHorizontalEdge", "CenterOfCircularShutter", "RadiusOfCircularShutter"),
    "VerticesOfThePolygonalShutter",
)
_REMOVED = {"PatientIdentityRemoved": "YES", "DeidentificationMethod": "Name, ids and dates removed; UIDs kept"}


class Evidence:
    """A data set for each image of an exam, once that is known to be the image that was read.

    It is a stand-in without pixels, but a file that has no UID gets a Secondary Capture of each marked frame.
    """

    def __init__(self, exam: Exam, *, anonymous: bool) -> None:
        self._sources: dict[str, dict[int, Dataset]] = {}
        for image in exam.images:
            frames = sorted({roi.frame for roi in exam.reading.rois() if roi.image == image.key})
            self._sources[image.key] = _sources(exam, image, frames or [image.middle_frame], anonymous=anonymous)

    def source(self, image: ImageRecord, frame: int | None = None) -> Dataset:
        """The data set that holds a marked frame, or any of the image's."""
        sources = self._sources[image.key]
        return next(iter(sources.values())) if frame is None else sources[frame]

    def reference(self, image: ImageRecord, frame: int) -> tuple[str, str, list[int] | None]:
        """The SOP class, the instance, and the frame's number in it if it has several."""
        source = self.source(image, frame)
        numbered = image.frames > 1 and "PixelData" not in source
        return source.SOPClassUID, source.SOPInstanceUID, [frame + 1] if numbered else None

    @property
    def datasets(self) -> list[Dataset]:
        return list({id(each): each for sources in self._sources.values() for each in sources.values()}.values())

    @property
    def captures(self) -> list[Dataset]:
        return [dataset for dataset in self.datasets if "PixelData" in dataset]


def export_uid(exam: Exam, *names: str) -> uid.UID:
    """A new UID for a draft. A signed report keeps its UIDs while its content stays, so resending is harmless."""
    if not exam.signatures:
        return uid.generate_uid(prefix=None)
    return derived_uid(
        *names, exam.key, exam.signatures[-1].time.isoformat(), str(len(exam.signatures)), repr(exam.reading)
    )


def capture_uid(image: ImageRecord, frame: int) -> uid.UID:
    return derived_uid("capture", image.key, *[str(frame)] * (frame > 0))


def pseudonym_of(image: ImageRecord) -> str:
    """The patient id that stands for a hidden one in the exports of the exam that starts with this image."""
    return f"HIDDEN-{image.key[:12]}"


def copy_patient_and_study(source: Dataset, target: Dataset) -> None:
    for keyword in ("PatientID", "PatientName", "StudyInstanceUID", *_COPIED, *_REMOVED):
        if keyword in source:
            target[keyword] = source[keyword]


def one_line(text: str) -> str:
    """As DICOM's short texts must be: at most 64 bytes, without control characters or the separator of values."""
    return re.sub(r"[\x00-\x1f\x7f\\]", " ", text).encode(errors="replace")[:64].decode(errors="ignore").strip()


def person_name(text: str) -> str:
    """A name of one part ends in a caret, or readers take it for several parts run together."""
    parts = one_line(text.partition("=")[0] or text.replace("=", " ")).split("^")[:5]
    return "^".join(parts) if len(parts) > 1 or not parts[0] else f"{parts[0].encode()[:63].decode(errors='ignore')}^"


def _sources(exam: Exam, image: ImageRecord, frames: list[int], *, anonymous: bool) -> dict[int, Dataset]:
    mammogram, tags = read_listed(image, frames[0]), Tags(Dataset())
    if mammogram.header.is_dicom:
        with open_dicom(image.path) as file:
            tags = Tags(file.tags, frames[0])
    stand_in = dataset_of(
        **(_pseudonym(exam) if anonymous else _patient(exam, tags)),
        StudyInstanceUID=tags.text("StudyInstanceUID") or derived_uid("study", exam.key),
        SeriesInstanceUID=tags.text("SeriesInstanceUID") or derived_uid("series", image.key),
        SOPInstanceUID=tags.text("SOPInstanceUID"),
        SOPClassUID=tags.text("SOPClassUID") or uid.SecondaryCaptureImageStorage,
    )
    if stand_in.SOPInstanceUID:
        stand_in.update(_greys(mammogram, tags))
        return dict.fromkeys(frames, stand_in)
    decoded = (mammogram, *(read_listed(image, frame) for frame in frames[1:]))
    return {each.frame: _capture(stand_in, image, each) for each in decoded}


def _patient(exam: Exam, tags: Tags) -> dict[str, str]:
    copied = {keyword: tags.text(keyword) for keyword in _COPIED}
    return {
        "PatientID": one_line(tags.text("PatientID") or exam.patient),
        "PatientName": person_name(tags.text("PatientName")),
        **{keyword: text if re.fullmatch(_COPIED[keyword], text) else "" for keyword, text in copied.items()},
    }


def _pseudonym(exam: Exam) -> dict[str, str]:
    """The id is not the alias, or an archive would take every "Case 1" for one woman."""
    named = {"PatientID": pseudonym_of(exam.images[0]), "PatientName": person_name(exam.patient)}
    return dict.fromkeys(_COPIED, "") | named | _REMOVED


def _greys(mammogram: Mammogram, tags: Tags) -> Dataset:
    """The tags with which another viewer shows the image as it first hangs here."""
    greys, tone = Dataset(), mammogram.tone
    greys.PhotometricInterpretation = "MONOCHROME1" if mammogram.greys.inverted else "MONOCHROME2"
    if luts := tags.values("ModalityLUTSequence"):
        greys.ModalityLUTSequence = luts[:1]
    elif tags.numbers("RescaleSlope"):
        greys.RescaleSlope = format_number_as_ds(tags.number("RescaleSlope", 1.0) or 1.0)
        greys.RescaleIntercept = format_number_as_ds(tags.number("RescaleIntercept", 0.0))
    if set(tags.values("ShutterShape")) - {"BITMAP"}:  # a state's shutter replaces the image's own
        greys.update(dataset_of(**{keyword: values for keyword in SHUTTER if (values := tags.values(keyword))}))
        greys.ShutterPresentationValue = 0
    if tone.lut is not None:
        greys.VOILUTSequence = [_lut(round(tone.centre - tone.width / 2), tone.lut)]
    elif tone.shape == "sigmoid":
        greys.update(_window(tone.centre, tone.width))
        greys.VOILUTFunction = "SIGMOID"
    else:
        greys.update(_window(tone.centre + 0.5, tone.width + 1))  # DICOM's linear window counts whole values
    return greys


def _lut(first: int, curve: Floats) -> Dataset:
    """Written anew, since vendors' own tables often misstate their bits."""
    lut = Dataset()
    lut.add_new("LUTDescriptor", "SS" if first < 0 else "US", [len(curve) % 2**16, first, 16])
    lut.add_new("LUTData", "OW", np.rint(curve * 65535).astype("<u2").tobytes())
    return lut


def _window(centre: float, width: float) -> Dataset:
    return dataset_of(WindowCenter=format_number_as_ds(float(centre)), WindowWidth=format_number_as_ds(float(width)))


def _capture(stand_in: Dataset, image: ImageRecord, mammogram: Mammogram) -> Dataset:
    greys, tone = mammogram.greys, mammogram.automatic_tone
    capture: Dataset = hd.sc.SCImage(
        np.ascontiguousarray(mammogram.pixels),
        "MONOCHROME2" if greys.rising else "MONOCHROME1",
        bits_allocated=8 * mammogram.pixels.itemsize,
        coordinate_system="PATIENT",
        study_instance_uid=stand_in.StudyInstanceUID,
        series_instance_uid=derived_uid("captures", image.key),
        series_number=1,
        sop_instance_uid=capture_uid(image, mammogram.frame),
        instance_number=mammogram.frame + 1,
        patient_orientation=("A", "F"),
        pixel_spacing=image.spacing_mm,
        **PRODUCT,
    )
    capture.PatientOrientation = ""  # unknown, which the constructor does not allow
    capture.Laterality = image.side
    capture.update(_window((tone.centre - greys.intercept) / greys.slope + 0.5, tone.width / abs(greys.slope) + 1))
    copy_patient_and_study(stand_in, capture)
    return capture
