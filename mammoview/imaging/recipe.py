"""The settings of the one road from an ROI to its patch. Models and feature tables record them."""

from dataclasses import dataclass

from mammoview.core.errors import InputError

MAX_PATCH_SIZE = 1024


@dataclass(frozen=True)
class Recipe:
    size: int = 128  # the patch's side, in its own pixels
    margin: float = 0.25  # added on each side, as a share of the ROI's longer side
    # 128 pixels of 0.2 mm: no patch shows finer detail than the coarsest public films hold.
    minimum_mm: float = 25.6
    normalise: bool = True

    def __post_init__(self) -> None:
        if not (16 <= self.size <= MAX_PATCH_SIZE and 0 <= self.margin <= 4 and 0 <= self.minimum_mm <= 500):
            raise InputError(
                f"A recipe needs a size of 16 to {MAX_PATCH_SIZE}, a margin of 0 to 4 and a minimum of 0 to 500 mm."
            )
