"""One point of a run fitted again: for the networks of its front, for its codes, or as a model."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mammoview.core.errors import Cancelled
from mammoview.core.outputs import opening_with
from mammoview.core.progress import Progress
from mammoview.core.spreadsheets import write_csv
from mammoview.datasets.feature_table import FeatureTable
from mammoview.experiments.design.plan import Fit, Point, method_at
from mammoview.experiments.execution.run_progress import Watcher
from mammoview.experiments.results import LiveFitEnded
from mammoview.experiments.run import Run
from mammoview.models.fold_fitting import fit_without
from mammoview.models.model import Model
from mammoview.models.pipeline import FittedPipeline
from mammoview.models.training.one_head import train_model, unscored_model
from mammoview.models.training.scoring import one_head_scores

_CODES_HEADER = ("id", "patient", "truth", "side", "code_1")
CODES = opening_with("a table of codes", ",".join(_CODES_HEADER).encode())


def fit_first_fold(run: Run, point: Point, progress: Progress, jobs: int = 1) -> LiveFitEnded:
    """Stores nothing. A reducer with a front publishes each `LiveFront` and gives its networks, even when stopped."""
    fit, ended = Fit((point,)), []

    def keep(published: object) -> None:
        if isinstance(published, LiveFitEnded):
            ended.append(published)
        else:
            progress.publish(published)

    handle = Watcher(run, [fit], replace(progress, on_publish=keep)).handle_for(fit, progress.stop)
    with suppress(Cancelled):
        fitted = fit_without(
            run.split_at(point), run.split.held_out(0, 0), method_at(run.experiment, point), handle, jobs
        )
        return LiveFitEnded(fit, run.fit_title(fit), replace(fitted.pipeline, classes=run.classes))
    if not ended:
        raise Cancelled
    return ended[0]


def choose_network(run: Run, ended: LiveFitEnded, front_index: int) -> FittedPipeline:
    """The fit's pipeline with another network of its front."""
    training = ~run.split.held_out(ended.fit.repeat, ended.fit.fold)
    values = run.table_at(ended.fit.points[0]).values
    labels = np.array(run.classes)[run.split.truth[training]]
    return ended.pipeline.choose(front_index, values[training], labels, run.split.patients[training])


def save_codes(run: Run, fit: Fit, pipeline: FittedPipeline, path: Path) -> None:
    write_csv(path, *codes_table(run, fit, pipeline))


def codes_table(run: Run, fit: Fit, pipeline: FittedPipeline) -> tuple[tuple[str, ...], Iterable[tuple[object, ...]]]:
    """A header, and every row's codes from one fit. `side` tells the rows that the fit had not seen."""
    table = run.table_at(fit.points[0])
    codes = pipeline.embed(table.values)
    sides = np.where(run.split.held_out(fit.repeat, fit.fold), "held out", "training").tolist()
    labels = [run.classes[number] for number in run.split.truth]
    rows = zip(
        table.ids,
        table.patients if table.patients_known else [None] * len(table),
        labels,
        sides,
        *codes.T.tolist(),
        strict=True,
    )
    return (*_CODES_HEADER, *(f"code_{number + 1}" for number in range(1, codes.shape[1]))), rows


def model_of_point(run: Run, point: Point, progress: Progress, jobs: int = 1) -> Model:
    """The point's method, trained anew on every row but those of a test set."""
    method = method_at(run.experiment, point)
    model = train_model(_training_table(run, point), run.experiment.target, method, progress, jobs)
    progress.check()  # a network that was stopped half-way is not the method that was scored
    if model.card.scores or not run.is_scored(point):
        return model
    return _with_scores(model, run, run.split.scored_rows, run.probabilities(point)[0], "This method")


def model_of_network(run: Run, ended: LiveFitEnded, front_index: int, progress: Progress) -> Model:
    """That very network, under a classifier fitted on every row but those of a test set."""
    point, unseen = ended.fit.points[0], run.split.held_out(ended.fit.repeat, ended.fit.fold)
    note = f"Its network was chosen from a front that was fitted on {(~unseen).sum():,} of these cases."
    table, target = _training_table(run, point).noting(note), run.experiment.target
    pipeline = ended.pipeline.choose(front_index, table.values, table.labels(target), table.patients)
    model = unscored_model(table.labelled(target)[0], target, pipeline)
    progress.check()
    held_out = choose_network(run, ended, front_index).probabilities(run.table_at(point).values[unseen])
    return _with_scores(model, run, np.flatnonzero(unseen), held_out, "This network")


def _with_scores(model: Model, run: Run, rows: np.ndarray, probabilities: np.ndarray, what: str) -> Model:
    validation = (
        f"{what} was scored on {len(rows):,} held-out cases before the final fit, with 95% intervals. "
        "If it was picked for that score, expect a little less. It is not calibrated."
    )
    scores = one_head_scores(probabilities, run.split.truth[rows], run.classes, run.split.patients[rows])
    return replace(model, card=replace(model.card, validation=validation, scores=scores))


def _training_table(run: Run, point: Point) -> FeatureTable:
    table = replace(run.table_at(point), notes=run.table.notes)
    has_test_set = run.split.fold_count == 1 and not run.experiment.one_fold
    return table.take(np.flatnonzero(~run.split.held_out(0, 0))) if has_test_set else table
