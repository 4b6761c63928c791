"""Compiles the kernels of the search for calcifications ahead of the first ROI."""

import numpy as np

from mammoview.detection.calcifications.specks import find_specks


def warm_up() -> None:
    find_specks(np.zeros((16, 16), np.float32), 0.1)
