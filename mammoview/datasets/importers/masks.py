"""From the mask of a lesion to its box on the film."""

import re
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mammoview.core.errors import InputError, explain
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Case, Skipped
from mammoview.datasets.checks.pictures import is_mask
from mammoview.datasets.extraction.film_work import Film, for_each_case
from mammoview.datasets.importers.boxes import fitted
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.reading import read_header

# What a mask's path has beyond its film's: `a_Mask.jpg`, `a_seg_2.png`, `mask_a.png`, `masks/a.png`.
_WORD = r"(mask|seg|segmentation|gt|ground[-_ ]?truth|roi|label|annotation)s?"
_MASK_WORDS = re.compile(rf"[-_. ]{_WORD}([-_ ]?\d+)?$|(?<![^/]){_WORD}[-_/]", re.IGNORECASE)

IMAGE_FOLDER = re.compile(r"(?<![^/])(images?|imgs?)/", re.IGNORECASE)
_CELLS = 30  # along a film. Pieces in neighbouring cells, as the specks of a cluster, are one region


class Mask(NamedTuple):
    """A mask's size, and the box of each of its regions that lie apart."""

    regions: tuple[Box, ...]
    width: int
    height: int

    def apart(self) -> list["Mask"]:
        return [self._replace(regions=(region,)) for region in self.regions]


Outlines = dict[Path, tuple[Mask | Skipped, Case | None]]  # by its file, each mask with its film


def read_masks(files: Sequence[Case], jobs: int, progress: Progress) -> dict[Path, Mask | Skipped | None]:
    """What each file holds, told by its content: a mask, something unusable, or None for a picture."""
    return {files[index].image: mask for index, mask in for_each_case(_mask, files, jobs, progress, "Reading masks")}


def masks_among(files: Sequence[Case], jobs: int, progress: Progress) -> Outlines:
    """Those of a folder's files that are named as masks are and hold no picture, each with its film if that is there.

    Ids are paths within the folder. Unless some mask has its film, there are none.
    """
    names = {file.image: IMAGE_FOLDER.sub("", file.id.removesuffix(file.image.suffix)) for file in files}
    named = [file for file in files if _MASK_WORDS.search(names[file.image])]
    masks = {image: mask for image, mask in read_masks(named, jobs, progress).items() if mask}
    films = {names[file.image]: file for file in files if file.image not in masks}

    def film_of(name: str) -> Case | None:
        shortened = (name[: word.start()] + name[word.end() :] for word in _MASK_WORDS.finditer(name))
        return next(filter(None, map(films.get, (*shortened, _MASK_WORDS.sub("", name)))), None)

    paired = {image: (mask, film_of(names[image])) for image, mask in masks.items()}
    return paired if any(isinstance(mask, Mask) and film for mask, film in paired.values()) else {}


def on_film(case: Case, mask: Mask) -> Case | Skipped:
    """The case with the box round the mask."""
    drawn = Box.around(corner for box in mask.regions for corner in ((box.x, box.y), (box.right, box.bottom)))
    try:
        box = fitted(drawn, mask.width, mask.height, read_header(case.image))
    except (InputError, OSError) as error:
        return Skipped(case.id, f"its mask cannot be used: {explain(error).removesuffix('.')}")
    return replace(case, box=Box(*map(round, astuple(box))), rescaled=box != drawn)


def _mask(film: Film, _: Case) -> Mask | None:
    found = film.remember("regions of a mask", compute=_regions)
    return found and Mask(tuple(Box(*region) for region in found[0]), *found[1:])


def _regions(image: Mammogram) -> tuple[list[tuple[int, ...]], int, int] | None:
    """Each region's left, top, width and height, and then the mask's width and height."""
    from scipy import ndimage  # slow to import

    low, high = image.value_range
    if not is_mask(image):
        return None
    if low == high:
        raise InputError(f"{image.header.path}: the mask is empty.")
    inside = image.pixels > (low + high) // 2
    rows, columns = np.divmod(np.flatnonzero(inside), inside.shape[1])
    cell = max(inside.shape) // _CELLS + 1
    touched = np.zeros((_CELLS, _CELLS), bool)
    touched[rows // cell, columns // cell] = True
    numbered, count = ndimage.label(touched, np.ones((3, 3)))
    owners = numbered[rows // cell, columns // cell]
    regions = ((columns[owners == number], rows[owners == number]) for number in range(1, count + 1))
    boxes = [(x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1) for x, y in regions]
    return [tuple(map(int, box)) for box in boxes], inside.shape[1], inside.shape[0]
