"""What one step learns from: a whole breast, windows that favour lesions and past mistakes, and ROIs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from mammoview.features.deep.mammography.layout import ROI_OUTPUTS, ROI_SIZE, TOKEN
from training.network.films import Film, Lesion, Values, read_films, read_patches
from training.network.views import Look, Pose, coarsened, cut, map_truth, roughened, sample, standardised

T = TypeVar("T")
WINDOW = 224
_COARSE_SHAPE = (320, 192)
_TYPICAL_PIXEL_MM = 0.32
_NORMAL = np.array([0.0] + [np.nan] * (len(ROI_OUTPUTS) - 1))


@dataclass(frozen=True, eq=False)
class View:
    film: Film
    pose: Pose
    grey: Tensor
    tissue: Tensor
    truth: Tensor


class Batches:
    def __init__(self, data: Path, seed: int) -> None:
        self._scanned, self._digital = read_films(data, "cbis-whole"), read_films(data, "cdd-cesm")
        self._patches = read_patches(data)
        self._random = np.random.default_rng(seed)
        self._mistakes: dict[Film, list[Values]] = {}

    def note_mistakes(self, film: Film, places: list[Values]) -> None:
        """Where a whole film's map was most wrong. Later windows and normal ROIs go there."""
        self._mistakes[film] = places

    def breast(self) -> View:
        film = self._film(digital_share=0.22)
        low, high = film.places.min(0), film.places.max(0)
        pixel_mm = _TYPICAL_PIXEL_MM * math.exp(self._random.uniform(-0.15, 0.2))
        # Few distinct shapes, since the processor's kernels are built anew for each.
        columns, rows = (np.ceil((high - low + 4) / pixel_mm / (4 * TOKEN)) * 4 * TOKEN).astype(int).tolist()
        angle = self._random.normal(0, 0.08) + math.pi * (self._random.random() < 0.15)
        return self._view(film, Pose((low + high) / 2, pixel_mm, rows, columns, angle, self._toss()), overlay=0.15)

    def coarse_breast(self) -> View:
        film = self._film(digital_share=0.22)
        centre = (film.places.min(0) + film.places.max(0)) / 2
        pixel_mm = 2.15 * _TYPICAL_PIXEL_MM * math.exp(self._random.uniform(-0.15, 0.15))
        pose = Pose(centre, pixel_mm, *_COARSE_SHAPE, self._random.normal(0, 0.1), self._toss())
        return self._view(film, pose, overlay=0)

    def window(self, *, on_lesion: bool) -> View:
        film = self._film(digital_share=0.1)
        pixel_mm = _TYPICAL_PIXEL_MM * math.exp(self._random.uniform(-0.4, 0.35))
        centre = self._pick(film.lesions).centre if on_lesion else self._decoy(film)
        centre = centre + self._random.uniform(-0.27, 0.27, 2) * WINDOW * pixel_mm
        return self._view(film, self._turned(centre, pixel_mm, WINDOW), overlay=0.5)

    def lesion_roi(self) -> tuple[Tensor, Values]:
        if self._random.random() < 0.15:
            return self._ready_patch()
        film = self._film(digital_share=0.1)
        lesion = self._pick(film.lesions)
        centre = lesion.centre + self._random.normal(0, 0.07, 2) * lesion.size
        return self._roi(film, centre, self._roi_side(lesion)), lesion.truth

    def normal_roi(self) -> tuple[Tensor, Values]:
        """As large as lesions' ROIs, and as often digital, so that neither size nor detector tells them apart."""
        digital = self._random.random() < 0.1
        side = self._roi_side(self._pick(self._film(digital).lesions))
        while True:
            film = self._film(digital)
            centre = self._decoy(film)
            if self._is_clear(film, centre, 0.3 * side):
                return self._roi(film, centre, side), _NORMAL
            side *= 0.99

    def _view(self, film: Film, pose: Pose, overlay: float) -> View:
        grey, local = cut(film, pose)
        tissue = (grey > 0.1).float()
        if self._random.random() < overlay:
            grey = grey + self._other_tissue(pose, grey) * self._random.uniform(0.3, 0.8)
        look, level = Look.draw(self._random, digital=film.digital), float(film.greys[0].mean())
        grey = standardised(look.apply(grey, local, level), look.apply(*film.greys, level), self._random)
        return View(film, pose, roughened(grey, self._random), tissue, map_truth(film, pose))

    def _roi(self, film: Film, centre: Values, side: float) -> Tensor:
        pose = self._turned(centre, side / ROI_SIZE, ROI_SIZE)
        grey, local = cut(film, pose, "reflection")
        if self._random.random() < 0.4:
            grey = grey + self._other_tissue(pose, grey) * self._random.uniform(0.2, 0.6)
        if not film.digital and self._random.random() < 0.25:
            grey = coarsened(grey, pose, self._random)
        grey = Look.draw(self._random, digital=film.digital).apply(grey, local, float(film.greys[0].mean()))
        return roughened(standardised(grey, grey, self._random), self._random)

    def _ready_patch(self) -> tuple[Tensor, Values]:
        pixels, truth = self._pick(self._patches)
        centre = 64 + self._random.random() * np.array([8, 23])  # the mass lies near (72, 87)
        pose = self._turned(centre, self._random.uniform(0.8, 1.1), ROI_SIZE)
        grey = sample(pixels[None] / 255, np.array(pixels.shape), pose.places(), "reflection")
        grey = grey.clamp(1e-3) ** math.exp(self._random.normal(0, 0.25))
        return roughened(standardised(grey, grey, self._random), self._random), truth

    def _other_tissue(self, pose: Pose, grey: Tensor) -> Tensor:
        """Another breast's texture to lay over a view, as tissue overlaps in any X-ray. It hinders rote learning."""
        film = self._pick(self._scanned)
        pose = replace(pose, centre=self._pick(film.places), angle=self._random.uniform(0, math.tau))
        other, local = cut(film, pose, "reflection")
        texture = (other - local) * ((torch.minimum(other, grey) - 0.15) * 6).clamp(0, 1)
        places = pose.places()
        places = torch.minimum(places.abs(), 2 * torch.tensor(film.extent).float() - places)
        for lesion in film.lesions:
            distance = (places - torch.tensor(lesion.centre).float()).norm(dim=2) / lesion.size.max()
            texture = texture * (2 * distance - 1.2).clamp(0, 1)
        return 0.08 * torch.tanh(texture / 0.08)

    def _roi_side(self, lesion: Lesion) -> float:
        longer = float(lesion.size.max())
        margin = min(longer, 40) * (math.exp(self._random.uniform(0.1, 0.95)) - 1)
        return max(longer + margin, 14)

    def _decoy(self, film: Film) -> Values:
        if (mistakes := self._mistakes.get(film)) and self._random.random() < 0.7:
            return self._pick(mistakes)
        return self._pick(film.places)

    def _is_clear(self, film: Film, centre: Values, reach: float) -> bool:
        if film.digital:
            around = Pose(centre, reach / 4, 8, 8).places()
            return bool(sample(film.small[1:], film.extent, around).mean() < 0.05)
        return all((abs(centre - lesion.centre) > lesion.size / 2 + reach).any() for lesion in film.lesions)

    def _turned(self, centre: Values, pixel_mm: float, side: int) -> Pose:
        upright = self._toss()
        angle = self._random.integers(4) * math.pi / 2 if upright else self._random.uniform(0, math.tau)
        return Pose(centre, pixel_mm, side, side, angle, self._toss())

    def _film(self, digital_share: float) -> Film:
        return self._pick(self._digital if self._random.random() < digital_share else self._scanned)

    def _pick(self, choices: Sequence[T] | Values) -> T | Values:
        return choices[self._random.integers(len(choices))]

    def _toss(self) -> bool:
        return bool(self._random.random() < 0.5)
