"""Figures of a score against d, or against a swept parameter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.experiments.curves import Curve, curves_of
from mammoview.experiments.plan import Point, point_title
from mammoview.experiments.run import MEASURES, Run
from mammoview.gui.plots.colours import classifier_dashes, reducer_style
from mammoview.gui.plots.figure import DASHED, INK, SOLID, Axis, Figure, Level, Series, Style
from mammoview.models.method import find_parameter
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS

_MANY_POINTS = 15


@dataclass(frozen=True)
class Slice:
    """Which of a run's curves to draw. An empty `classifier` means all.

    In a run with a sweep, `held` is the text of the d or the swept value that stays fixed along the curves.
    """

    measure: str = "accuracy"
    classifier: str = ""
    against_sweep: bool = False
    held: str = ""

    def includes(self, point: Point) -> bool:
        held = (None if point.reducer == NO_REDUCTION else point.dim) if self.against_sweep else point.value
        return self.classifier in ("", point.classifier) and (held is None or self.held in ("", str(held)))


def curves_figure(run: Run, overlays: Sequence[Run], part: Slice, selected: Point | None) -> Figure:
    """A click picks (run, point). `selected` is a point of `run`."""
    sweep = run.experiment.sweep if part.against_sweep else None
    comparable = [other for other in overlays if not sweep or _swept(other) == sweep.parameter]
    drawn = [
        (source, curve)
        for source in (*comparable, run)
        for curve in curves_of(source, part.measure, against_sweep=part.against_sweep)
        if part.includes(curve.points[0])
    ]
    xs = sorted({x for _, curve in drawn if not curve.flat for x in curve.xs}) or [0 if sweep else run.features]
    several = len({curve.points[0].classifier for _, curve in drawn}) > 1
    series = []
    for source, curve in drawn:
        line = _series(source, curve, part, xs, several)
        if source is not run:
            line = replace(
                line, name=f"{line.name} ({source.name})", style=replace(line.style, hollow=True, opacity=0.6)
            )
        elif selected in curve.points:
            line = replace(line, style=replace(line.style, width=3))
        series.append(line)
    series += [
        Series(line.x[[index]], line.y[[index]], Style(INK, "o", None, size=17, hollow=True))
        for line, (source, curve) in zip(series, drawn, strict=True)
        for index, point in enumerate(curve.points)
        if source is run and point == selected and not curve.flat
    ]
    guessing = Level(run.baseline, Style(INK, dashes=DASHED, width=1, opacity=0.7), "Commonest class")
    is_accuracy, measure = part.measure == "accuracy", MEASURES[part.measure]
    positive = all(mean > 0 for _, curve in drawn for mean in curve.means if not isnan(mean))
    x = _x_axis(run, part, xs)
    return Figure(
        f"{measure} against {x.label.lower() if sweep else 'd'}",
        _subject(run, part, "" if several or not drawn else drawn[0][1].points[0].classifier),
        x,
        Axis(measure, percent=is_accuracy, logarithmic=not is_accuracy and positive),
        series,
        [guessing] if is_accuracy else [],
    )


def _swept(run: Run) -> str | None:
    return run.experiment.sweep.parameter if run.experiment.sweep else None


def _series(run: Run, curve: Curve, part: Slice, xs: Sequence[float], several_classifiers: bool) -> Series:
    """A flat curve has one point, which becomes a bare line across `xs`."""
    reducer, classifier = curve.points[0][:2]
    copies = len(xs) if curve.flat else 1
    points, means, errors = curve.points * copies, np.array(curve.means * copies), np.array(curve.errors * copies)

    def tip(index: int) -> str:
        number = "{:.1%}" if part.measure == "accuracy" else "{:.3g}"
        error = "" if isnan(errors[index]) else f" ± {number.format(errors[index])}"
        folds = f"{len(run.marks[points[index]].folds)} of {run.folds_per_point} folds"
        return f"{point_title(run.experiment, points[index])}\n{number.format(means[index])}{error}, {folds}"

    style = replace(
        reducer_style(reducer),
        dashes=classifier_dashes(classifier) if several_classifiers else SOLID,
        size=4.5 if len(points) > _MANY_POINTS else 8,
    )
    name = REDUCERS[reducer].title + (f" + {CLASSIFIERS[classifier].title}" if several_classifiers else "")
    x = np.array(xs if curve.flat else curve.xs, dtype=float)
    line = Series(x, means, style, name, errors, tip, [(run, point) for point in points])
    return replace(line, style=replace(style, symbol=""), errors=None) if copies > 1 else line


def _x_axis(run: Run, part: Slice, xs: Sequence[float]) -> Axis:
    spread_out = len(xs) <= _MANY_POINTS and 0 < 20 * xs[0] <= xs[-1]
    sweep = run.experiment.sweep
    if not (sweep and part.against_sweep):
        return Axis("Dimensions d", whole_numbers=True, logarithmic=spread_out)
    parameter = find_parameter(sweep.parameter)
    if isinstance(parameter.default, str):
        return Axis(parameter.title, ticks=tuple(enumerate(map(str, sweep.values))))
    return Axis(parameter.title, whole_numbers=isinstance(parameter.default, int), logarithmic=spread_out)


def _subject(run: Run, part: Slice, classifier: str) -> str:
    folds = (
        f"± standard error, {run.split.fold_count} folds by patient" if run.split.fold_count > 1 else "fixed test set"
    )
    held = part.held and f"{'d' if part.against_sweep else _swept(run)} = {part.held}"
    words = (run.table.name, run.experiment.target, classifier and CLASSIFIERS[classifier].title, held, folds)
    return ", ".join(filter(None, words))
