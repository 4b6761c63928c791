"""The network's raw outputs on the public cases of patients that it never saw."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.labels import DENSITIES, MALIGNANT, MARGINS, NORMAL
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Case, Skipped
from mammoview.datasets.extraction.film_work import Film, for_each_case
from mammoview.datasets.loading import load_data
from mammoview.features.deep.mammography.film import read_density
from mammoview.features.deep.mammography.roi import read_roi
from mammoview.features.deep.mammography.seen import training_record, was_trained_on
from mammoview.models.lesion_views import findings_of
from mammoview.models.training.head_cases import ROLE, roi_cases
from training.bundled_models import with_views_paired

FILMS, DIGITAL, PATCHES, MIAS = "cbis-whole", "cdd-cesm", "cbis-patches", "mias"
CATEGORY = "category"
# CBIS-DDSM's words in those of BI-RADS today. Of several, the last here counts.
_MARGIN_WORDS = dict(
    zip(("CIRCUMSCRIBED", "OBSCURED", "MICROLOBULATED", "ILL_DEFINED", "SPICULATED"), MARGINS, strict=True)
)
_SHAPE_WORDS = {"OVAL": "oval", "LOBULATED": "oval", "ROUND": "round", "IRREGULAR": "irregular"}


@dataclass(frozen=True, eq=False)
class Readings:
    """The network's raw outputs on unseen cases. `density` is NaN where it was not needed."""

    cases: Sequence[Case]
    lesion: np.ndarray
    malignant: np.ndarray
    density: np.ndarray

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(case, name) for case in self.cases])

    def lesions_of(self, source: str) -> np.ndarray:
        return np.asarray((self.column("source") == source) & (self.column("assessment") != NORMAL))

    @property
    def cancers(self) -> np.ndarray:
        return np.asarray(self.column("assessment") == MALIGNANT)

    @property
    def grades(self) -> np.ndarray:
        """From 0, for one case of each film; -1 for the rest."""
        first_rows = {case.image: row for row, case in reversed([*enumerate(self.cases)])}
        graded = ~np.isnan(self.density) & np.isin(np.arange(len(self.cases)), [*first_rows.values()])
        return np.array(
            [DENSITIES.index(c.density) if known else -1 for c, known in zip(self.cases, graded, strict=True)]
        )

    @property
    def pairs(self) -> np.ndarray:
        """The two rows of each mass that is known in two views."""
        return np.array([rows for rows in findings_of(self.column("patient"), self.column("lesion")) if len(rows) == 2])


def is_seen(case: Case) -> bool:
    return was_trained_on(case.patient, case.image.name)


def words_of(case: Case) -> list[str]:
    return [word for word in (case.margin, case.shape) if word]


def described_masses(data: Path) -> list[Case]:
    """CBIS-DDSM's masses with their margin, shape and BI-RADS category.

    Boxes name no lesion, so only a film's one mass gets them.
    """
    cases, listed = with_views_paired(load_data([data / FILMS]).cases), defaultdict(list)
    with (data / "cbis-tcia" / "mass_case_description_train_set.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            described = {
                column: next((ours for theirs, ours in reversed(words.items()) if theirs in row[name].split("-")), "")
                for column, name, words in (
                    ("margin", "mass margins", _MARGIN_WORDS),
                    ("shape", "mass shape", _SHAPE_WORDS),
                )
            }
            described[CATEGORY] = row["assessment"]
            listed[f"{row['patient_id']}_{row['left or right breast']}_{row['image view']}"].append(described)
    return [replace(case, carried=own[0]) if len(own := listed[case.image.stem]) == 1 else case for case in cases]


def _unseen_cases(data: Path, masses: Sequence[Case], jobs: int, progress: Progress) -> list[Case]:
    cases = []
    for source in (FILMS, MIAS, DIGITAL, PATCHES):
        collection = load_data([data / source])
        own = [replace(case, source=source) for case in (masses if source == FILMS else collection.cases)]
        own = [case for case in own if not is_seen(case)]
        if source in (FILMS, MIAS):
            with_normals = roi_cases(replace(collection, cases=tuple(own)), 0, jobs, progress).cases
            own = [case for case in with_normals if ROLE not in case.carried]
        cases += own
    return cases


def read_unseen(data: Path, masses: Sequence[Case], jobs: int, progress: Progress) -> Readings:
    def read_case(film: Film, case: Case) -> list[float]:
        weights = training_record().weights
        logits = film.remember(
            "ROI", weights, case.box, compute=lambda image: [(r := read_roi(image, case.box)).lesion, r.malignant]
        )
        if not (case.box and case.assessment != NORMAL and case.density in DENSITIES):
            return [*logits, np.nan]
        return [*logits, film.remember("coarse density", weights, compute=read_density)]

    cases = _unseen_cases(data, masses, jobs, progress.part(0, 0.1))
    outputs = np.empty((len(cases), 3))
    for row, result in for_each_case(read_case, cases, jobs, progress.part(0.1, 1), "Reading unseen cases"):
        if isinstance(result, Skipped):
            raise InputError(f"{result.where}: {result.reason}.")
        outputs[row] = result
    return Readings(cases, *outputs.T)
