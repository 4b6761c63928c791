"""A run's results as tables, which the terminal, the window, exported files and the report all show."""

from collections.abc import Iterable, Sequence
from math import isnan
from pathlib import Path

from mammoview.core.catalog import Value
from mammoview.core.spreadsheets import write_csv
from mammoview.experiments.analysis.held_out_predictions import Details, GroupScore
from mammoview.experiments.analysis.importance import Fall, Importance
from mammoview.experiments.analysis.scores import NOT_DISTINGUISHABLE, RunSummary
from mammoview.experiments.design.plan import REDUCER, D, Flaw, Point, axis_title, value_title
from mammoview.experiments.design.sweeps import SET, value_text
from mammoview.experiments.run import SCORE, VALIDITY_INDICES, Run
from mammoview.figures.table import Cell, Table, cell_text
from mammoview.validation.metrics import METRICS

FLAW_TITLES = {
    Flaw.FITTED_BEFORE_SPLIT: "Fitted before the split (invalid)",
    Flaw.SPLIT_BY_ROW: "Split by row (invalid)",
    Flaw.SHUFFLED_LABELS: "Labels shuffled (invalid)",
}


def conclusion(run: Run, summary: RunSummary) -> str:
    """What the run found, in two or three sentences; and which reducers could give none of its values of d."""
    text = _finding(run, summary)
    for reducer in run.experiment.reducers:
        marks = [run.marks.get(point) for point in run.points if point.reducer == reducer]
        if marks[0] and all(mark and mark.unavailable for mark in marks):
            text += f" {value_title(REDUCER, reducer)} has no result at these values of d: {marks[0].unavailable}."
    return text


def _finding(run: Run, summary: RunSummary) -> str:
    if (overall := summary.overall) is None:
        return "No point has been scored in every fold."
    score = f"{run.measure_title()} {cell_text(overall.metrics[run.metric])}"
    if overall.candidates == 1:
        text = f"{overall.best.title}: {score}."
    else:
        text = f"Best: {overall.best.title}. {score}, corrected for choosing among all {overall.candidates:,} points."
    if run.table.confounders:
        return f"{text} The result is confounded: {', '.join(run.table.confounders)} almost determines the label."
    verdict = overall.against_baseline.verdict
    text += f" That is {verdict} {'from' if verdict == NOT_DISTINGUISHABLE else 'than'} guessing ({run.baseline:.3f})."
    pairs = [pair for pair in summary.comparisons if pair.second and overall.best in (pair.first, pair.second)]
    if pairs:
        beaten = sum(pair.first == overall.best and pair.verdict == "better" for pair in pairs)
        if beaten == len(pairs):
            text += " Its lead over every other method is significant."
        elif beaten:
            text += f" Its lead is significant over {beaten} of the {len(pairs)} other methods."
        else:
            text += " It has no significant lead over another method."
    return text


def summary_tables(run: Run, summary: RunSummary) -> dict[str, Table]:
    """The run's tables by name, without any that has no rows."""
    tables = {
        "methods": _methods(run, summary),
        "comparisons": _comparisons(run, summary),
        "two-classes": _two_classes(run, summary),
        "axes": _axes(run, summary),
        "values": _values(run, summary),
        "audit": _audit(run, summary),
        "points": _points(run, summary),
        "validity": _validity(run, summary),
    }
    return {name: table for name, table in tables.items() if table.rows}


def group_table(run: Run, point: Point, column: str, groups: Sequence[GroupScore]) -> Table:
    known = run.table.patients_known
    return Table(
        f"Scores by {column}",
        f"{point.title}. Not corrected for the choice of that point.",
        (column, "Rows", *["Patients"] * known, *METRICS.values()),
        tuple((one.value or "(none)", one.rows, *[one.patients] * known, *one.metrics.values()) for one in groups),
    )


def cases_table(run: Run, details: Details) -> Table:
    """Its keys are rows of the run's table."""
    table, classes, known = run.table, run.classes, run.table.patients_known
    order = details.worst_first
    columns = (details.rows, details.truth, details.predicted, details.probabilities)
    return Table(
        "Cases",
        f"{details.title}. Held-out cases, the worst errors first.",
        ("Case", *["Patient"] * known, "Truth", "Predicted", "Probability of the truth"),
        tuple(
            (table.ids[row], *[table.patients[row]] * known, classes[truth], classes[predicted], given[truth])
            for row, truth, predicted, given in zip(*(column[order].tolist() for column in columns), strict=True)
        ),
        tuple(details.rows[order].tolist()),
    )


def importance_tables(run: Run, importance: Importance) -> dict[str, Table]:
    """`features`, whose keys are columns, and `families` if the names form any."""
    names, fall = importance.feature_names, f"Fall in {run.measure_title()}"
    caption = (
        f"{importance.point.title} scores {cell_text(importance.score)}. The fall when features are shuffled among "
        f"held-out rows, with 95% intervals by {run.unit}."
    )

    def partners(column: int, group: Fall) -> str:
        others = [names[other] for other in group.columns[:4] if other != column][:3]
        return ", ".join(others) + (f" and {len(group.columns) - 4} more" if group.columns[4:] else "")

    tables = {
        "features": Table(
            "Features",
            f"{caption} Features that correlate above {importance.together_above:g} are shuffled together.",
            ("Feature", fall, "Shuffled with"),
            tuple((names[column], group.fall, partners(column, group)) for column, group in importance.features()),
            tuple(column for column, _ in importance.features()),
        ),
        "families": Table(
            "Families of features",
            caption,
            ("Family", fall, "Features"),
            tuple((family.name, family.fall, len(family.columns)) for family in importance.families),
        ),
    }
    return {name: table for name, table in tables.items() if table.rows}


def predictions_table(run: Run, points: Iterable[Point]) -> tuple[tuple[str, ...], Iterable[tuple[object, ...]]]:
    """A header, and a line for each held-out prediction of these points."""
    table, split, classes, axes = run.table, run.split, run.classes, tuple(run.experiment.swept_values)

    def lines() -> Iterable[tuple[object, ...]]:
        for point in points:
            where = (*point[:3], *map(point.at, axes))
            for repeat, probabilities in enumerate(run.probabilities(point)):
                for row, own in zip(split.scored_rows.tolist(), probabilities.tolist(), strict=True):
                    if not isnan(own[0]):
                        patient = table.patients[row] if table.patients_known else ""
                        place = (repeat + 1, int(split.folds[repeat, row]) + 1, table.ids[row], patient)
                        yield (*where, *place, classes[split.truth[row]], classes[own.index(max(own))], *own)

    header = ("reducer", "classifier", "dim", *axes, "repeat", "fold", "id", "patient", "truth", "predicted")
    return (*header, *(f"p({label})" for label in classes)), lines()


def save_predictions(run: Run, points: Iterable[Point], path: Path) -> None:
    write_csv(path, *predictions_table(run, points))


def _methods(run: Run, summary: RunSummary) -> Table:
    metrics = [run.metric, *(name for name in METRICS if name != run.metric)]
    full = any(method.full_score is not None and method.best.at(D) is not None for method in summary.methods)
    return Table(
        "Methods",
        f"Ranked by {run.measure_title()}, and corrected for choosing each method's best point; 95% intervals by "
        f"{run.unit}. Guessing scores {run.baseline:.3f}. AUPRC and F-measure are means over the classes.",
        (
            *("Method", "Best d", *(f"Best {name}" for name in _swept_names(run))),
            *(METRICS[name] for name in metrics),
            *[f"{run.measure_title()} at full d"] * full,
            "Against guessing",
        ),
        tuple(
            (
                *_place(run, method.best),
                *(method.metrics[name] for name in metrics),
                *[method.full_score] * full,
                method.against_baseline.verdict,
            )
            for method in summary.methods
        ),
        tuple(method.best for method in summary.methods),
    )


def _comparisons(run: Run, summary: RunSummary) -> Table:
    return Table(
        "Comparisons",
        f"Paired differences in {run.measure_title()} on the same {run.unit}s. "
        f"P-values are corrected for the number of pairs ({len(summary.comparisons):,}); the intervals are not.",
        ("Method", "Against", "Difference", "p", "Verdict"),
        tuple(
            (pair.first.method_title, pair.second.method_title, pair.difference, pair.p_value, pair.verdict)
            for pair in summary.comparisons
            if pair.second
        ),
        tuple(pair.first for pair in summary.comparisons),
    )


def _two_classes(run: Run, summary: RunSummary) -> Table:
    found = [(method.best, method.operating_point) for method in summary.methods if method.operating_point]
    return Table(
        "Sensitivity and specificity",
        f"For '{run.classes[run.positive]}', at each method's best point, uncorrected. The threshold is fitted "
        "within each fold's training rows. Low is better for the last two columns.",
        ("Method", "Sensitivity", "Specificity", "Mean threshold", "Calibration error", "Brier score"),
        tuple((point.method_title, *vars(own).values()) for point, own in found),
        tuple(point for point, _ in found),
    )


def _axes(run: Run, summary: RunSummary) -> Table:
    effects = summary.axes if len(summary.axes) > 1 else ()
    return Table(
        "What matters most",
        f"The share of the variance in {run.measure_title()}, over all points, that each axis explains alone.",
        ("Axis", "Share of variance", "Lowest mean", "Highest mean", "Best value"),
        tuple(
            (
                axis_title(run.experiment, effect.axis),
                effect.share,
                *(extreme(value.mean for value in effect.values) for extreme in (min, max)),
                value_title(effect.axis, effect.values[0].value),
            )
            for effect in effects
        ),
        tuple(effect.values[0].best for effect in effects),
    )


def _values(run: Run, summary: RunSummary) -> Table:
    values = [(effect.axis, value) for effect in summary.axes for value in effect.values if run.experiment.sweeps]
    return Table(
        "Each value at its best",
        "Corrected for choosing among all points with that value, and tested against the axis's best value on the "
        f"same {run.unit}s. P-values are corrected for all pairs on the axis.",
        ("Axis", "Value", run.measure_title(), "Mean of its points", "Behind the best by", "p", "Verdict"),
        tuple(
            (
                *(axis_title(run.experiment, axis), value_title(axis, one.value), one.score, one.mean),
                *((test.difference, test.p_value) if (test := one.behind) else (None, None)),
                test.verdict.replace("better", "worse") if test else "best",
            )
            for axis, one in values
        ),
        tuple(one.best for _, one in values),
    )


def _audit(run: Run, summary: RunSummary) -> Table:
    return Table(
        "Leakage audit",
        f"Each method's honest {run.measure_title()}, beside what its best point scores under flawed protocols. "
        "Never quote an invalid column as a result.",
        ("Method", "Honest", "Uncorrected", *FLAW_TITLES.values()),
        tuple(
            (one.point.title, one.honest, one.uncorrected, *map(one.invalid.get, FLAW_TITLES)) for one in summary.audit
        ),
        tuple(one.point for one in summary.audit),
    )


def _points(run: Run, summary: RunSummary) -> Table:
    others = [name for name in METRICS if name != run.metric]

    def scores(point: Point) -> tuple[Cell, ...]:
        mark, own = run.marks.get(point), summary.points.get(point)
        if mark and own:
            return (own.score, mark.errors[SCORE], *map(own.metrics.get, others), "")
        note = f"{len(mark.folds) if mark else 0} of {len(run.folds)} folds done"
        return (
            *[None] * (len(others) + 2),
            f"not available: {mark.unavailable}" if mark and mark.unavailable else note,
        )

    return Table(
        "Every point",
        "Each point on its own. The best of many is flattered by the choice: quote the corrected score of the method.",
        (
            "Method",
            "d",
            *_swept_names(run),
            run.measure_title(),
            "Standard error",
            *(METRICS[m] for m in others),
            "Note",
        ),
        tuple((*_place(run, point), *scores(point)) for point in run.points),
        run.points,
    )


def _validity(run: Run, summary: RunSummary) -> Table:
    return Table(
        "Validity indices",
        "Of the clusters into which the classifier puts each fold's held-out rows; means over folds. "
        "High is better for the Dunn indices, low for Xie-Beni.",
        ("Method", "d", *_swept_names(run), *VALIDITY_INDICES.values()),
        tuple((*_place(run, point), *map(run.marks[point].means.get, VALIDITY_INDICES)) for point in summary.points),
        tuple(summary.points),
    )


def _swept_names(run: Run) -> list[str]:
    """The feature set is left out, since it is part of a method's title."""
    return [name for name in run.experiment.swept_values if name != SET.name]


class _Setting(float):
    """A swept number. It is shown as it was given, not to a score's three decimals."""

    def __format__(self, _style: str) -> str:
        return value_text(float(self))


def _place(run: Run, point: Point) -> tuple[Cell, ...]:
    def cell(value: Value | None) -> Cell:
        return value_text(value) if isinstance(value, bool) else _Setting(value) if isinstance(value, float) else value

    return point.method_title, point.dim, *(cell(point.at(name)) for name in _swept_names(run))
