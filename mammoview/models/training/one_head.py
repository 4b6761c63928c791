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
    if folds is None:  # an auto-encoder takes too long to be trained several times over unasked
        folds = 0 if any(map(REDUCERS[method.reducer].parameter, ("epochs", "generations"))) else FOLDS
    if folds < 0 or folds == 1:
        raise InputError(f"Measuring a model takes at least 2 folds, not {folds}; 0 leaves it out.")
    rows, labels = table.labelled(target)
    if folds := min(folds, len(set(rows.patients))):
        refuse_seen_rows(rows, "Leave them out, or train without scores (--folds 0).")
    share = 1 / (folds + 1)
    pipeline = fit_pipeline(rows.values, labels, rows.patients, method, progress.part(0, share), jobs)
    model = unscored_model(rows, target, pipeline, name)
    if not folds:
        return model
    truth, fold_of = class_numbers(labels, pipeline.classes), patient_folds(labels, rows.patients, folds, method.seed)
    numbers = Rows(rows.values, truth, len(pipeline.classes), rows.groups())
    try:
        held_out = cross_validate(numbers, fold_of, method, progress.part(share, 1), jobs)
    except InputError:  # a fold is too small for the method
        return model
    card = replace(
        model.card,
        validation=f"{folds}-fold cross-validation {rows.kept_apart}, and 95% intervals.",
        scores=one_head_scores(held_out, truth, pipeline.classes, rows.groups()),
    )
    return replace(model, card=card, head=replace(model.head, calibration=Calibration.fit_temperature(held_out, truth)))


def unscored_model(rows: FeatureTable, target: str, pipeline: FittedPipeline, name: str = "") -> OneHeadModel:
    """The model of a pipeline that has been fitted on these labelled rows."""
    card = Card(
        name=name or f"{pipeline.method.title} on {rows.name}",
        data=(describe_data(rows.name, rows),),
        credit=rows.credit,
        validation="It has not been tested on unseen cases or calibrated. `mammoview train --folds 5` does both.",
        limits=("It has been tested only on the data named here.", *_confounding(rows)),
    )
    recipe, head = rows.recipe if rows.sets else None, new_head(target, rows, pipeline)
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
