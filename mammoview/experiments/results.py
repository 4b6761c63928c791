"""What one fit gives, and what a running experiment publishes besides its `Run`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from mammoview.experiments.design.plan import Fit, Point
from mammoview.reduction.autoencoder.front import Generation

if TYPE_CHECKING:
    from mammoview.models.pipeline import FittedPipeline


@dataclass(frozen=True, eq=False)
class FitResult:
    """The held-out predictions of one fit, with an entry for each of its points in each array.

    `unavailable` says why a point has no result, or is empty. `cutoffs` is None unless the fit has `thresholds`.
    `probabilities` is (points, held-out rows, classes). Only a first fit has `generations`, thinned for replay, and
    `views`: (dims, all rows, 2), the codes on their two principal axes.
    """

    fit: Fit
    unavailable: tuple[str, ...]
    probabilities: np.ndarray
    validity: np.ndarray
    views: np.ndarray | None = None
    generations: tuple[Generation, ...] = ()
    seconds: float = 0.0
    cutoffs: np.ndarray | None = None

    def renamed(self, names: Mapping[Point, Point]) -> "FitResult | None":
        """The part of this result that `names` covers, under those new points."""
        kept = [position for position, point in enumerate(self.fit.points) if point in names]
        if not kept:
            return None
        fit = replace(self.fit, points=tuple(names[self.fit.points[position]] for position in kept))
        return replace(
            self,
            fit=fit,
            unavailable=tuple(self.unavailable[position] for position in kept),
            probabilities=self.probabilities[kept],
            validity=self.validity[kept],
            views=None if self.views is None else self.views[[self.fit.dims.index(dim) for dim in fit.dims]],
            cutoffs=None if self.cutoffs is None else self.cutoffs[kept],
        )


@dataclass(frozen=True, eq=False)
class LiveFront:
    """A generation of the one fit that is on show. Generation 0 starts a new fit."""

    fit: Fit
    title: str
    generation: Generation


@dataclass(frozen=True, eq=False)
class LiveFitEnded:
    """The fit on show has finished or was stopped. `pipeline` holds every network of its front."""

    fit: Fit
    title: str
    pipeline: "FittedPipeline"
