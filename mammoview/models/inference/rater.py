"""What every kind of model can do with images."""

from collections.abc import Sequence
from typing import Protocol

from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.reviews.prediction import Prediction

View = tuple[Mammogram, Box | None]  # without a box, the image is a ready patch


class Rater(Protocol):
    """Making one fails if the model cannot read images."""

    @property
    def needs_breast(self) -> bool:
        """Whether it has no answer for a ready patch."""

    def prepare(self, mammogram: Mammogram) -> None:
        """Does now what the first ROI on this image would otherwise wait for."""

    def rate(self, views: Sequence[View], description: Sequence[str]) -> Prediction:
        """One answer for the views of a finding, given the reader's margin and shape, if any."""
