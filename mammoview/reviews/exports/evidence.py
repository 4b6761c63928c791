"""The images to which a structured report refers, with the patient and study tags that it copies from them."""

import re
from pathlib import Path

import highdicom as hd
import numpy as np
from pydicom import Dataset, uid

from mammoview import __version__
from mammoview.imaging.dicom.file import open_dicom
from mammoview.imaging.dicom.tags import Tags
from mammoview.imaging.dicom.writing import dataset_of, derived_uid
from mammoview.imaging.reading import read_header, read_mammogram
from mammoview.reviews.document import Exam, ImageRecord

PRODUCT = {"manufacturer": "MammoView", "software_versions": __version__, "specific_character_set": "ISO_IR 192"}
_COPIED = {  # with the form that a value must have; any other is left empty
    "PatientBirthDate": r"\d{8}",
    "PatientSex": r"[MFO]",
    "StudyDate": r"\d{8}",
    "StudyTime": r"\d\d(\d\d(\d\d(\.\d{1,6})?)?)?",
    "StudyID": r".{,16}",
    "AccessionNumber": r".{,16}",
}


def evidence_for(exam: Exam, image: ImageRecord) -> Dataset:
    """A stand-in for the source with all that a report needs, or a whole Secondary Capture if the source has no UID."""
    source = Tags(Dataset())
    if read_header(image.path).is_dicom:
        with open_dicom(image.path) as file:
            source = Tags(file.tags)
    evidence = dataset_of(
        PatientID=one_line(source.text("PatientID") or exam.patient),
        PatientName=person_name(source.text("PatientName")),
        StudyInstanceUID=source.text("StudyInstanceUID") or derived_uid("study", exam.key),
        SeriesInstanceUID=source.text("SeriesInstanceUID") or derived_uid("series", image.key),
        SOPInstanceUID=source.text("SOPInstanceUID"),
        SOPClassUID=source.text("SOPClassUID") or uid.SecondaryCaptureImageStorage,
        **{
            keyword: text if re.fullmatch(form, text := source.text(keyword)) else ""
            for keyword, form in _COPIED.items()
        },
    )
    return evidence if evidence.SOPInstanceUID else _capture(evidence, image)


def capture_path(report: Path, image: ImageRecord) -> Path:
    return report.with_name(f"{report.stem}-image-{image.key[:12]}.dcm")


def one_line(text: str) -> str:
    """As DICOM's short texts must be: at most 64 bytes, without control characters or the separator of values."""
    return re.sub(r"[\x00-\x1f\x7f\\]", " ", text).encode(errors="replace")[:64].decode(errors="ignore").strip()


def person_name(text: str) -> str:
    """A name of one part ends in a caret, or readers take it for several parts run together."""
    parts = one_line(text.partition("=")[0] or text.replace("=", " ")).split("^")[:5]
    return "^".join(parts) if len(parts) > 1 or not parts[0] else f"{parts[0].encode()[:63].decode(errors='ignore')}^"


def _capture(evidence: Dataset, image: ImageRecord) -> Dataset:
    mammogram = read_mammogram(image.path)
    capture: Dataset = hd.sc.SCImage(
        np.ascontiguousarray(mammogram.pixels),
        "MONOCHROME2" if mammogram.greys.rising else "MONOCHROME1",
        bits_allocated=8 * mammogram.pixels.itemsize,
        coordinate_system="PATIENT",
        study_instance_uid=evidence.StudyInstanceUID,
        series_instance_uid=derived_uid("captures", image.key),
        series_number=1,
        sop_instance_uid=derived_uid("capture", image.key),
        instance_number=1,
        patient_orientation=("A", "F"),
        pixel_spacing=image.spacing_mm,
        **PRODUCT,
    )
    capture.PatientOrientation = ""  # unknown, which the constructor does not allow
    capture.Laterality = image.side
    for keyword in ("PatientID", "PatientName", *_COPIED):
        capture[keyword] = evidence[keyword]
    return capture
