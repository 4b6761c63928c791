"""Normal structures that look like masses. They lower a mark's score but never bar it, as masses lie there too."""

import numpy as np
from scipy import ndimage

from mammoview.imaging.breast import BreastMask
from mammoview.imaging.geometry import Box, Point
from mammoview.imaging.landmarks import Landmarks
from mammoview.imaging.mammogram import Mammogram

_MUSCLE, _NIPPLE, _TURNED_NIPPLE = 1.0, 1.5, 2.0  # in log odds
_NIPPLE_MM = 10.0
# How well a measure fits a nipple that is not in profile: the points of a graph, and its heights there.
_BELOW_TIP_MM = (5, 10, 26, 32), (0, 1, 1, 0)
_BELOW_SKIN_MM = (10.5, 13), (1, 0)
_DIAMETER_MM = (6, 8, 13, 16), (0, 1, 1, 0)
_MALIGNANT_LOGIT = (-2, -0.5), (1, 0)


def explained_by_anatomy(mammogram: Mammogram, landmarks: Landmarks | None, box: Box, malignant: float) -> float:
    """The log odds of a mass that the nipple or a node on the muscle explains. `malignant` is the network's logit."""
    breast = mammogram.breast
    explained = _MUSCLE * (breast.share(box) - breast.share(box, of_tissue=True))
    if landmarks:
        offset_mm = np.subtract(box.centre, landmarks.nipple) * mammogram.nominal_spacing_mm[::-1]
        in_profile = np.exp(-(offset_mm @ offset_mm) / _NIPPLE_MM**2)
        turned = _like_turned_nipple(mammogram, landmarks, box, malignant)
        explained += max(_NIPPLE * in_profile, _TURNED_NIPPLE * turned)
    return float(explained)


def _like_turned_nipple(mammogram: Mammogram, landmarks: Landmarks, box: Box, malignant: float) -> float:
    """From 0 to 1. A nipple out of profile is a smooth disc by the skin, below the tip of an oblique view's outline."""
    breast, across = mammogram.breast, mammogram.nominal_spacing_mm[1]
    if np.array_equal(breast.tissue, breast.mask):  # no muscle, so no oblique view
        return 0.0
    return float(
        np.interp(-landmarks.place(*box.centre)[1] * across, *_BELOW_TIP_MM)
        * np.interp(_below_skin(breast, box.centre) * across, *_BELOW_SKIN_MM)
        * np.interp(box.width * across, *_DIAMETER_MM)
        * np.interp(malignant, *_MALIGNANT_LOGIT)
    )


def _below_skin(breast: BreastMask, point: Point) -> float:
    """A point's distance from the skin, in pixel widths. The outline at the chest wall is no skin."""
    inwards = np.s_[:, :: -1 if breast.chest_wall == "left" else 1]
    depths = ndimage.distance_transform_edt(np.logical_or.accumulate(breast.mask[inwards], axis=1)[inwards])
    cell = np.divide(point[::-1], breast.cell)[:, None] - 0.5
    return float(ndimage.map_coordinates(depths, cell, order=1, mode="nearest")[0] * breast.cell[1])
