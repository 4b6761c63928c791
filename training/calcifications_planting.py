"""Plants simulated clusters in pictures of real tissue, with the dust and benign calcium that imitate them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import ndtr

from mammoview.detection.calcifications.peaks import CELL, find_peaks
from mammoview.imaging.resampling import block_means, resize
from mammoview.imaging.tones import Floats, Mask

_DRAWN_PIXEL_MM = 0.035
_DIAMETER_MM, _DIAMETER_RANGE_MM = 0.32, (0.13, 1.2)
_VESSEL_MM = 14
_CONTRAST = 6.5  # of a speck of the usual diameter, over the noise that it is searched against
_BLUR_MM = (0.045, 0.09)  # of the focal spot and the screen or detector
_CLUSTERS_PER_CM2, _DUST_PER_CM2, _BENIGN_PER_CM2 = 0.3, 0.5, 0.06


class Planted(NamedTuple):
    picture: Floats
    places: NDArray[np.float64]  # x and y of each speck, in pixels
    radii: NDArray[np.float64]


def plant(generator: Generator, picture: Floats, spacing_mm: float, inside: Mask | None) -> Planted:
    """Adds as many clusters as the area has room for, with some dust and benign calcium."""
    tissue = find_peaks(picture, spacing_mm, inside)
    noise, cell = np.hypot(*tissue.wide_noise[:2]), CELL * tissue.step
    lit = tissue.near_noise[0] > tissue.near_noise[0].min()
    spots = np.argwhere(lit if inside is None else lit & (resize(inside, *noise.shape) > 0.5))[:, ::-1]
    area_cm2 = len(spots) * (cell * spacing_mm / 10) ** 2
    picture, blur_mm, specks = picture.copy(), generator.uniform(*_BLUR_MM), []
    for _ in range(math.ceil(area_cm2 * _CLUSTERS_PER_CM2)):
        x, y = spots[generator.integers(len(spots))]
        contrast = noise[y, x] * _CONTRAST * generator.lognormal(0, 0.35)
        usual_mm = _DIAMETER_MM * generator.lognormal(0, 0.25)
        for place in _scatter(generator) / spacing_mm + (x * cell, y * cell):
            diameter_mm = float(np.clip(usual_mm * generator.lognormal(0, 0.35), *_DIAMETER_RANGE_MM))
            height = contrast * (diameter_mm / _DIAMETER_MM) ** 0.7 * generator.lognormal(0, 0.25)
            _add(picture, place, spacing_mm, height, _grain(generator, diameter_mm), blur_mm)
            specks.append((*place, diameter_mm / spacing_mm / 2))
    for x, y in spots[generator.integers(max(len(spots), 1), size=int(area_cm2 * _DUST_PER_CM2))]:
        height = noise[y, x] * generator.lognormal(math.log(12), 0.6)
        _add(picture, (generator.random(2) + np.array([x, y])) * cell, spacing_mm, height, _dust(generator), 0.012)
    for x, y in spots[generator.integers(max(len(spots), 1), size=generator.poisson(area_cm2 * _BENIGN_PER_CM2))]:
        shape = _vessel(generator) if generator.random() < 0.6 else _coarse(generator)
        height = noise[y, x] * generator.lognormal(math.log(12), 0.5)
        _add(picture, np.array([x, y]) * cell, spacing_mm, height, shape, blur_mm)
    table = np.array(specks).reshape(-1, 3)
    return Planted(picture, table[:, :2], table[:, 2])


def _scatter(generator: Generator) -> NDArray[np.float64]:
    """The places of a cluster's specks round its centre, in millimetres."""
    count = int(np.clip(generator.lognormal(math.log(9), 0.6), 3, 40))
    spread = generator.lognormal(math.log(2.2), 0.4) * np.array([1, generator.uniform(0.4, 1)])
    return np.asarray(generator.normal(0, spread, (count, 2)) @ _turn(generator))


def _grain(generator: Generator, diameter_mm: float) -> Floats:
    """The thickness, in 0..1, of one to three merged ellipsoids: round, lobed or rod-like."""
    points = _grid(1.6 * diameter_mm)
    thickness = np.zeros(points.shape[:2])
    lobes = generator.integers(1, 4)
    for lobe in range(lobes):
        stretch = math.sqrt(1 + generator.exponential(0.5))
        axes = np.array([stretch, 1 / stretch]) * diameter_mm / 2 / lobes**0.25
        offsets = (points - generator.normal(0, diameter_mm / 4, 2) * (lobe > 0)) @ _turn(generator) / axes
        thickness = np.maximum(thickness, np.sqrt(np.maximum(1 - (offsets**2).sum(axis=2), 0)))
    return thickness.astype(np.float32)


def _dust(generator: Generator) -> Floats:
    """A mote, or now and then a hair."""
    hair = generator.random() < 0.15
    axes = np.array(
        [generator.uniform(0.25, 1) if hair else generator.uniform(0.03, 0.075), generator.uniform(0.03, 0.06)]
    )
    return (((_grid(axes[0]) @ _turn(generator) / axes) ** 2).sum(axis=2) < 1).astype(np.float32)


def _vessel(generator: Generator) -> Floats:
    """A stretch of artery whose wall is calcified in patches: tram lines, with fainter blood between them."""
    along, across = np.moveaxis(_grid(_VESSEL_MM / 2) @ _turn(generator), 2, 0)
    offsets = (across + generator.normal(0, 0.03) * along**2) / generator.uniform(0.45, 1.3)
    patches = resize(generator.normal(generator.uniform(0, 1.2), 1, (22, 22)), *along.shape, sharp=True).clip(0, 1)
    ends = np.clip(_VESSEL_MM / 2 - np.hypot(along, across), 0, 2) / 2
    return np.asarray((_wall(offsets, 0.75) * patches + 0.4 * _wall(offsets, 0)) * ends, np.float32)


def _coarse(generator: Generator) -> Floats:
    """A large round calcification, solid or hollow."""
    axes = generator.uniform(0.9, 2.2) * np.array([1, generator.uniform(0.7, 1)])
    offsets = np.linalg.norm(_grid(axes[0]) @ _turn(generator) / axes, axis=2)
    mottle = resize(generator.lognormal(0, 0.2, (7, 7)), *offsets.shape, sharp=True)
    return np.asarray(2 * _wall(offsets, generator.choice([0, 0.8])) * mottle, np.float32)


def _wall(offsets: NDArray[np.float64], hollow: float) -> NDArray[np.float64]:
    """The path of a ray through a tube or ball of radius 1, with a hollow of this radius."""
    return np.sqrt(np.maximum(1 - offsets**2, 0)) - np.sqrt(np.maximum(hollow**2 - offsets**2, 0))


def _grid(reach_mm: float) -> NDArray[np.float64]:
    half = math.ceil((reach_mm + 2 * _BLUR_MM[1]) / _DRAWN_PIXEL_MM)
    return np.asarray(np.moveaxis(np.mgrid[-half : half + 1, -half : half + 1], 0, 2) * _DRAWN_PIXEL_MM)


def _turn(generator: Generator) -> NDArray[np.float64]:
    angle = generator.uniform(0, 2 * math.pi)
    return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])


def _add(
    picture: Floats, place: NDArray[np.float64], spacing_mm: float, height: float, shape: Floats, blur_mm: float
) -> None:
    """Adds a finely drawn shape as the picture's pixels would record it."""
    drawn = (np.arange(len(shape)) - len(shape) // 2) * _DRAWN_PIXEL_MM
    reach = math.ceil(drawn[-1] / spacing_mm) + 1
    slices, shares = [], []
    for centre, limit in zip(place[::-1], picture.shape, strict=True):
        first, last = (int(np.clip(round(centre) + side * reach, 0, limit)) for side in (-1, 1))
        edges = (np.arange(first, last + 1) - centre) * spacing_mm
        slices.append(slice(first, last))
        shares.append(np.diff(ndtr((edges[:, None] - drawn) / math.hypot(blur_mm, _DRAWN_PIXEL_MM / 3)), axis=0))
    picture[tuple(slices)] += height * (_DRAWN_PIXEL_MM / spacing_mm) ** 2 * (shares[0] @ shape @ shares[1].T)


def as_another_unit(
    generator: Generator, picture: Floats, spacing_mm: float, coarsest_mm: float
) -> tuple[Floats, float]:
    """The tissue and its spacing as another scanner or detector might give them: coarser, or with more noise."""
    wanted = math.exp(generator.uniform(math.log(0.8 * spacing_mm), math.log(coarsest_mm)))
    if wanted > 1.1 * spacing_mm and generator.random() < 0.7:
        if wanted > 1.7 * spacing_mm and generator.random() < 0.5:
            step = round(wanted / spacing_mm)
            picture, spacing_mm = block_means(picture, step, step), spacing_mm * step
        else:
            rows, columns = (round(side * spacing_mm / wanted) for side in picture.shape)
            picture, spacing_mm = resize(picture, rows, columns, sharp=True), wanted
    if generator.random() < 0.3:
        grain = np.abs(np.diff(picture[::4])).mean() * generator.uniform(0.3, 1.2)
        picture = picture + grain * generator.standard_normal(picture.shape, np.float32)
    return picture, spacing_mm


def processed(generator: Generator, picture: Floats) -> Floats:
    """Now and then sharpened, as digital units do, or softened."""
    amount = generator.choice([0, 0, 0, -0.6, 0.8, 1.5])
    blur = generator.uniform(0.7, 1.0 if amount < 0 else 3.0)
    return np.asarray(picture + np.float32(amount) * (picture - ndimage.gaussian_filter(picture, blur, truncate=2.5)))
