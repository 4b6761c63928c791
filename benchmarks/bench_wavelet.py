"""The wavelet set against scikit-image's Radon transform and mahotas's Zernike moments."""

from collections.abc import Iterator

import mahotas
import numpy as np
from skimage.transform import radon

from benchmarks.harness import Measurement, real_data, seconds
from mammoview.features.wavelet.feature_set import WAVELET, decompose
from mammoview.features.wavelet.radon import ANGLES_DEGREES, radon_features
from mammoview.features.wavelet.zernike import DEGREE, zernike_features
from mammoview.imaging.patches import cut_patch
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.recipe import Recipe

PEER = "scikit-image + mahotas"
PEER_PATCHES = 16  # its time does not depend on how many there are
TARGET = 20


def peer_milliseconds(*stacks: np.ndarray) -> float:
    """For a patch, with our angles and degree; scikit-image's default of 180 angles would take it far longer."""

    def work() -> None:
        for stack in stacks:
            size = stack.shape[1]
            disc = np.hypot(*(np.mgrid[:size, :size] - size // 2)) <= size // 2
            for image in stack[:PEER_PATCHES]:
                radon(image * disc, ANGLES_DEGREES)
                mahotas.features.zernike_moments(image, size / 2, DEGREE)

    return 1000 * seconds(work, 3) / PEER_PATCHES


def measure(scale: int) -> Iterator[Measurement]:
    paths = sorted((real_data() / "cbis-patches").glob("*.png"))[-128 * scale :]
    patches = np.stack([cut_patch(read_mammogram(path), None, Recipe()) for path in paths])
    maps = decompose(patches)[1]
    each = 1000 / len(patches)
    whole = each * seconds(lambda: WAVELET.compute(patches))
    two_families = each * seconds(lambda: [(radon_features(stack), zernike_features(stack)) for stack in maps])
    one_band, same_maps = peer_milliseconds(patches), peer_milliseconds(*maps)
    yield Measurement("Whole wavelet set, a patch", whole, "ms", f"{PEER}, one full-size band", one_band, TARGET)
    yield Measurement("Its Radon and Zernike features", two_families, "ms", f"{PEER}, the same maps", same_maps, TARGET)
    yield Measurement("All five families against those two", whole, "ms", f"{PEER}, the same maps", same_maps)
