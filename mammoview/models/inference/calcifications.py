"""Adds the calcifications in an ROI to any model's answer. An ROI that holds a cluster never reads normal."""

from collections.abc import Sequence
from dataclasses import replace

from mammoview.core.labels import NORMAL
from mammoview.detection.calcifications.clusters import examine
from mammoview.models.inference.answers import Shares, likeliest
from mammoview.models.inference.rater import View
from mammoview.reviews.prediction import Calcifications, Prediction

TOO_COARSE = "This image is too coarse to show calcifications, so none were looked for."


def with_calcifications(prediction: Prediction, views: Sequence[View]) -> Prediction:
    examined = [examine(*view) for view in views]
    best = max(examined, key=lambda found: found.score)
    places = tuple(tuple(found.places) if found.is_cluster else () for found in examined)
    calcifications = Calcifications(best.specks, best.score, best.is_cluster, best.extent_mm, places)
    prediction = replace(prediction, calcifications=calcifications)
    if not any(found.searched for found in examined):
        return replace(prediction, warnings=(*prediction.warnings, TOO_COARSE))
    if not best.is_cluster:
        return prediction
    probabilities = _never_normal(prediction.probabilities)
    prediction = replace(
        prediction,
        label=likeliest(probabilities),
        probabilities=probabilities,
        assessment=prediction.assessment and _never_normal(prediction.assessment),
        image_assessment=prediction.image_assessment and _never_normal(prediction.image_assessment),
    )
    reassures = prediction.suspicion is not None and prediction.level is None
    return replace(prediction, uncertain=prediction.uncertain or reassures)


def _never_normal(probabilities: Shares) -> Shares:
    """Shares out each normal class evenly among the others of its density: nothing says which kind the cluster is."""
    normals = [label for label in probabilities if label.split(" ")[-1] == NORMAL]
    others = [label for label in probabilities if label not in normals]
    shared = dict(probabilities)
    for normal in normals if others else ():
        heirs = [label for label in others if label.startswith(normal.removesuffix(NORMAL))] or others
        shared |= {normal: 0.0} | {label: shared[label] + shared[normal] / len(heirs) for label in heirs}
    return shared
