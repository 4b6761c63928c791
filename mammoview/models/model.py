"""A model: one head, as in the papers, or three that together give density and assessment."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mammoview.core.labels import ABNORMAL, ASSESSMENTS, MALIGNANT, class_label
from mammoview.features.catalog import FEATURE_SETS
from mammoview.imaging.recipe import Recipe
from mammoview.models.calibration import Calibration, pooled
from mammoview.models.card import Card
from mammoview.models.pipeline import FittedPipeline

DENSITY = "density"
THREE_HEADS = (DENSITY, ABNORMAL, MALIGNANT)
_MARK_LENGTH = 16


@dataclass(frozen=True, eq=False)
class Head:
    """`sets` is empty for a head trained on a table of unknown features."""

    target: str
    sets: tuple[str, ...]
    feature_names: tuple[str, ...]
    pipeline: FittedPipeline
    familiar_distance: float  # nearly all training rows lie within it
    calibration: Calibration | None = None
    joint_calibration: Calibration | None = None  # for several views of one lesion, which say more than one

    @property
    def classes(self) -> tuple[str, ...]:
        return self.pipeline.classes

    @property
    def needs_breast(self) -> bool:
        return any(FEATURE_SETS[name].input == "breast" for name in self.sets)

    def calibrated(self, views: np.ndarray) -> np.ndarray:
        """One row of probabilities from the pipeline's rows for the views of a finding."""
        calibration = (self.joint_calibration if len(views) > 1 else None) or self.calibration
        return calibration.apply(pooled(views)) if calibration else pooled(views)


def distances(pipeline: FittedPipeline, values: np.ndarray) -> np.ndarray:
    """How far each row lies from the training rows' mean, in standard deviations of a feature."""
    return np.asarray(np.sqrt(np.square(pipeline.scaling.apply(values)).mean(axis=1)))


@dataclass(frozen=True)
class Thresholds:
    """Where a three-head model's call stops being plain and becomes uncertain."""

    normal_below: float  # the probability of abnormal
    benign_below: float  # the probability of malignant, if abnormal
    malignant_above: float

    def is_plain(self, abnormal: np.ndarray, malignant: np.ndarray) -> np.ndarray:
        """Whether the likeliest assessment may be shown without doubt."""
        calls = assessment_probabilities(abnormal, malignant).argmax(axis=-1)
        plain = (abnormal < self.normal_below, malignant < self.benign_below, malignant > self.malignant_above)
        return np.asarray(np.choose(calls, plain))


def assessment_probabilities(abnormal: np.ndarray, malignant: np.ndarray) -> np.ndarray:
    """Normal, benign and malignant, along a new last axis."""
    return np.stack([1 - abnormal, abnormal * (1 - malignant), abnormal * malignant], axis=-1)


@dataclass(frozen=True, eq=False)
class Model:
    """Three heads come in the order of THREE_HEADS, with thresholds. Without a recipe it predicts on tables only."""

    card: Card
    heads: tuple[Head, ...]
    recipe: Recipe | None
    thresholds: Thresholds | None = None
    marks: frozenset[str] = frozenset()  # of the training images
    # Ready patches are framed by others, often tightly, so they may have a malignant head and thresholds of their own.
    ready_head: Head | None = None
    ready_thresholds: Thresholds | None = None

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def classes(self) -> tuple[str, ...]:
        first = self.heads[0].classes
        if self.thresholds is None:
            return first
        return tuple(class_label(density, assessment) for density in first for assessment in ASSESSMENTS)

    @property
    def sets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for head in self.heads for name in head.sets))

    @property
    def needs_weights(self) -> bool:
        return any(FEATURE_SETS[name].needs_weights for name in self.sets)

    def for_ready_patches(self) -> "Model":
        if self.ready_head is None:
            return self
        return replace(self, heads=(*self.heads[:-1], self.ready_head), thresholds=self.ready_thresholds)

    def was_trained_on(self, image_hashes: Iterable[str]) -> bool:
        return not self.marks.isdisjoint(marks_of(image_hashes))


def marks_of(image_hashes: Iterable[str]) -> frozenset[str]:
    """Enough of each image's hash to know it again. Nothing of the image or its patient can be read from one."""
    return frozenset(image_hash[:_MARK_LENGTH] for image_hash in image_hashes if image_hash)
