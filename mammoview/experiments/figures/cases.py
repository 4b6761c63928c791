"""Figures of held-out predictions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mammoview.experiments.design.plan import Point
from mammoview.figures.colours import class_styles, nth_style, reducer_style
from mammoview.figures.figure import INK, REFERENCE, RING, Axis, Cells, Figure, Series, Style
from mammoview.reduction.catalog import DEFAULT_REDUCER, REDUCERS
from mammoview.validation.intervals import Bootstrap
from mammoview.validation.metrics import calibration_error, score

if TYPE_CHECKING:
    from mammoview.experiments.analysis.held_out_predictions import Details
    from mammoview.experiments.run import Run

_UNIT = (-0.02, 1.02)
_ROC_AXES = Axis("False positive rate", _UNIT), Axis("True positive rate", _UNIT)
_DIAGONAL = Series(np.array([0, 1]), np.array([0, 1]), REFERENCE)
_MOST_NAMED_COLUMNS = 4
_MOST_TICKS = 16
_MOST_ROC_CURVES = 6
_CALIBRATION_BINS = 10


def embedding_figure(run: Run, details: Details, with_training: bool, marked: int | None) -> Figure:
    """A click picks a row of the table."""
    places, held_out = details.embedding, details.embedding_held_out
    assert places is not None

    def tip(rows: np.ndarray, index: int) -> str:
        row = rows[index]
        side = "Held out" if held_out[row] else "Trained on"
        return f"{run.table.ids[row]}\n{run.classes[run.split.truth[row]]}\n{side}"

    def points(shown: np.ndarray, style: Style, name: str = "") -> Series:
        rows = np.flatnonzero(shown)
        return Series(places[rows, 0], places[rows, 1], style, name, tip=partial(tip, rows), keys=rows.tolist())

    faint, solid = [], []
    for number, (label, style) in enumerate(zip(details.classes, class_styles(details.classes), strict=True)):
        own, style = run.split.truth == number, replace(style, dashes=None)
        solid.append(points(own & held_out, replace(style, size=6, opacity=0.9), label))
        if with_training:
            faint.append(points(own & ~held_out, replace(style, size=4, opacity=0.3)))
    if marked is not None:
        solid.append(points(np.arange(len(places)) == marked, RING))
    title = "Embedding of the held-out cases" + (", training cases faint" if with_training else "")
    return Figure(title, details.title, Axis("First principal axis of the codes"), Axis("Second axis"), faint + solid)


def confusion_figure(details: Details, selected: tuple[int, int] | None) -> Figure:
    """Cells are shaded by their share of the true class."""
    classes, counts = details.classes, details.confusion
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    rows = columns = list(classes)
    if len(classes) > _MOST_NAMED_COLUMNS:
        columns = [str(number + 1) for number in range(len(classes))]
        rows = [f"{name}  {number}" for name, number in zip(classes, columns, strict=True)]

    def tip(row: int, column: int) -> str:
        size = f"{counts[row, column]:,} cases, {shares[row, column]:.0%} of the true class"
        return f"True: {classes[row]}\nPredicted: {classes[column]}\n{size}"

    return Figure(
        "Confusion on held-out cases",
        details.title,
        Axis.of_names("Predicted class", columns, most=_MOST_TICKS),
        Axis.of_names("True class", rows, downwards=True, most=_MOST_TICKS),
        cells=Cells(np.where(counts, shares, np.nan), lambda row, column: f"{counts[row, column]:,}", tip, selected),
    )


def methods_roc_figure(run: Run, points: Sequence[Point]) -> Figure:
    """A curve with its 95% band for each of the first few points. With more than two classes it is their mean."""
    bootstrap = Bootstrap(run.split.patients[run.split.scored_rows], run.experiment.seed)
    points = points[:_MOST_ROC_CURVES]
    distinct = len({point.reducer for point in points}) == len(points)

    def curve(number: int, point: Point) -> Series:
        probabilities = run.probabilities(point)
        x, y, low, high = bootstrap.roc(run.scored_truth, probabilities[0], run.positive)
        name = f"{point.method_title} ({score('auroc', run.scored_truth, probabilities):.3f})"
        style = replace(reducer_style(point.reducer) if distinct else nth_style(number), symbol="")

        tags = point.method_title, REDUCERS[point.reducer].title  # so that `--hide` need not know the score

        def tip(index: int) -> str:
            return f"{point.title}\nSensitivity {y[index]:.2f} at specificity {1 - x[index]:.2f}"

        return Series(x, y, style, name, tip=tip, band=(low, high), tags=tags)

    what = f"ROC for '{run.classes[run.positive]}'" if len(run.classes) == 2 else "ROC, mean over the classes"
    subject = f"Each method's best point (AUROC), with 95% bands by {run.unit}"
    return Figure(what, subject, *_ROC_AXES, [_DIAGONAL, *map(curve, range(len(points)), points)])


def roc_figure(details: Details) -> Figure:
    x, y = _ROC_AXES
    curves = [_curve(details, one.label, one.roc, f"AUROC {one.auroc:.3f}", x, y) for one in details.curves]
    what = "ROC (" if len(details.classes) == 2 else "ROC, each class against the rest (mean "
    return Figure(f"{what}AUROC {details.metrics['auroc']:.3f})", details.title, x, y, [_DIAGONAL, *curves])


def precision_recall_figure(details: Details) -> Figure:
    x, y = Axis("Recall", _UNIT), Axis("Precision", _UNIT)
    curves = [
        _curve(details, one.label, one.precision_recall, f"guessing gives {one.share:.3f}", x, y)
        for one in details.curves
    ]
    area = f"AUPRC {details.metrics['auprc']:.3f}, mean over classes"
    if len(details.curves) == 1:  # the mean would flatter a rare class
        recall, precision = details.curves[0].precision_recall
        area = f"average precision for '{details.curves[0].label}' {np.diff(recall) @ precision[1:]:.3f}"
    return Figure(f"Precision and recall ({area})", details.title, x, y, curves)


def calibration_figure(details: Details) -> Figure:
    """How often a class is true against the probability that it was given, in bins of equal size."""
    series = [_DIAGONAL]
    for one in details.curves:
        number = details.classes.index(one.label)
        given, true = details.probabilities[:, number], details.truth == number
        edges = np.quantile(given, np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1])
        _, bins, sizes = np.unique(np.searchsorted(edges, given), return_inverse=True, return_counts=True)
        x, y = np.bincount(bins, given) / sizes, np.bincount(bins, true) / sizes
        tips = [
            f"{one.label}: {size:,} cases\nGiven {p:.2f}, true {q:.2f}" for size, p, q in zip(sizes, x, y, strict=True)
        ]
        style = class_styles(details.classes)[number]
        series.append(Series(x, y, style, one.label, np.sqrt(y * (1 - y) / sizes), tips.__getitem__))
    title = f"Calibration (error {calibration_error(details.truth, details.probabilities):.3f})"
    return Figure(title, details.title, Axis("Probability given", _UNIT), Axis("Share that is true", _UNIT), series)


def reconstruction_figure(names: Sequence[str], features: np.ndarray, rebuilt: np.ndarray, case: str, d: int) -> Figure:
    """One case's standardised features, from the lowest to the highest, beside what its code gives back."""
    order = np.argsort(features)
    x = np.arange(1, len(order) + 1)

    def tip(index: int) -> str:
        column = order[index]
        return f"{names[column]}\nMeasured {features[column]:.2f}, reconstructed {rebuilt[column]:.2f}"

    style = replace(reducer_style(DEFAULT_REDUCER), dashes=None, size=5)
    series = [
        Series(x, features[order], Style(INK), "Measured", tip=tip),
        Series(x, rebuilt[order], style, f"Reconstructed from {d} numbers", tip=tip),
    ]
    x_axis = Axis("Features, from this case's lowest to its highest", whole_numbers=True)
    return Figure("A case and its reconstruction", case, x_axis, Axis("Standard deviations"), series)


def _curve(details: Details, label: str, points: tuple[np.ndarray, np.ndarray], note: str, x: Axis, y: Axis) -> Series:
    def tip(index: int) -> str:
        return f"{label}: {note}\n{x.label} {points[0][index]:.3f}\n{y.label} {points[1][index]:.3f}"

    style = class_styles(details.classes)[details.classes.index(label)]
    return Series(*points, replace(style, symbol="", width=1.3), label, tip=tip)
