"""The `wavelet` set: which family of features is measured on which band.

Two levels of the transform give 17 bands, and three maps in 0..1 sum them up: `low1` is half the first low-pass band,
and `detail1` and `detail2` are the summed magnitudes of a level's eight detail bands, scaled to a mean of 0.4 and
clipped.
"""

import numpy as np
from numpy.typing import NDArray

from mammoview.features.feature_set import FeatureSet
from mammoview.features.wavelet.operators import Stack
from mammoview.features.wavelet.preparation import denoise, enhance
from mammoview.features.wavelet.radon import RADON_NAMES, radon_features
from mammoview.features.wavelet.statistics import FLAT, HISTOGRAM_NAMES, MOMENTS, moments, multiresolution_histograms
from mammoview.features.wavelet.tamura import TAMURA_NAMES, tamura_features
from mammoview.features.wavelet.transform import BANDS, analyse
from mammoview.features.wavelet.zernike import ZERNIKE_NAMES, zernike_features
from mammoview.imaging.resampling import resize

SIZE = 128
_WRAPPED = 2  # coefficients at each end of a band that mix the patch's opposite edges
_MEAN_DETAIL = 0.4  # where the mean of a map of details is put
_AT_ONCE = 8  # patches; their bands stay in the processor's cache

_BAND_NAMES = (*(f"band{level}_{down}{across}" for level in (1, 2) for down, across in BANDS[1:]), "band2_00")
_MAP_NAMES = ("low1", "detail1", "detail2")
_FAMILIES = (
    (HISTOGRAM_NAMES, multiresolution_histograms),
    (TAMURA_NAMES, tamura_features),
    (RADON_NAMES, radon_features),
    (ZERNIKE_NAMES, zernike_features),
)
NAMES = (
    *(f"wavelet_{band}_{moment}" for band in _BAND_NAMES for moment in MOMENTS),
    *(f"wavelet_{image}_{name}" for image in _MAP_NAMES for names, _ in _FAMILIES for name in names),
)


def decompose(patches: Stack) -> tuple[list[NDArray[np.float32]], list[Stack]]:
    """The 17 bands as (patches, bands, values) arrays, details as magnitudes; and the three maps, each in 0..1."""
    inner = slice(_WRAPPED, -_WRAPPED)
    low, lows, details = enhance(denoise(patches)), [], []
    for _ in range(2):
        bands = analyse(low)
        low = bands[:, 0, 0]
        lows.append(low[:, inner, inner])
        magnitudes = np.abs(bands[..., inner, inner], order="C")
        details.append(magnitudes.reshape(len(patches), len(BANDS), *magnitudes.shape[-2:])[:, 1:])
    bands_of_values = [group.reshape(len(patches), group.shape[1], -1) for group in (*details, lows[1][:, None])]
    # The low-pass filter doubles a patch's values.
    return bands_of_values, [np.clip(lows[0] / 2, 0, 1), *(_relative(group.sum(axis=1)) for group in details)]


def _relative(magnitudes: Stack) -> Stack:
    means = magnitudes.mean(axis=(1, 2), keepdims=True)
    return np.asarray(np.minimum(magnitudes * _MEAN_DETAIL / np.where(means > FLAT, means, np.float32(np.inf)), 1))


def _describe_maps(*maps: Stack) -> list[NDArray[np.float64]]:
    """Maps of one size go through the families together."""
    together = np.concatenate(maps)
    return np.split(np.hstack([family(together) for _, family in _FAMILIES]), len(maps))


def _compute(patches: Stack) -> NDArray[np.float64]:
    table = np.empty((len(patches), len(NAMES)))
    for start in range(0, len(patches), _AT_ONCE):
        some = patches[start : start + _AT_ONCE]
        if some.shape[1:] != (SIZE, SIZE):
            some = np.stack([resize(patch, SIZE, SIZE) for patch in some])
        bands, (low1, detail1, detail2) = decompose(np.array(some, np.float32))
        columns = [moments(group).reshape(len(some), -1) for group in bands]
        columns += _describe_maps(low1, detail1) + _describe_maps(detail2)
        table[start : start + _AT_ONCE] = np.hstack(columns)
    return table


WAVELET = FeatureSet(NAMES, 1, _compute)
