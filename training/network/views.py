"""Randomly turned, scaled and toned views of a film, with what the network should say about them."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mammoview.features.deep.mammography.layout import MAP_CELL, PIXEL_MM
from training.network.films import Film, Values


@dataclass(frozen=True, eq=False)
class Pose:
    centre: Values
    pixel_mm: float
    rows: int
    columns: int
    angle: float = 0.0
    mirrored: bool = False

    def places(self, cell: float = 1) -> Tensor:
        """Where on the film each cell of so many pixels lies: (rows, columns, 2) in millimetres."""
        down, across = (
            (torch.arange(round(side / cell)) + 0.5) * cell - side / 2 for side in (self.rows, self.columns)
        )
        cos, sin = self.pixel_mm * math.cos(self.angle), self.pixel_mm * math.sin(self.angle)
        rightward = torch.tensor([cos, sin]) * (-1 if self.mirrored else 1)
        starts = down[:, None] * torch.tensor([-sin, cos]) + torch.tensor(self.centre).float()
        return starts[:, None] + across[:, None] * rightward


@dataclass(frozen=True)
class Look:
    """A tone curve, and how far a scanned film is made to resemble a processed digital image."""

    gamma: float
    processing: float
    s_curve: tuple[float, float, float]  # its share, its middle above the breast's mean, and its width

    @classmethod
    def draw(cls, random: np.random.Generator, *, digital: bool) -> "Look":
        processed = not digital and random.random() < 0.35
        gamma = math.exp(random.normal(-0.1 if digital else 0, 0.25))
        share = random.uniform(0.1, 0.7) * (random.random() < (0.5 if processed else 0.15))
        s_curve = share, random.uniform(-0.1, 0.25), random.uniform(0.03, 0.12)
        return cls(gamma, random.uniform(0.2, 1.1) * processed, s_curve)

    def apply(self, grey: Tensor, local: Tensor, level: float) -> Tensor:
        """Processing evens out the breast's thickness, raises local contrast and darkens fat."""
        if self.processing:
            inside = ((grey - 0.05) * 10).clamp(0, 1)
            processed = 0.7 * level + 0.4 * (local - level) + 2.6 * (grey - local)
            grey = torch.lerp(grey, functional.softplus(processed, beta=15), inside * self.processing)
        share, middle, width = self.s_curve
        grey = torch.lerp(grey, torch.sigmoid((grey - level - middle) / width), share)
        return grey.clamp(1e-3, 1.5) ** self.gamma


def sample(image: Tensor, extent: Values, places: Tensor, beyond: str = "zeros") -> Tensor:
    grid = places * torch.tensor(2 / extent).float() - 1
    return functional.grid_sample(image[None], grid[None], padding_mode=beyond, align_corners=False)[0]


def cut(film: Film, pose: Pose, beyond: str = "zeros") -> tuple[Tensor, Tensor]:
    """The view's greys, without aliasing, and their local means."""
    finest = film.extent[0] / film.pixels.shape[1]
    fineness = min(math.ceil(0.75 * pose.pixel_mm / finest), 4)
    grey = sample(film.pixels[None] / 255, film.extent, pose.places(1 / fineness), beyond)
    local = sample(film.small[:1], film.extent, pose.places(MAP_CELL), "reflection")
    local = functional.interpolate(local[None], scale_factor=MAP_CELL, mode="bilinear")[0]
    return functional.avg_pool2d(grey, fineness), local


def roughened(grey: Tensor, random: np.random.Generator) -> Tensor:
    """A standardised view as another scanner might give it: sharper or softer, and with more noise."""
    smooth = functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
    grey = torch.lerp(smooth, grey, random.uniform(0.4, 2.0))
    if random.random() < 0.3:
        grey = grey + random.uniform(0, 0.02) * torch.randn_like(grey)
    return grey.clamp(0, 1)


def coarsened(grey: Tensor, pose: Pose, random: np.random.Generator) -> Tensor:
    """A view of a copy with larger pixels. Without it, a blurred margin would pass for an indistinct one."""
    side = round(pose.rows * pose.pixel_mm / random.uniform(0.3, 0.55))
    if side >= pose.rows:
        return grey
    small = functional.interpolate(grey[None], side, mode="bicubic", antialias=True)
    return functional.interpolate(small, pose.rows, mode="bicubic")[0]


def standardised(grey: Tensor, tissue: Tensor, random: np.random.Generator) -> Tensor:
    """The product's rule (mean 0.5, three deviations to either end), a little off."""
    spread = 6 * (tissue.std() + 1e-4) * math.exp(random.normal(0, 0.15))
    return (grey - tissue.mean()) / spread + random.normal(0.5, 0.03)


def map_truth(film: Film, pose: Pose) -> Tensor:
    """By map cell: heat, log diameter, malignancy (-1 if unknown), where a mark is right, and where it is not wrong."""
    places = pose.places(MAP_CELL)
    heat, diameter, malignancy, right, spared = truth = torch.zeros(5, *places.shape[:2])
    if film.digital:
        outline = sample(film.small[1:], film.extent, places)[0]
        spared[outline > 0.05] = 1
    for lesion in film.lesions:
        offsets = places - torch.tensor(lesion.centre).float()
        distance = (offsets / torch.tensor(np.maximum(lesion.size / 2, 4)).float()).norm(dim=2)
        if not lesion.tight:
            right[(distance < 1.2) & (outline > 0.5)] = 1
            continue
        own = torch.exp(-((distance / 0.65) ** 4))
        nearest = own > heat
        heat[nearest] = own[nearest]
        diameter[nearest] = math.log(math.sqrt(lesion.size.prod()) * PIXEL_MM / pose.pixel_mm)
        malignancy[nearest] = np.nan_to_num(lesion.truth[1], nan=-1)
        right[distance < 0.7] = 1
        spared[distance < 1.4] = 1
    return truth
