"""Reading a 12 MP film and cutting a patch from it, against pydicom's own decoders and scikit-image."""

from collections.abc import Iterator
from dataclasses import replace

import pydicom
from skimage.transform import resize

from benchmarks.harness import Measurement, real_data, seconds
from mammoview.imaging.geometry import Box
from mammoview.imaging.patches import cut_patch, patch_box
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.recipe import Recipe

ROI_PIXELS = 300 * 300  # at scale 1


def measure(scale: int) -> Iterator[Measurement]:
    path = min((real_data() / "cbis-exams").rglob("*.dcm"))
    film, recipe = read_mammogram(path), Recipe()
    if scale == 1:
        ours = seconds(lambda: read_mammogram(path))
        theirs = seconds(lambda: pydicom.pixels.pixel_array(path, decoding_plugin="pydicom"), 3)
        yield Measurement("Reading a 12 MP RLE DICOM file", 1000 * ours, "ms", "pydicom", 1000 * theirs, 2)
        yield Measurement("Finding its breast and muscle", 1000 * seconds(lambda: replace(film).breast), "ms")

    side = (ROI_PIXELS * scale) ** 0.5
    roi = Box.centred(*film.bounds.centre, side, side)
    area = patch_box(film, roi, recipe)
    crop = film.pixels[round(area.y) : round(area.bottom), round(area.x) : round(area.right)]
    ours = seconds(lambda: cut_patch(film, roi, recipe), 25)
    theirs = seconds(lambda: resize(crop, (recipe.size, recipe.size), order=3, anti_aliasing=True))
    yield Measurement("Cutting a patch from a 12 MP film", 1000 * ours, "ms", "scikit-image", 1000 * theirs, 2)
