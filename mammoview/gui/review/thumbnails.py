"""The small pictures of the worklist's rows and of the selected finding, turned as their images hang."""

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QImage

from mammoview.gui.common.context import AppContext
from mammoview.gui.common.thumbnails import Thumbnails
from mammoview.gui.review.viewer.picture_loader import PictureLoader
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.orientation import hanging_flips
from mammoview.imaging.tones import Floats
from mammoview.reviews.document import ImageRecord
from mammoview.reviews.identity import read_listed

_EXAM_SIDE, _FINDING_SIDE = 88, 192
_SPAN = 1.5  # of the ROI's size


class ExamThumbnails(Thumbnails):
    """Shrinks images as they hang, while nothing more urgent is being decoded."""

    def __init__(self, context: AppContext, loader: PictureLoader, parent: QObject) -> None:
        super().__init__(context, parent, lambda: loader.busy)
        self._loader = loader
        loader.changed.connect(self.resume)

    def of(self, image: ImageRecord) -> QImage | None:
        def make() -> Floats:
            picture = self._loader.picture(image, frame := image.middle_frame)
            return _shrunk(picture.mammogram if picture else read_listed(image, frame), image.side)

        return self.get((image.key, image.path, image.side, image.aspect), make)


def _shrunk(mammogram: Mammogram, side: str) -> Floats:
    box = mammogram.breast.box
    height, width = box.height * mammogram.aspect, box.width
    rows, columns = (max(round(_EXAM_SIDE * length / max(height, width)), 1) for length in (height, width))
    return _as_hung(mammogram.resample(box, rows, columns, mammogram.tone), mammogram, side)


def thumbnail_of(mammogram: Mammogram, box: Box, side: str = "") -> Floats:
    """A square round the ROI. It is black beyond the image, where a patch is mirrored."""
    width = _SPAN * max(box.width, box.height * mammogram.aspect, 1)
    square = Box.centred(*box.centre, width, width / mammogram.aspect)
    steps = (np.arange(_FINDING_SIDE) + 0.5) / _FINDING_SIDE
    xs, ys = square.x + steps * square.width, square.y + steps * square.height
    real = np.outer((ys >= 0) & (ys <= mammogram.header.rows), (xs >= 0) & (xs <= mammogram.header.columns))
    picture = np.where(real, mammogram.resample(square, _FINDING_SIDE, _FINDING_SIDE, mammogram.tone), np.float32(0))
    return _as_hung(picture, mammogram, side or mammogram.header.laterality)


def _as_hung(greys: Floats, mammogram: Mammogram, side: str | None) -> Floats:
    flips = hanging_flips(mammogram, side)
    return greys[:: -1 if flips.vertical else 1, :: -1 if flips.horizontal else 1]
