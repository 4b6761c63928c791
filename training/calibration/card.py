"""The card of the default model: its scores, limits and credit."""

from collections.abc import Iterator, Sequence

import numpy as np

from mammoview.core.labels import DENSITIES, NORMAL
from mammoview.datasets.importers import cbis
from mammoview.features.deep.mammography.seen import training_record
from mammoview.models.card import Card, Score
from mammoview.models.network_model import NetworkCalibration
from mammoview.models.training.scoring import Scorer, track_record
from mammoview.reviews.suspicion import HIGH, INTERMEDIATE, LOW, VERY_HIGH, VERY_LOW, level_of
from mammoview.validation.metrics import linear_kappa
from training.calibration.readings import CATEGORY, DIGITAL, FILMS, MIAS, PATCHES, Readings, words_of

_NAMES = {FILMS: "CBIS-DDSM", PATCHES: "CBIS-DDSM crops", MIAS: "mini-MIAS", DIGITAL: "CDD-CESM (digital)"}
_LIMITS = (
    "Normal describes the ROI, never the exam.",
    "Half of the masses that it was calibrated on were cancers. Its percentages are not the patient's risk of cancer.",
    "It rates masses. Calcifications are found and shown, but their malignancy is not assessed.",
    "Its digital test images are all cancers, so nothing is known of how it rates benign masses on digital detectors.",
    "It has not been tested on tomosynthesis, magnified views or implants.",
    "The normals of CBIS-DDSM are places away from the marked masses; no one has confirmed that they are normal.",
    "The network's settings were chosen with the same unseen patients in view, so the scores are a little optimistic.",
)
_CREDITS = (
    cbis.CREDIT + " Patches cut by Osuala et al. (RichardObi/mammo_dp); small films and boxes from grimloc-aduque.",
    "CDD-CESM: R. Khaled et al., The Cancer Imaging Archive, 2021, doi:10.7937/29kw-ae92. CC BY 4.0.",
    "Tested, but not trained, on mini-MIAS: J. Suckling et al., 1994; truth data by C. R. M. Boggis and I. Hutt.",
    "It began as ConvNeXt-T: Z. Liu et al., 2022 (timm/convnext_tiny.fb_in22k). Apache License 2.0.",
)


def network_card(readings: Readings, calibrations: Sequence[NetworkCalibration]) -> Card:
    """`calibrations` has, for each case, one that was fitted without its patient."""
    rows = zip(calibrations, readings.cases, readings.lesion, readings.malignant, strict=True)
    given = np.array(
        [own.assessment(lesion, malignant, ready_patch=not case.box) for own, case, lesion, malignant in rows]
    )
    masses, record = readings.lesions_of(FILMS), training_record()
    return Card(
        name="MammoView network",
        data=(f"{len(record.patients):,} patients of CBIS-DDSM (scanned film) and CDD-CESM (digital).",),
        credit="\n".join(_CREDITS),
        validation="On patients that the network never saw, with its calibration cross-validated among them; "
        "95% intervals by patient.",
        scores=(
            *_malignancy_scores(readings, calibrations, given),
            *_call_scores(readings, given),
            *_density_scores(readings, calibrations),
        ),
        track_record=track_record(given[masses, 2], readings.cancers[masses]),
        limits=_LIMITS,
    )


def _malignancy_scores(
    readings: Readings, calibrations: Sequence[NetworkCalibration], given: np.ndarray
) -> Iterator[Score]:
    patients, cancers, masses = readings.column("patient"), readings.cancers, readings.lesions_of(FILMS)
    scorer = Scorer("Malignant or benign", patients)
    for source in (FILMS, PATCHES, MIAS):
        yield from scorer.auc(f"AUC, {_NAMES[source]}", cancers, given[:, 2], readings.lesions_of(source))
    first, second = readings.pairs.T
    means = [(logits[first] + logits[second]) / 2 for logits in (readings.lesion, readings.malignant)]
    joint = np.array([calibrations[row].assessment(*logits, 2)[2] for row, *logits in zip(first, *means, strict=True)])
    yield from Scorer(scorer.group, patients[first]).auc("AUC, both views together", cancers[first], joint)
    words = [*map(words_of, readings.cases)]
    described = np.array(
        [
            own.described_assessment(*inputs)[2]
            for own, *inputs in zip(calibrations, readings.malignant, words, strict=True)
        ]
    )
    has_words = masses & np.array([*map(bool, words)])
    yield from scorer.auc("AUC, with the reader's margin and shape", cancers, described, has_words)
    yield from scorer.auc("AUC, the same masses without them", cancers, given[:, 2], has_words)
    categories = np.array([int(case.carried.get(CATEGORY, 0)) for case in readings.cases])
    assessed = masses & (categories > 0)  # 0 asks for more images
    yield from scorer.auc("AUC of the radiologists' BI-RADS category", cancers, categories, assessed)
    yield from scorer.auc("AUC of the model on the masses that have one", cancers, given[:, 2], assessed)
    yield from scorer.calibration(cancers.astype(int), np.column_stack([1 - given[:, 2], given[:, 2]]), masses)


def _call_scores(readings: Readings, given: np.ndarray) -> Iterator[Score]:
    scorer, cancers = Scorer("What the reader is shown", readings.column("patient")), readings.cancers
    levels, masses = np.array([*map(level_of, given[:, 2])]), readings.lesions_of(FILMS)
    high, low = np.isin(levels, (HIGH, VERY_HIGH)), np.isin(levels, (LOW, VERY_LOW))
    yield from scorer.share("Masses called intermediate", levels == INTERMEDIATE, masses)
    yield from scorer.share("Sensitivity: cancers called high or very high", high, masses & cancers)
    yield from scorer.share("Specificity: benign masses called lower than that", ~high, masses & ~cancers)
    for source in (FILMS, DIGITAL, PATCHES, MIAS):
        yield from scorer.share(
            f"Cancers called low or very low, {_NAMES[source]}", low, readings.lesions_of(source) & cancers
        )
    scorer, normal = Scorer("Abnormal or normal", scorer.patients), readings.column("assessment") == NORMAL
    for source in (FILMS, MIAS):
        rows = readings.column("source") == source
        yield from scorer.auc(f"AUC, {_NAMES[source]}", ~normal, 1 - given[:, 0], rows)
        yield from scorer.share(f"Normal tissue called low or very low, {_NAMES[source]}", low, rows & normal)


def _density_scores(readings: Readings, calibrations: Sequence[NetworkCalibration]) -> Iterator[Score]:
    grades, scorer = readings.grades, Scorer("Density, from one image", readings.column("patient"))
    called = np.array(
        [
            own.density.probabilities(density).argmax()
            for own, density in zip(calibrations, np.nan_to_num(readings.density), strict=True)
        ]
    )
    for source in (FILMS, DIGITAL):
        among = (grades >= 0) & (readings.column("source") == source)
        yield from scorer.measure(
            f"Linear kappa, {_NAMES[source]}",
            lambda rows: linear_kappa(grades[rows], called[rows], len(DENSITIES)),
            among,
        )
