"""Whether marks stay where they are when a film is mirrored or stored with another gain."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from mammoview.detection.marks import Mark
from mammoview.imaging.geometry import Flips
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.tones import as_stored
from training.scoring.marks import Figure
from training.scoring.truth import Film

_CHANGES = {
    "mirrored": (Flips(horizontal=True), lambda pixels: pixels[:, ::-1]),
    "16 bits, gain 13, offset 200": (Flips(), lambda pixels: pixels.astype(np.uint16) * 13 + 200),
    "gain 0.7, offset 30, rounded to 8 bits": (Flips(), lambda pixels: np.rint(0.7 * pixels + 30).astype(np.uint8)),
}


def steadiness_figures(films: Iterable[Film], find: Callable[[Mammogram], Sequence[Mark]]) -> Iterator[Figure]:
    """The changes of the shown marks, each against the nearest mark of its kind on the copy."""
    changes: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for film in films:
        mammogram = read_mammogram(film.path, aspect=film.aspect)
        shown, (down, across) = [mark for mark in find(mammogram) if mark.shown], mammogram.nominal_spacing_mm
        for name, (flips, change) in _CHANGES.items():
            pixels, greys = as_stored(change(mammogram.pixels))
            marks = find(replace(mammogram, pixels=pixels, greys=greys))
            for mark in shown:
                x, y = flips.point(*mark.box.centre, *pixels.shape[::-1])
                offsets = []
                for other in (other for other in marks if other.kind == mark.kind):
                    moved = math.hypot((other.box.centre[0] - x) * across, (other.box.centre[1] - y) * down)
                    offsets.append((moved, abs(other.score - mark.score)))
                changes[f"{name}, {mark.kind}"].append(min(offsets, default=(math.inf, mark.score)))
    for name, values in changes.items():
        distances, scores = np.transpose(values)
        yield Figure(f"{name}: nine in ten move less than, mm", np.quantile(distances, 0.9), len(values))
        yield Figure(f"{name}: farthest move, mm", distances.max(), len(values))
        yield Figure(f"{name}: largest change of score", scores.max(), len(values))
