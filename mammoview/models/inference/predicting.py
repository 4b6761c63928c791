"""A model's class for a finding, for the cases of a collection, or for the rows of a table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from mammoview.core.errors import InputError, explain
from mammoview.core.labels import MARGINS, SHAPES
from mammoview.core.parallel import map_in_order
from mammoview.core.progress import UNWATCHED, Progress
from mammoview.datasets.cases import Case
from mammoview.datasets.feature_table import FeatureTable
from mammoview.imaging.geometry import Box
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.reading import read_mammogram
from mammoview.models.inference.answers import answer
from mammoview.models.inference.calcifications import with_calcifications
from mammoview.models.inference.feature_rater import FeatureRater
from mammoview.models.inference.input_checks import OTHER_PICTURE, cautions, refusal
from mammoview.models.inference.network_rater import NetworkRater
from mammoview.models.inference.rater import Rater, View
from mammoview.models.lesion_views import findings_of, findings_of_table
from mammoview.models.model import FeatureModel, Model
from mammoview.models.network_model import NetworkModel
from mammoview.reviews.prediction import Prediction

IN_TRAINING = "This image was in the model's training, so its class says nothing about how good the model is."


def predict_finding(
    model: Model, views: Sequence[View], *, margin: str = "", shape: str = "", trusted: bool = False
) -> Prediction:
    """One answer from the ROIs of a lesion in one view or several. A box of None is a ready patch.

    `margin` and `shape` are the reader's words. `trusted` overrules "does not look like a mammogram".
    """
    reasons = [_refusal(model, *view, trusted) for view in views]
    usable = [view for view, reason in zip(views, reasons, strict=True) if not reason]
    refusals = [reason for reason in reasons if reason]
    if not usable:
        return _no_class(model, *dict.fromkeys(refusals))
    left_out = [f"A view was left out. {reason}" for reason in refusals]
    return _predict_usable(model, usable, [word for word in (margin, shape) if word], left_out)


def prepare(model: Model, mammogram: Mammogram | None = None) -> None:
    """Does now what the first ROI, on this image or any, would otherwise wait for."""
    rater = _rater(model)
    if mammogram:
        _ = mammogram.content_hash, mammogram.breast
        rater.prepare(mammogram)


def predict_cases(
    model: Model, cases: Sequence[Case], progress: Progress, jobs: int = 1, *, trusted: bool = False
) -> list[Prediction]:
    """One for each case. The views of a lesion share their answer, and a case that cannot be read gets no class."""
    prepare(model)
    findings = findings_of([case.patient for case in cases], [case.lesion for case in cases])
    by_image: dict[object, list[list[int]]] = defaultdict(list)
    for finding in findings:
        by_image[cases[finding[0]].image].append(finding)
    predictions: dict[int, Prediction] = {}
    for answered in map_in_order(partial(_predict_together, model, cases, trusted, progress), by_image.values(), jobs):
        predictions.update(answered)
        progress.report(len(predictions) / len(cases), "Predicting")
    return [predictions[row] for row in range(len(cases))]


def predict_table(model: Model, table: FeatureTable, progress: Progress = UNWATCHED) -> list[Prediction]:
    """One for each row. The views of a lesion share their answer."""
    if not isinstance(model, FeatureModel):
        raise InputError(
            f"{table.name}: holds features, and the model '{model.name}' reads images. Predict on the images, or "
            "name a model that was trained on such features (--model)."
        )
    if table.recipe and model.recipe and table.recipe != model.recipe:
        raise InputError(
            f"{table.name}: its patches were cut by another recipe than those of the model '{model.name}'. "
            "Predict on the images instead."
        )
    findings = findings_of_table(table)
    answers = answer(model, table.values, table.feature_names, findings)
    predictions: dict[int, Prediction] = {}
    try:
        for finding, prediction in zip(findings, answers, strict=True):
            progress.check()
            seen = model.was_trained_on(table.image_hashes[row] for row in finding if table.image_hashes)
            predictions |= dict.fromkeys(finding, _annotated(replace(prediction, in_training=seen), model, []))
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    return [predictions[row] for row in range(len(table))]


def _predict_together(
    model: Model, cases: Sequence[Case], trusted: bool, progress: Progress, findings: list[list[int]]
) -> dict[int, Prediction]:
    """Predicts findings that share an image, which is read once."""
    read = lru_cache(maxsize=4)(read_mammogram)
    predictions: dict[int, Prediction] = {}
    for finding in findings:
        progress.check()
        views: dict[int, View] = {}
        for row in finding:
            case = cases[row]
            try:
                mammogram = read(case.image, case.frame, aspect=case.aspect, spacing_mm=case.spacing_mm)
                reason = _refusal(model, mammogram, case.box, trusted)
            except (InputError, OSError) as error:
                reason = explain(error)
            if reason:
                predictions[row] = _no_class(model, reason)
            else:
                views[row] = mammogram, case.box
        if views:
            description = _description([cases[row] for row in finding])
            predictions |= dict.fromkeys(views, _predict_usable(model, [*views.values()], description))
    return predictions


def _description(views: Sequence[Case]) -> list[str]:
    """The margin and shape of a lesion. Where its views differ, the more suspicious word counts, as in BI-RADS."""
    margins, shapes = {case.margin for case in views}, {case.shape for case in views}
    return [*[word for word in MARGINS if word in margins][-1:], *[word for word in SHAPES if word in shapes][-1:]]


def _predict_usable(
    model: Model, views: Sequence[View], description: Sequence[str], warnings: Iterable[str] = ()
) -> Prediction:
    warnings = [*warnings, *(caution for view in views for caution in cautions(*view))]
    return _annotated(with_calcifications(_rater(model).rate(views, description), views), model, warnings)


def _rater(model: Model) -> Rater:
    if isinstance(model, FeatureModel):
        return FeatureRater(model)
    assert isinstance(model, NetworkModel)
    return NetworkRater(model)


def _refusal(model: Model, mammogram: Mammogram, box: Box | None, trusted: bool) -> str | None:
    if box is None and _rater(model).needs_breast:
        return "This model needs the whole breast, and the image was given as a ready patch."
    return refusal(mammogram, box, trusted=trusted)


def _no_class(model: Model, *reasons: str) -> Prediction:
    doubted = any(reason.startswith(OTHER_PICTURE) for reason in reasons)
    return Prediction(None, uncertain=True, warnings=reasons, model_name=model.name, doubted_image=doubted)


def _annotated(prediction: Prediction, model: Model, warnings: list[str]) -> Prediction:
    warnings = [*([IN_TRAINING] if prediction.in_training else []), *warnings, *prediction.warnings]
    return replace(
        prediction,
        warnings=tuple(dict.fromkeys(warnings)),
        model_name=model.name,
        track_record=None if prediction.sees_no_mass else model.card.track_record.get(prediction.level or ""),
    )
