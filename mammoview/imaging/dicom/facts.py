"""From DICOM tags to a header: who, which side and view, and how large a pixel is."""

import re

from pydicom import uid

from mammoview.core.errors import InputError
from mammoview.imaging.dicom.file import DicomFile
from mammoview.imaging.dicom.tags import Tags
from mammoview.imaging.header import ASPECT_RANGE, Header, Spacing
from mammoview.imaging.names import with_view_in

# Beyond these, a file's numbers are wrong: no mammography unit has such a pixel, detector or magnification stand.
MIN_SPACING_MM = 0.005
MAX_FIELD_MM = 450
MAGNIFICATION_RANGE = (1.0, 3.0)

# Each view's SNOMED RT code (as scheme SRT or the older SNM3), its SNOMED CT code, and its names in letters alone.
VIEWS = {
    "CC": ("R-10242", "399162004", "CRANIOCAUDAL"),
    "MLO": ("R-10226", "399368009", "MEDIOLATERALOBLIQUE"),
    "ML": ("R-10224", "399260004", "MEDIOLATERAL"),
    "LM": ("R-10228", "399352003", "LATEROMEDIAL"),
    "LMO": ("R-10230", "399099002", "LATEROMEDIALOBLIQUE"),
    "FB": ("R-10244", "399196006", "CAUDOCRANIAL"),
    "SIO": ("R-102D0", "399188001", "SUPEROLATERALTOINFEROMEDIALOBLIQUE"),
    "ISO": ("R-40AAA", "441555000", "INFEROMEDIALTOSUPEROLATERALOBLIQUE"),
    "XCC": ("R-102CF", "399265009", "EXAGGERATEDCRANIOCAUDAL"),
    "XCCL": ("R-1024A", "399192008", "Y-X1770", "CRANIOCAUDALEXAGGERATEDLATERALLY"),
    "XCCM": ("R-1024B", "399101009", "Y-X1771", "CRANIOCAUDALEXAGGERATEDMEDIALLY"),
}
_VIEW_BY_ALIAS = {alias: view for view, aliases in VIEWS.items() for alias in (view, *aliases)}
_DIGITAL_CLASSES = (
    uid.DigitalMammographyXRayImageStorageForPresentation,
    uid.DigitalMammographyXRayImageStorageForProcessing,
    uid.BreastTomosynthesisImageStorage,
)


def header_of(file: DicomFile) -> Header:
    tags = Tags(file.tags)
    rows, columns = int(tags.number("Rows", 0)), int(tags.number("Columns", 0))
    if not file.pixel_options:
        raise InputError(f"{file.path}: this DICOM file has no pixels; it is truncated, or is a report or an index.")
    sop_class = tags.text("SOPClassUID")
    side = tags.text("FrameLaterality", "ImageLaterality", "Laterality")[:1].upper()
    view, modifiers = _view(tags)
    spacing, source = _spacing(tags, rows, columns)
    vertical, horizontal = spacing or _pair(tags, "PixelAspectRatio") or (1, 1)
    date = re.fullmatch(r"(\d{4})\D?(\d\d)\D?(\d\d)", tags.text("StudyDate", "AcquisitionDate", "ContentDate"))
    header = Header(
        file.path,
        rows,
        columns,
        frames=max(int(tags.number("NumberOfFrames", 1)), 1),
        patient=tags.text("PatientID") or None,
        patient_name=" ".join(tags.text("PatientName").replace("^", " ").split()),
        study_uid=tags.text("StudyInstanceUID"),
        study_date="-".join(date.groups()) if date else "",
        sop_uid=tags.text("SOPInstanceUID"),
        laterality=side if side in ("L", "R") else None,
        view=view,
        view_modifiers=modifiers,
        spacing_mm=spacing,
        spacing_source=source,
        aspect=vertical / horizontal,
        upside_down=_is_upside_down(tags, side),
        for_processing=tags.text("PresentationIntentType").upper() == "FOR PROCESSING"
        or sop_class == uid.DigitalMammographyXRayImageStorageForProcessing,
        synthetic=tags.text("SyntheticData") == "YES",
        is_dicom=True,
        digital=sop_class in _DIGITAL_CLASSES and tags.text("DetectorType") != "FILM",
        tomosynthesis=sop_class == uid.BreastTomosynthesisImageStorage or "TOMOSYNTHESIS" in tags.values("ImageType"),
        modality=tags.text("Modality"),
    )
    return header if header.laterality and view else with_view_in(header, tags.text("SeriesDescription"))


def _view(tags: Tags) -> tuple[str | None, tuple[str, ...]]:
    code = next((Tags(item) for item in tags.values("ViewCodeSequence")), None)
    modifiers = [Tags(item).text("CodeMeaning") for item in code.values("ViewModifierCodeSequence")] if code else []

    def named(text: str) -> str | None:
        return _VIEW_BY_ALIAS.get(text) or _VIEW_BY_ALIAS.get(re.sub("[^A-Z]", "", text.upper()))

    view = (
        (code and (named(code.text("CodeValue")) or named(code.text("CodeMeaning"))))
        or named(tags.text("ViewPosition"))
        or named("".join(one) if len(one := tags.values("PatientOrientation")) == 1 else "")
    )
    return view, tuple(modifier.lower() for modifier in modifiers if modifier)


def _is_upside_down(tags: Tags, side: str) -> bool:
    """Down the image must lead to the feet or, seen from above, to the midline."""
    directions = tags.values("PatientOrientation")
    down = directions[1] if len(directions) == 2 else ""
    return "H" in down or ("F" not in down and side in ("L", "R") and side in down)


def _pair(tags: Tags, keyword: str) -> Spacing | None:
    numbers = tags.numbers(keyword)
    if not 1 <= len(numbers) <= 2 or min(numbers) <= 0:
        return None
    return (numbers[0], numbers[-1]) if ASPECT_RANGE[0] <= numbers[0] / numbers[-1] <= ASPECT_RANGE[1] else None


def _spacing(tags: Tags, rows: int, columns: int) -> tuple[Spacing | None, str]:
    stated, imager = _pair(tags, "PixelSpacing"), _pair(tags, "ImagerPixelSpacing")
    # A Pixel Spacing that merely repeats the imager's has not been calibrated.
    if stated and (tags.text("PixelSpacingCalibrationType") or (imager and stated != imager)):
        spacing, source = stated, "calibrated pixel spacing"
    elif imager:
        factor = tags.number("EstimatedRadiographicMagnificationFactor", 1)
        if not MAGNIFICATION_RANGE[0] <= factor <= MAGNIFICATION_RANGE[1]:
            return None, f"the file's magnification factor of {factor:g} is not credible"
        spacing = imager[0] / factor, imager[1] / factor
        source = "detector spacing" + (f" over a magnification of {factor:g}" if factor > 1 else ", uncorrected")
    elif stated:
        spacing, source = stated, "pixel spacing"
    elif scanned := _pair(tags, "NominalScannedPixelSpacing"):
        spacing, source = scanned, "the film scanner's spacing"
    else:
        return None, Header.spacing_source
    field = max(rows * spacing[0], columns * spacing[1])
    if field > MAX_FIELD_MM or min(spacing) < MIN_SPACING_MM:
        return None, f"the file's spacing is not credible: it makes the image {field / 10:.3g} cm long"
    return spacing, source
