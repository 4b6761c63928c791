"""A feature model's answer for a finding on images."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mammoview.core.errors import InputError
from mammoview.features.catalog import FEATURE_SETS
from mammoview.features.extraction import describe, describe_breast, feature_names
from mammoview.imaging.mammogram import Mammogram
from mammoview.models.inference.answers import answer
from mammoview.models.inference.rater import View
from mammoview.models.model import FeatureModel
from mammoview.reviews.prediction import Prediction

UNTESTED_ON_DIGITAL = "This is from a digital detector. Of the bundled models, only the default was tested on those."
DESCRIPTION_UNUSED = "This model does not take in the reader's margin and shape."


class FeatureRater:
    def __init__(self, model: FeatureModel) -> None:
        if model.recipe is None:
            raise InputError(
                f"The model '{model.name}' was trained on a table without a recipe: it predicts on tables only."
            )
        self._model, self._recipe = model, model.recipe
        self.needs_breast = all(head.needs_breast for head in model.heads)
        _warm_up(model.roi_sets, model.recipe.size)

    def prepare(self, mammogram: Mammogram) -> None:
        for name in set(self._model.sets) - set(self._model.roi_sets):
            describe_breast(mammogram, name)

    def rate(self, views: Sequence[View], description: Sequence[str]) -> Prediction:
        model, images = self._model, [mammogram for mammogram, _ in views]
        sets = model.sets if all(box for _, box in views) else model.roi_sets
        values = np.vstack([describe(mammogram, [box], sets, self._recipe) for mammogram, box in views])
        (prediction,) = answer(model, values, feature_names(sets), [range(len(views))])
        warnings = [UNTESTED_ON_DIGITAL] if any(image.header.digital for image in images) else []
        warnings += [DESCRIPTION_UNUSED] if description else []
        seen = model.was_trained_on(image.content_hash for image in images)
        return replace(prediction, warnings=(*warnings, *prediction.warnings), in_training=seen)


@lru_cache(maxsize=8)
def _warm_up(sets: tuple[str, ...], size: int) -> None:
    for name in sets:
        FEATURE_SETS[name].load().compute(np.zeros((1, size, size), np.float32))
