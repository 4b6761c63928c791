"""From the network's readings of a finding's views to its answer."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from mammoview.core.errors import InputError
from mammoview.core.labels import ASSESSMENTS, DENSITIES, MALIGNANT, NORMAL
from mammoview.features.deep.mammography.film import read_density
from mammoview.features.deep.mammography.layout import MARGINS, SHAPES
from mammoview.features.deep.mammography.roi import RoiReading, read_roi
from mammoview.features.deep.mammography.seen import has_seen, training_record
from mammoview.imaging.mammogram import Mammogram
from mammoview.models.inference.answers import density_and_assessment
from mammoview.models.inference.rater import View
from mammoview.models.network_model import NetworkModel
from mammoview.reviews.prediction import Prediction
from mammoview.reviews.suspicion import INTERMEDIATE, level_of

_WORTH_SAYING = 0.4  # the chance that a radiologist would use the word


class NetworkRater:
    needs_breast = False

    def __init__(self, model: NetworkModel) -> None:
        if model.calibration.network != training_record().weights:
            raise InputError(
                f"The model '{model.name}' was calibrated for another release's network. Use this release's."
            )
        self._calibration = model.calibration

    def prepare(self, mammogram: Mammogram) -> None:
        if mammogram.breast.found:
            read_density(mammogram)

    def rate(self, views: Sequence[View], description: Sequence[str]) -> Prediction:
        calibration, readings = self._calibration, [read_roi(*view) for view in views]
        lesion, malignant = fmean(one.lesion for one in readings), fmean(one.malignant for one in readings)
        ready_patch = any(box is None for _, box in views)
        from_image = calibration.assessment(lesion, malignant, len(views), ready_patch=ready_patch)
        described = calibration.described_assessment(malignant, description) if description else from_image
        image_assessment, assessment = (
            dict(zip(ASSESSMENTS, a.tolist(), strict=True)) for a in (from_image, described)
        )
        density = None
        if densities := [read_density(mammogram) for mammogram, box in views if box and mammogram.breast.found]:
            grades = calibration.density.probabilities(fmean(densities))
            density = dict(zip(DENSITIES, grades.tolist(), strict=True))
        return replace(
            density_and_assessment(density, assessment, uncertain=level_of(assessment[MALIGNANT]) == INTERMEDIATE),
            views=len(views),
            in_training=any(has_seen(mammogram) for mammogram, _ in views),
            appearance=_appearance(readings) if image_assessment[NORMAL] < 0.5 else (),
            description=tuple(description),
            image_assessment=image_assessment if description else None,
        )


def _appearance(readings: Sequence[RoiReading]) -> tuple[str, ...]:
    """The likeliest margin and the likeliest shape, each only if it is likely enough."""
    chances = {word: fmean(reading.words[word] for reading in readings) for word in (*MARGINS, *SHAPES)}
    likeliest = (max(words, key=chances.__getitem__) for words in (MARGINS, SHAPES))
    return tuple(word for word in likeliest if chances[word] >= _WORTH_SAYING)
