"""DICOM files of generated pixels, for the phantom exam and for checking the decoders."""

from pathlib import Path

from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.valuerep import format_number_as_ds

from mammoview.core.files import atomic_write
from mammoview.imaging.dicom.facts import VIEWS
from mammoview.imaging.header import Spacing
from mammoview.imaging.tones import Pixels

_VIEW_NAMES = {"CC": "cranio-caudal", "MLO": "medio-lateral oblique"}


def mammogram_dataset(pixels: Pixels, laterality: str, view: str, spacing_mm: Spacing) -> Dataset:
    """A view of the synthetic patient's one exam, with 12-bit pixels."""

    def named_uid(*names: str) -> uid.UID:
        return uid.generate_uid(entropy_srcs=["MammoView phantom", *names])

    view_code = _code(VIEWS[view][1], _VIEW_NAMES[view])
    view_code.ViewModifierCodeSequence = []
    dataset = dataset_of(
        SOPClassUID=uid.DigitalMammographyXRayImageStorageForPresentation,
        SOPInstanceUID=named_uid("image", laterality, view, str(pixels.shape)),
        SeriesInstanceUID=named_uid("series"),
        StudyInstanceUID=named_uid("study"),
        SyntheticData="YES",
        PatientID="PHANTOM",
        PatientName="Synthetic^Phantom",
        Modality="MG",
        Manufacturer="MammoView",
        ImageType=["DERIVED", "SECONDARY"],
        PresentationIntentType="FOR PRESENTATION",
        ImageLaterality=laterality,
        ViewPosition=view,
        ViewCodeSequence=[view_code],
        AnatomicRegionSequence=[_code("76752008", "Breast")],
        PatientOrientation=[
            "A" if laterality == "L" else "P",
            "F" * (view == "MLO") + ("R" if laterality == "L" else "L"),
        ],
        ImagerPixelSpacing=[format_number_as_ds(float(side)) for side in spacing_mm],
        WindowCenter=[1800, 1900, 1800],
        WindowWidth=[3400, 2400, 4400],
        WindowCenterWidthExplanation=["NORMAL", "HARDER", "SOFTER"],
    )
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.set_pixel_data(pixels, "MONOCHROME2", min(12, 8 * pixels.itemsize), generate_instance_uid=False)
    return dataset


def write_dicom(path: Path, dataset: Dataset) -> None:
    with atomic_write(path) as stream:
        dataset.save_as(stream, enforce_file_format=True)


def dataset_of(**tags: object) -> Dataset:
    dataset = Dataset()
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    return dataset


def _code(value: str, meaning: str) -> Dataset:
    return dataset_of(CodeValue=value, CodingSchemeDesignator="SCT", CodeMeaning=meaning)
