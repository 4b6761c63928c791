"""What is known of an image without decoding its pixels, and which images form an exam."""

from dataclasses import dataclass
from pathlib import Path

from mammoview.core.errors import InputError

MAX_PIXELS = 120_000_000
MAX_FRAMES = 2_000
ASPECT_RANGE = (0.1, 10.0)

Spacing = tuple[float, float]  # vertical, horizontal


@dataclass(frozen=True)
class Header:
    """None, or empty text, stands for what the file does not say."""

    path: Path
    rows: int
    columns: int
    frames: int = 1
    patient: str | None = None
    patient_name: str = ""
    study_uid: str = ""  # the same for all views of an exam; not always a DICOM UID
    study_date: str = ""  # 2024-12-31
    sop_uid: str = ""
    laterality: str | None = None  # L or R
    view: str | None = None  # CC, MLO, ML...
    view_modifiers: tuple[str, ...] = ()  # such as magnification or spot compression
    spacing_mm: Spacing | None = None
    spacing_source: str = "the file gives no spacing"  # how the spacing was derived, or why there is none
    aspect: float = 1.0  # a pixel's height over its width
    upside_down: bool = False
    for_processing: bool = False
    synthetic: bool = False
    is_dicom: bool = False
    digital: bool = False  # from a digital detector, not scanned film
    tomosynthesis: bool = False
    modality: str = ""

    def __post_init__(self) -> None:
        if min(self.rows, self.columns, self.frames) < 1:
            raise InputError(f"{self.path}: the image has no pixels.")
        if self.rows * self.columns > MAX_PIXELS:
            raise InputError(
                f"{self.path}: {self.columns:,} × {self.rows:,} pixels is over the limit of {MAX_PIXELS:,} in a frame."
            )
        if self.frames > MAX_FRAMES:
            raise InputError(f"{self.path}: {self.frames:,} frames is over the limit of {MAX_FRAMES:,}.")
        low, high = ASPECT_RANGE
        if not low <= self.aspect <= high:
            raise InputError(f"{self.path}: a pixel's aspect must be from {low:g} to {high:g}, not {self.aspect:g}.")

    @property
    def exam(self) -> tuple[str, str]:
        """Equal for the images of one exam. An image that names neither patient nor study is an exam of its own."""
        if not self.patient and not self.study_uid:
            return "", str(self.path)
        return self.patient or "", self.study_uid or self.study_date
