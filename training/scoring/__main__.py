"""Scores the search for lesions on patients that it never saw: python -m training.scoring "$MAMMOVIEW_DATA"."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from mammoview.cli.terminal import terminal_progress
from mammoview.core.errors import InputError
from mammoview.core.parallel import default_jobs
from mammoview.datasets.cases import Case
from mammoview.detection.batch import Outcome, join_exams, search_images
from mammoview.detection.calcifications.clusters import find_clusters
from mammoview.detection.searching import search
from mammoview.features.deep.mammography.seen import was_trained_on
from training.calcifications import split_films
from training.scoring.calcifications import cluster_films, film_figures, tile_figures
from training.scoring.marks import Figure, Marked, default_figures, first_mark_figures, mass_figures, ranking_figures
from training.scoring.shortcut import shortcut_figures
from training.scoring.steadiness import steadiness_figures
from training.scoring.truth import Film, listed_films, mias_films

_STEADINESS_FILMS = 4  # of each collection


def scanned(data: Path, jobs: int) -> Iterator[Figure]:
    films = listed_films(data / "cbis-whole")
    alone = _searched(films, jobs)
    joined = _marked(films, join_exams(alone))
    yield from mass_figures(joined)
    yield from mass_figures(_marked(films, alone), ", views not joined")
    yield from default_figures(joined)
    yield from ranking_figures(joined, [(outcome.header.patient, outcome.header.laterality) for outcome in alone])


def digital(data: Path, jobs: int) -> Iterator[Figure]:
    films = listed_films(data / "cdd-cesm")
    yield from first_mark_figures(_marked(films, _searched(films, jobs)))


def mias(data: Path, jobs: int) -> Iterator[Figure]:
    """Without the normal films in whose tissue the search for calcifications was trained."""
    unseen = {film.path for film in split_films(data)[1]}
    films = [film for film in mias_films(data / "mias") if film.lesions or film.path in unseen]
    marked = _marked(films, _searched(films, jobs))
    yield from default_figures(marked)
    yield from ranking_figures(marked, [film.path for film in films])


def shortcut(data: Path, jobs: int) -> Iterator[Figure]:
    return shortcut_figures(listed_films(data / "cbis-whole"), listed_films(data / "cdd-cesm"))


def steadiness(data: Path, jobs: int) -> Iterator[Figure]:
    collections = listed_films(data / "cbis-whole"), listed_films(data / "cdd-cesm"), mias_films(data / "mias")
    films = [film for films in collections for film in films[::9][:_STEADINESS_FILMS]]
    return steadiness_figures(films, lambda mammogram: search(mammogram).marks)


def calcifications(data: Path, jobs: int) -> Iterator[Figure]:
    yield from tile_figures(data)
    yield from film_figures(data)
    yield from steadiness_figures((film for film in cluster_films(data) if film.lesions), find_clusters)


PARTS = {"cbis-whole": scanned, "cdd-cesm": digital} | {
    part.__name__: part for part in (mias, calcifications, shortcut, steadiness)
}


def _searched(films: Sequence[Film], jobs: int) -> list[Outcome]:
    if seen := [film.path for film in films if was_trained_on(film.patient, film.path.name)]:
        raise InputError(f"{seen[0]}: the network was trained on this patient.")
    with terminal_progress() as progress:
        return search_images([Case(film.path.name, film.path, aspect=film.aspect) for film in films], jobs, progress)


def _marked(films: Sequence[Film], outcomes: Sequence[Outcome]) -> Marked:
    if failed := [outcome for outcome in outcomes if not outcome.search]:
        raise InputError(f"{failed[0].case.image}: {failed[0].problem}")
    return [(film, outcome.search.marks) for film, outcome in zip(films, outcomes, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.scoring", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--jobs", type=int, default=default_jobs())
    chosen = parser.parse_args()
    for part in chosen.only:
        for figure in PARTS[part](chosen.data, chosen.jobs):
            interval = "" if figure.low is None else f" ({figure.low:.3f} to {figure.high:.3f})"
            print(f"{part}: {figure.name}: {figure.value:.3f}{interval}, of {figure.cases}", flush=True)


if __name__ == "__main__":
    main()
