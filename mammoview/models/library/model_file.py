"""A model as a file of JSON and arrays. Nothing in one can run."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.formats import Document, FileFormat, as_document, from_document
from mammoview.core.labels import ABNORMAL, BENIGN, MALIGNANT, NORMAL
from mammoview.features.catalog import FEATURE_SETS
from mammoview.imaging.recipe import Recipe
from mammoview.models.calibration import Calibration
from mammoview.models.card import Card
from mammoview.models.head import Head
from mammoview.models.library.estimator_state import estimator_states, require_sound, restore_pipeline
from mammoview.models.method import Method
from mammoview.models.model import DENSITY, FeatureModel, Malignancy, Model, OneHeadModel, ThreeHeadModel, Thresholds
from mammoview.models.network_model import NetworkCalibration, NetworkModel
from mammoview.models.pipeline import Scaling

MODEL_SUFFIX = ".mvmodel"
MODEL_FORMAT = FileFormat("model", 2)


@dataclass(frozen=True)
class _StoredHead:
    target: str
    sets: tuple[str, ...]
    feature_names: tuple[str, ...]
    classes: tuple[str, ...]
    method: Document  # the parameters of a user's estimator may be of any type
    scaling: Scaling
    reducer: Document
    classifier: Document
    familiar_distance: float
    calibration: Calibration | None
    joint_calibration: Calibration | None


@dataclass(frozen=True)
class _StoredModel:
    card: Card
    marks: list[str]  # the training images
    heads: tuple[_StoredHead, ...] = ()
    recipe: Recipe | None = None
    thresholds: Thresholds | None = None
    ready_head: _StoredHead | None = None
    ready_thresholds: Thresholds | None = None
    network: NetworkCalibration | None = None


def save_model(model: Model, path: Path) -> None:
    stored = _StoredModel(model.card, sorted(model.training_images))
    if isinstance(model, NetworkModel):
        stored = replace(stored, network=model.calibration)
    if isinstance(model, FeatureModel):
        stored = replace(stored, heads=tuple(map(_store_head, model.heads)), recipe=model.recipe)
    if isinstance(model, ThreeHeadModel):
        stored = replace(stored, thresholds=model.malignancy.thresholds)
        if ready := model.ready_patch_malignancy:
            stored = replace(stored, ready_head=_store_head(ready.head), ready_thresholds=ready.thresholds)
    MODEL_FORMAT.save_archive(path, as_document(stored))


def load_model(path: Path) -> Model:
    def build(document: Document) -> Model:
        try:
            return _build_model(from_document(_StoredModel, document))
        except InputError as error:  # such as an unknown method, whose message does not name the file
            raise ValueError(str(error).rstrip(".")) from error

    return MODEL_FORMAT.load_archive(path, build)


def _store_head(head: Head) -> _StoredHead:
    pipeline, states = head.pipeline, estimator_states(head.pipeline)
    return _StoredHead(
        head.target,
        head.sets,
        head.feature_names,
        pipeline.classes,
        as_document(pipeline.method),
        pipeline.scaling,
        states["reducer"],
        states["classifier"],
        head.familiar_distance,
        head.calibration,
        head.joint_calibration,
    )


def _build_model(stored: _StoredModel) -> Model:
    if stored.network:
        return NetworkModel(card=stored.card, calibration=stored.network)
    heads, images = [*map(_build_head, stored.heads)], frozenset(stored.marks)
    require_sound(stored.recipe is None or all(head.sets for head in heads), "its feature sets")
    if stored.thresholds is None:
        (head,) = heads
        return OneHeadModel(card=stored.card, training_images=images, recipe=stored.recipe, head=head)
    density, abnormal, malignant = heads
    require_sound((density.target, abnormal.classes) == (DENSITY, (NORMAL, ABNORMAL)), "its heads")
    ready = _malignancy(_build_head(stored.ready_head), stored.ready_thresholds) if stored.ready_head else None
    return ThreeHeadModel(
        card=stored.card,
        training_images=images,
        recipe=stored.recipe,
        density=density,
        abnormal=abnormal,
        malignancy=_malignancy(malignant, stored.thresholds),
        ready_patch_malignancy=ready,
    )


def _malignancy(head: Head, thresholds: Thresholds | None) -> Malignancy:
    if thresholds is None or head.classes != (BENIGN, MALIGNANT):
        raise ValueError("something is wrong with its heads")
    return Malignancy(head, thresholds)


def _build_head(stored: _StoredHead) -> Head:
    features, classes = len(stored.feature_names), len(stored.classes)
    _require_array(stored.scaling.mean, features)
    _require_array(stored.scaling.scale, features)
    for calibration in filter(None, (stored.calibration, stored.joint_calibration)):
        _require_array(calibration.weights, classes, classes)
        _require_array(calibration.bias, classes)
        require_sound(0 < calibration.floor <= 1, "a calibration")
    method = Method(**stored.method)
    pipeline = restore_pipeline(method, stored.classes, stored.scaling, stored.reducer, stored.classifier)
    return Head(
        stored.target,
        tuple(FEATURE_SETS[name].name for name in stored.sets),
        stored.feature_names,
        pipeline,
        stored.familiar_distance,
        stored.calibration,
        stored.joint_calibration,
    )


def _require_array(array: np.ndarray, *shape: int) -> None:
    require_sound(array.shape == shape and bool(np.isfinite(array).all()), "an array")
