"""Whether an image could be a mammogram at all, by its header and by the texture of its greys."""

from functools import lru_cache

import numpy as np
from scipy.ndimage import binary_erosion

from mammoview.imaging.breast import OVERVIEW_SIZE, BreastMask
from mammoview.imaging.mammogram import Mammogram

_X_RAY = ("", "MG", "RG", "OT", "CR", "DX", "SC")  # scanned film goes by several names
# Steps between neighbouring cells of an overview, as shares of its range of greys.
_RIM_CELLS = 4
_MIN_INTERIOR = 0.01
_MAX_EDGE_IN_BREAST = 0.29
_MAX_EDGE_IN_PATCH = 0.42
_MAX_FLAT_SHARE = 0.6
_SOFT_EDGE = 0.22
_MAX_GRAIN = 0.19
_MIN_VARIETY, _TISSUE_VARIETY, _MAX_VARIETY = 1.8, 8, 12  # a strong step over a typical one


def why_not_a_mammogram(mammogram: Mammogram) -> str | None:
    """A clause that names the sign against it, or None for a whole image that may be one."""
    # The whole breast's mask spreads over a photograph's shadows, which would hide its hard edges.
    return _sign_in_header(mammogram) or _sign_in_breast(mammogram.recipe_breast)


def why_not_a_patch(mammogram: Mammogram) -> str | None:
    """The same for an image that is given as a ready patch, and so is all tissue."""
    overview = mammogram.resample(mammogram.bounds, OVERVIEW_SIZE, OVERVIEW_SIZE, mammogram.recipe_tone)
    return _sign_in_header(mammogram) or _sign_in_greys(overview, np.ones(overview.shape, bool), _MAX_EDGE_IN_PATCH)


def _sign_in_header(mammogram: Mammogram) -> str | None:
    if mammogram.header.modality not in _X_RAY:
        return f"its modality is {mammogram.header.modality}"
    return "it is in colour" if mammogram.coloured else None


@lru_cache(maxsize=8)  # every ROI on an image asks
def _sign_in_breast(breast: BreastMask) -> str | None:
    return _sign_in_greys(breast.overview, breast.mask, _MAX_EDGE_IN_BREAST)


def _sign_in_greys(overview: np.ndarray, mask: np.ndarray, max_edge: float) -> str | None:
    """Tissue is soft and uneven: photographs, print and noise have hard edges, and drawings have flat fields."""
    interior = binary_erosion(mask, iterations=_RIM_CELLS)
    if interior.mean() < _MIN_INTERIOR:
        return "no breast was found in it"
    steps = _steps(overview)[interior]
    typical, strong = np.percentile(steps, (50, 98))
    if (steps < 1e-4).mean() > _MAX_FLAT_SHARE or strong < _MIN_VARIETY * typical < max_edge:
        return "it has no texture"
    # A steep tone curve hardens a film's edges, and the square root undoes that.
    if _has_hard_edges(steps, max_edge) and _has_hard_edges(_steps(np.sqrt(overview))[interior], max_edge):
        return "it is full of hard edges"
    return None


def _has_hard_edges(steps: np.ndarray, max_edge: float) -> bool:
    typical, strong = np.percentile(steps, (50, 98))
    # A digital detector's processing strengthens all steps alike, and tissue stays less grainy than noise.
    if typical < _MAX_GRAIN and strong < _TISSUE_VARIETY * typical:
        return False
    return bool(strong > min(max_edge, max(_SOFT_EDGE, _MAX_VARIETY * typical)))


def _steps(image: np.ndarray) -> np.ndarray:
    low, high = np.percentile(image, (1, 99))
    return np.asarray(
        np.hypot(np.diff(image, axis=0, append=0), np.diff(image, axis=1, append=0)) / (high - low + 1e-6)
    )
