"""Searches one whole image."""

import math
from dataclasses import replace

from mammoview.core.errors import InputError
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.detection.calcifications.clusters import can_resolve, find_clusters
from mammoview.detection.marks import Search
from mammoview.detection.masses import find_masses, heat_map
from mammoview.detection.obstacles import why_unsearchable
from mammoview.features.deep.mammography.seen import training_record
from mammoview.imaging.landmarks import find_landmarks
from mammoview.imaging.mammogram import Mammogram


class Unsearchable(InputError):
    """The image is no whole mammogram. The message says why, in a sentence for the reader."""


def searcher_name() -> str:
    """The name under which marks are stored. It changes with the network's weights."""
    return f"MammoView network {training_record().weights[:8]}"


def search(mammogram: Mammogram, progress: Progress = UNWATCHED) -> Search:
    """Finds an image's masses and calcifications. It takes about a second on one core, on any thread."""
    if reason := why_unsearchable(mammogram):
        raise Unsearchable(reason)
    progress.check()
    header, (down, across) = mammogram.header, mammogram.nominal_spacing_mm
    landmarks = find_landmarks(mammogram, header.laterality, header.view)
    masses = find_masses(mammogram, landmarks, progress)
    progress.check()
    marks = []
    for mark in sorted(masses + find_clusters(mammogram), key=lambda mark: -mark.score):
        size = math.sqrt(mark.box.width * across * mark.box.height * down)
        from_nipple = float(landmarks.reach(*mark.box.centre)) * across if landmarks else None
        marks.append(replace(mark, size_mm=size, from_nipple_mm=from_nipple))
    return Search(tuple(marks), heat_map(mammogram), header.laterality, header.view, can_resolve(mammogram))
