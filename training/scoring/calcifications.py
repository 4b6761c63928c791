"""Measures the search for calcifications on real ones, of patients in whose tissue it was not trained."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mammoview.detection.calcifications.clusters import examine, find_clusters
from mammoview.imaging.patches import default_box
from mammoview.imaging.reading import read_mammogram
from training.calcifications import split_films, split_tiles
from training.scoring.marks import Figure, auc_of, default_figures, mean_of, sensitivity
from training.scoring.truth import Film

_OFF_THE_BREAST = ("mdb212", "mdb214")  # their listed centres lie on the background
_ROIS_A_FILM = 5


def tile_figures(data: Path) -> Iterator[Figure]:
    tiles = [(tile, examine(read_mammogram(tile.path), None)) for tile in split_tiles(data)[1]]
    yield auc_of("AUC", [(tile, bool(tile.lesions), found.score) for tile, found in tiles])
    yield mean_of("clusters missed", [(tile, not found.is_cluster) for tile, found in tiles if tile.lesions])
    yield mean_of("tissue called a cluster", [(tile, found.is_cluster) for tile, found in tiles if not tile.lesions])


def cluster_films(data: Path) -> Iterator[Film]:
    """mini-MIAS's normal films, and those with clusters, without their other lesions."""
    for film in split_films(data)[1]:
        clusters = tuple(lesion for lesion in film.lesions if lesion.calcifications and lesion.box)
        if (clusters or not film.lesions) and film.path.stem not in _OFF_THE_BREAST:
            yield replace(film, lesions=clusters)


def film_figures(data: Path) -> Iterator[Figure]:
    marked, on_clusters, on_tissue, generator = [], [], [], np.random.default_rng(0)
    for film in cluster_films(data):
        mammogram = read_mammogram(film.path)
        marked.append((film, find_clusters(mammogram)))
        on_clusters += [(film, examine(mammogram, lesion.box).is_cluster) for lesion in film.lesions]
        if not film.lesions:
            breast = mammogram.breast
            for y, x in (generator.choice(np.argwhere(breast.tissue), _ROIS_A_FILM) + 0.5) * breast.cell:
                on_tissue.append((film, examine(mammogram, default_box(mammogram, x, y)).is_cluster))
    for rate in (0.5, 1):
        yield sensitivity(f"found at {rate} false marks a film", marked, rate, cancers=False)
    yield from default_figures(marked)
    yield mean_of("ROIs on clusters called one", on_clusters)
    yield mean_of("16 mm ROIs on normal films called one", on_tissue)
