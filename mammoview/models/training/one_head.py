"""Training a model of one head on a feature table."""

from dataclasses import replace

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.feature_table import FeatureTable
from mammoview.models.calibration import Calibration
from mammoview.models.card import Card
from mammoview.models.fold_fitting import cross_validate
from mammoview.models.head import Head, distances
from mammoview.models.method import Method
from mammoview.models.model import OneHeadModel, short_digests
from mammoview.models.pipeline import FittedPipeline, fit_pipeline
from mammoview.models.rows import Rows, class_numbers
from mammoview.models.seen_rows import refuse_seen_rows
from mammoview.models.training.scoring import one_head_scores
from mammoview.reduction.catalog import REDUCERS
from mammoview.validation.folds import patient_folds

FOLDS = 5
_FAMILIAR_SHARE = 0.995
_FAMILIAR_SLACK = 1.1  # new rows lie a little further out than those that set the mean


def train_model(
    table: FeatureTable,
    target: str,
    method: Method,
    progress: Progress,
    jobs: int = 1,
    name: str = "",
    folds: int | None = None,
) -> OneHeadModel:
    """`folds` measure and calibrate the model, at the cost of a fit each; 0 leaves that out."""
    folds = default_folds(method) if folds is None else folds
    if folds < 0 or folds == 1:
        raise InputError(f"Measuring a model takes at least 2 folds, not {folds}; 0 leaves it out.")
    rows, labels = table.labelled(target)
    share = 1 / (folds + 1)
    pipeline = fit_pipeline(rows.values, labels, rows.patients, method, progress.part(0, share), jobs)
    return model_from_pipeline(table, target, pipeline, progress.part(share, 1), name, folds, jobs)


def default_folds(method: Method) -> int:
    """An auto-encoder takes too long to be trained several times over unasked."""
    is_network = any(parameter.name in ("epochs", "generations") for parameter in REDUCERS[method.reducer].parameters)
    return 0 if is_network else FOLDS


def model_from_pipeline(
    table: FeatureTable,
    target: str,
    pipeline: FittedPipeline,
    progress: Progress,
    name: str = "",
    folds: int | None = None,
    jobs: int = 1,
) -> OneHeadModel:
    """`pipeline` has been fitted on the table's labelled rows."""
    (rows, labels), method = table.labelled(target), pipeline.method
    head = new_head(target, rows, pipeline)
    card = Card(
        name=name or f"{method.title} on {table.name}",
        data=(describe_data(table.name, rows),),
        credit=table.credit,
        validation="It has not been tested on unseen cases or calibrated. `mammoview train --folds 5` does both.",
        limits=("It has been tested only on the data named here.", *_confounding(rows)),
    )
    folds = min(default_folds(method) if folds is None else folds, len(set(rows.patients)))
    if folds:
        refuse_seen_rows(rows, "Leave them out, or train without scores (--folds 0).")
    held_out = _cross_validate(rows, labels, pipeline, folds, progress, jobs) if folds else None
    if held_out is not None:
        truth = class_numbers(labels, pipeline.classes)
        head = replace(head, calibration=Calibration.fit_temperature(held_out, truth))
        card = replace(
            card,
            validation=f"{folds}-fold cross-validation {rows.kept_apart}, and 95% intervals.",
            scores=one_head_scores(held_out, truth, pipeline.classes, rows.groups()),
        )
    recipe = rows.recipe if rows.sets else None
    return OneHeadModel(card=card, training_images=short_digests(rows.image_hashes), recipe=recipe, head=head)


def new_head(target: str, rows: FeatureTable, pipeline: FittedPipeline) -> Head:
    familiar = _FAMILIAR_SLACK * np.quantile(distances(pipeline, rows.values), _FAMILIAR_SHARE)
    return Head(target, rows.sets, rows.feature_names, pipeline, float(familiar))


def describe_data(name: str, rows: FeatureTable) -> str:
    patients = f" of {len(set(rows.patients)):,} patients" if rows.patients_known else ""
    return f"{name}: {len(rows):,} cases{patients}"


def _confounding(rows: FeatureTable) -> list[str]:
    advice = "so the model may have learned that column and not the lesion."
    return [f"Its scores are confounded: '{name}' almost determines the label, {advice}" for name in rows.confounders]


def _cross_validate(
    rows: FeatureTable, labels: np.ndarray, whole: FittedPipeline, folds: int, progress: Progress, jobs: int
) -> np.ndarray | None:
    """Each row's probabilities from a fit without its patient; None if a fold is too small for the method."""
    fold_of = patient_folds(labels, rows.patients, folds, whole.method.seed)
    numbers = Rows(rows.values, class_numbers(labels, whole.classes), len(whole.classes), rows.groups())
    try:
        return cross_validate(numbers, fold_of, whole.method, progress, jobs)
    except InputError:
        return None
