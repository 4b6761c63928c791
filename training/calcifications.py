"""Fits the network that tells specks of calcium from other peaks: `python -m training.calcifications DATA`.

It sees simulated specks only, planted in the real tissue of a few patients. `training.scoring` measures it.
"""

import argparse
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial import KDTree
from sklearn.neural_network import MLPClassifier

from mammoview.detection.calcifications.clusters import COARSEST_PIXEL_MM, PATCH_PIXEL_MM, picture_in, searched_cells
from mammoview.detection.calcifications.descriptors import describe_peaks
from mammoview.detection.calcifications.peaks import find_peaks
from mammoview.detection.calcifications.specks import fitted_films_path, weights_path
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.tones import Floats, Mask
from training.calcifications_planting import as_another_unit, plant, processed
from training.scoring.truth import Film, calcification_tiles, mias_films

_LAYERS = (96, 32)
_PASSES = 9
_EXAM_COPIES, _MIAS_COPIES, _TILE_COPIES = 6, 2, 40


class Tissue(NamedTuple):
    picture: Floats
    spacing_mm: float
    inside: Mask | None


def split_films(data: Path) -> tuple[list[Film], list[Film]]:
    """mini-MIAS as the films to fit on, of a third of the women without calcifications, and all the others."""
    return _split(mias_films(data / "mias"), 3)


def split_tiles(data: Path) -> tuple[list[Film], list[Film]]:
    """The tiles to fit on, of half the women without calcifications, and all the others."""
    return _split(calcification_tiles(data / "cbis-calc-tiles"), 2)


def _split(films: list[Film], one_in: int) -> tuple[list[Film], list[Film]]:
    calcified = {film.patient for film in films if any(lesion.calcifications for lesion in film.lesions)}
    fitted = {film.patient for film in films if zlib.crc32(film.patient.encode()) % one_in == 0} - calcified
    return [film for film in films if film.patient in fitted], [film for film in films if film.patient not in fitted]


def tissue_of(path: Path, *, whole: bool) -> Tissue:
    mammogram = read_mammogram(path)
    if not whole:
        return Tissue(picture_in(mammogram, mammogram.bounds, None)[0], PATCH_PIXEL_MM, None)
    picture, inside, _ = picture_in(mammogram, mammogram.breast.box, searched_cells(mammogram))
    return Tissue(picture, mammogram.nominal_spacing_mm[1], inside)


def examples(data: Path, generator: Generator) -> Iterator[tuple[Floats, Mask]]:
    """Peaks' descriptors, and whether each is a planted speck."""
    sources = [
        *((path, True, _EXAM_COPIES, 0.15) for path in sorted((data / "cbis-exams").glob("*/*.dcm"))),
        *((film.path, True, _MIAS_COPIES, COARSEST_PIXEL_MM) for film in split_films(data)[0]),
        *((tile.path, False, _TILE_COPIES, 0.11) for tile in split_tiles(data)[0]),
    ]
    for path, whole, copies, coarsest_mm in sources:
        tissue = tissue_of(path, whole=whole)
        for _ in range(copies):
            picture, spacing_mm = as_another_unit(generator, tissue.picture, tissue.spacing_mm, coarsest_mm)
            yield _labelled(generator, Tissue(picture, spacing_mm, tissue.inside))


def record_films(data: Path) -> None:
    paths = [*sorted((data / "cbis-exams").glob("*/*.dcm")), *(film.path for film in split_films(data)[0])]
    fitted_films_path().write_text("".join(f"{read_mammogram(path).content_hash}\n" for path in paths))


def fit(descriptors: Floats, labels: Mask) -> dict[str, Floats]:
    mean, spread = descriptors.mean(axis=0), descriptors.std(axis=0)
    scaled, random = (descriptors - mean) / spread, np.random.RandomState(0)
    network = MLPClassifier(_LAYERS, alpha=0.02, batch_size=512, learning_rate_init=0.002, random_state=random)
    passes = []
    for _ in range(_PASSES):
        network.partial_fit(scaled, labels, classes=[False, True])
        passes.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
        print(f"Loss {network.loss_:.4f}")
    # The mean of the last passes is steadier than any one of them.
    arrays = [np.mean(versions, axis=0) for versions in zip(*passes[-_PASSES // 3 :], strict=True)]
    weights, biases = arrays[: len(_LAYERS) + 1], arrays[len(_LAYERS) + 1 :]
    weights[0] /= spread[:, None]
    biases[0] -= mean @ weights[0]
    named = {"weights": weights, "biases": biases}
    return {f"{name}{layer}": array for name, layers in named.items() for layer, array in enumerate(layers)}


def _labelled(generator: Generator, tissue: Tissue) -> tuple[Floats, Mask]:
    planted = plant(generator, *tissue)
    peaks = find_peaks(processed(generator, planted.picture), tissue.spacing_mm, tissue.inside)
    # A spacing is often assumed, and so only roughly right.
    descriptors = describe_peaks(peaks, tissue.spacing_mm * generator.lognormal(0, 0.12))
    distances, nearest = KDTree(planted.places).query(peaks.places)
    beyond: NDArray[np.float64] = (distances - np.append(planted.radii, 0)[nearest]) / peaks.step
    clear = (beyond < 0.7) | (beyond > 3)
    return descriptors[clear], beyond[clear] < 0.7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    data = parser.parse_args().data
    descriptors, labels = map(np.concatenate, zip(*examples(data, np.random.default_rng(0)), strict=True))
    print(f"{len(labels):,} peaks, of which {labels.sum():,} are planted specks")
    np.savez(weights_path(), **fit(descriptors, labels))  # type: ignore[arg-type]
    record_films(data)


if __name__ == "__main__":
    main()
