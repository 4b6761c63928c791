"""Whether the network has learned that a digital image means cancer, as all its digital examples are cancers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.special import expit
from skimage.exposure import match_histograms

from mammoview.features.deep.mammography.roi import read_roi
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.patches import default_box
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.resampling import resize
from training.scoring.marks import Figure, mean_of
from training.scoring.truth import Film

_DETAIL_MM, _DETAIL_GAIN = 4.0, 1.5
_TRIES = 50


def shortcut_figures(scanned: Sequence[Film], digital: Sequence[Film]) -> Iterator[Figure]:
    random = np.random.default_rng(0)
    for name, films in (("scanned", scanned[::2]), ("digital", digital)):
        chances = []
        for film in films:
            mammogram = read_mammogram(film.path, aspect=film.aspect)
            if box := _normal_box(film, mammogram, random):
                reading = read_roi(mammogram, box)
                chances.append((film, expit(reading.lesion) * expit(reading.malignant)))
        yield mean_of(f"chance of cancer given to normal tissue, {name}", chances)
    # A shortcut would raise both kinds. Lost detail moves both towards the middle.
    for name, malignant in (("benign masses", False), ("cancers", True)):
        before, after = [], []
        for index, film in enumerate(film for film in scanned if film.lesions[0].malignant == malignant):
            mammogram = read_mammogram(film.path, aspect=film.aspect)
            disguised = _made_digital(mammogram, read_mammogram(digital[index % len(digital)].path))
            for chances, image in ((before, mammogram), (after, disguised)):
                chances.append((film, expit(read_roi(image, film.lesions[0].box).malignant)))
        yield mean_of(f"chance of cancer given to {name}, scanned", before)
        yield mean_of(f"chance of cancer given to {name}, made to look digital", after)


def _normal_box(film: Film, mammogram: Mammogram, random: np.random.Generator) -> Box | None:
    breast = mammogram.breast
    outline = read_mammogram(film.outline).pixels if film.outline else np.zeros_like(mammogram.pixels)
    for y, x in (random.choice(np.argwhere(breast.tissue), _TRIES) + 0.5) * breast.cell:
        box = default_box(mammogram, x, y)
        outlined = outline[int(box.y) : int(box.bottom), int(box.x) : int(box.right)].any()
        boxed = not film.outline and any(box.overlaps(lesion.box) for lesion in film.lesions)
        if breast.share(box) > 0.95 and not outlined and not boxed:
            return box
    return None


def _made_digital(scanned: Mammogram, model: Mammogram) -> Mammogram:
    """With a digital image's coarser pixels, local contrast and histogram, by another method than training uses."""
    spacing = np.array(scanned.nominal_spacing_mm)
    coarse = np.rint(scanned.pixels.shape * spacing / model.nominal_spacing_mm).astype(int).tolist()
    greys = resize(resize(scanned.pixels, *coarse, sharp=True), *scanned.pixels.shape, sharp=True)
    greys += _DETAIL_GAIN * (greys - ndimage.gaussian_filter(greys, _DETAIL_MM / spacing))
    inside, reference = (resize(image.breast.mask, *image.pixels.shape) > 0.5 for image in (scanned, model))
    pixels = np.zeros_like(scanned.pixels)
    pixels[inside] = match_histograms(greys[inside], model.pixels[reference].astype(np.float32))
    return replace(scanned, pixels=pixels)
