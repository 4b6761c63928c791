"""A study's results as tables, figures, a report and a JSON document."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from mammoview import __version__
from mammoview.figures.colours import nth_style
from mammoview.figures.figure import INK, Axis, Figure, Series, Style
from mammoview.figures.table import Cell, Table
from mammoview.figures.web_page import Heading, Part, write_web_page
from mammoview.studies.analysis import AUC, FALSE_MARKS, Analysis, Curve, Level
from mammoview.studies.ratings import BY_LESION, MODEL_ALONE
from mammoview.validation.intervals import Estimate
from mammoview.validation.mrmc import ArmComparison, Difference

_TITLES = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "recall_rate": "Recall rate",
    "seconds": "Seconds",
    "false_marks": "False marks per woman",
}
_METHOD = (
    "Areas are empirical. Arms are compared by the Obuchowski-Rockette method for random readers and cases, with "
    "Hillis's degrees of freedom and covariances from a jackknife over patients. Intervals are 95%; one reader's is "
    "Wilson's, on the sample size that the jackknife implies. P-values are two-sided and uncorrected."
)
_RATES = -0.02, 1.02
ROC_AXES = Axis("1 − specificity", _RATES), Axis("Sensitivity", _RATES)
_CURVE_POINTS = 401


def level_tables(level: Level) -> list[Table]:
    tables = (_arms, _differences, _readers, _against_model, _agreement, _changes)
    return [table for make in tables if (table := make(level)).rows]


def changed_calls(level: Level, identities: Mapping[str, str] | None = None) -> Table:
    """With `identities` each row also says whose case it is."""
    rows = []
    for change in level.changes:
        row: tuple[Cell, ...] = change.reader, change.case, "cancer" if change.cancer else "no cancer"
        patient = (identities or {}).get(change.case.rstrip("LR").partition(".")[0])
        rows.append((*row, "better" if change.better else "worse", *[patient] * bool(identities)))
    header = ("Reader", "Case", "Truth", "With the model", *["Patient"] * bool(identities))
    return Table(f"Changed calls, by {level.name}", "Each call that was right in one arm only.", header, tuple(rows))


def level_figure(level: Level) -> Figure:
    """The ROC or FROC curves: each arm's mean over its readers, with the readers' own faint behind it."""
    by_lesion, series = level.name == BY_LESION, []
    reach = max(one.curve[0][-1] for arm in level.readers.values() for one in arm.values()) if by_lesion else 1.0
    if by_lesion and level.model:  # as far as the marks that it shows
        reach = max(reach, level.model.figures[FALSE_MARKS].value)
    reach = max(float(reach), 0.5)
    for number, (arm, readers) in enumerate(level.readers.items()):
        style = replace(nth_style(number), symbol="")
        curves = [_up_to(one.curve, reach) for one in readers.values()]
        if len(curves) > 1:
            series += [Series(*curve, replace(style, width=1, opacity=0.35), tags=(arm,)) for curve in curves]
        series.append(Series(*_mean_curve(curves, reach), replace(style, width=2.5), arm))
    if level.model:
        series.append(Series(*_up_to(level.model.curve, reach), Style(INK, dashes=(4.0, 2.0)), MODEL_ALONE))
    froc_axes = Axis("False marks per woman", (-0.02 * reach, 1.02 * reach)), Axis("Share of cancers marked", _RATES)
    title, axes = ("FROC", froc_axes) if by_lesion else ("ROC", ROC_AXES)
    return Figure(title, f"by {level.name}; bold lines are means over readers", *axes, series)


def write_report(analysis: Analysis, path: Path) -> None:
    """It names no patient: cases have the study's numbers."""
    parts: list[Part] = [Heading("Method"), " ".join(analysis.study.about), _METHOD, list(analysis.notes)]
    for level in analysis.levels.values():
        parts += [Heading(f"By {level.name}"), level_figure(level), *level_tables(level)]
    parts += [changed_calls(analysis.main)] * bool(analysis.main.changes)
    write_web_page(path, analysis.study.name, parts, f"Made by MammoView {__version__}.")


def as_json(analysis: Analysis) -> dict[str, Any]:
    """The main level's results, with every level's under `levels`."""
    levels = {name: _level_json(level) for name, level in analysis.levels.items()}
    about = {"notes": list(analysis.notes), "by": analysis.main.name, "cases": dict(analysis.study.identities)}
    return levels[analysis.main.name] | about | {"levels": levels}


def _level_json(level: Level) -> dict[str, Any]:
    def differences(comparisons: Mapping[str, ArmComparison], place: int) -> dict[str, Any]:
        each = {measure: _difference_json(result.differences[place]) for measure, result in comparisons.items()}
        return each.pop(AUC) | each

    def estimates(figures: Mapping[str, Estimate]) -> dict[str, Any]:
        each = {measure: _estimate_json(estimate, "value") for measure, estimate in figures.items() if measure != AUC}
        return _estimate_json(figures[AUC], AUC) | each

    results, arms = level.comparisons, level.arms
    return {
        "arms": [
            {"arm": arm} | estimates({measure: result.arms[place] for measure, result in results.items()})
            for place, arm in enumerate(arms)
        ],
        "differences": [
            {"arms": [arms[place] for place in difference.arms]} | differences(results, number)
            for number, difference in enumerate(results[AUC].differences)
        ],
        "p": _number(results[AUC].p),
        "readers": [
            {"reader": reader, "arm": arm, "cases": len(one.ratings)} | estimates(one.estimates)
            for arm, readers in level.readers.items()
            for reader, one in readers.items()
        ],
        "model": level.model and estimates(level.model.estimates),
        "model_differences": [
            {"arms": [MODEL_ALONE, arm]} | differences(comparisons, 0)
            for arm, comparisons in level.against_model.items()
        ],
        "agreement": [
            vars(pair) | {"kappa": _number(pair.kappa), "correlation": _number(pair.correlation)}
            for pair in level.agreement
        ],
        "changes": list(map(vars, level.changes)),
    }


def _difference_json(difference: Difference) -> dict[str, Any]:
    test = {"p": _number(difference.p), "degrees_of_freedom": _number(difference.freedom)}
    return _estimate_json(difference.estimate, "difference") | test


def _estimate_json(estimate: Estimate, name: str) -> dict[str, Any]:
    return {name: _number(estimate.value), "low": _number(estimate.low), "high": _number(estimate.high)}


def _number(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def _title(level: Level, measure: str) -> str:
    return "AFROC area" if measure == AUC and level.name == BY_LESION else _TITLES[measure]


def _cell(measure: str, estimate: Estimate | None) -> Cell:
    """Thousandths of a second would claim too much."""
    if measure != "seconds" or estimate is None:
        return estimate
    return f"{estimate.value:.1f}" + f" [{estimate.low:.1f}, {estimate.high:.1f}]" * isfinite(estimate.low)


def _arms(level: Level) -> Table:
    results = level.comparisons
    rows = [
        (arm, len(readers), *(_cell(measure, result.arms[place]) for measure, result in results.items()))
        for place, (arm, readers) in enumerate(level.readers.items())
    ]
    if level.model:
        rows.append((MODEL_ALONE, 1, *(_cell(measure, level.model.estimates.get(measure)) for measure in results)))
    header = "Arm", "Readers", *(_title(level, measure) for measure in results)
    return Table(f"Arms, by {level.name}", "Means over readers, with 95% intervals.", header, tuple(rows))


def _difference_rows(level: Level, arms: list[str], results: Mapping[str, ArmComparison]) -> Iterator[tuple[Cell, ...]]:
    for measure, result in results.items():
        for one in result.differences:
            freedom = f"{one.freedom:.2f}" if isfinite(one.freedom) else None
            names = " − ".join(arms[place] for place in one.arms)
            yield names, _title(level, measure), _cell(measure, one.estimate), freedom, one.p


_DIFFERENCE_HEADER = "Arms", "Measure", "Difference", "Degrees of freedom", "p"


def _differences(level: Level) -> Table:
    caption = "An interval that includes 0 does not prove that the arms are equal."
    if len(level.arms) > 2:
        caption += f" That all arms have the same area: p = {level.comparisons[AUC].p:.3g}."
    rows = tuple(_difference_rows(level, level.arms, level.comparisons))
    return Table(f"Differences, by {level.name}", caption, _DIFFERENCE_HEADER, rows)


def _against_model(level: Level) -> Table:
    each = (_difference_rows(level, [MODEL_ALONE, arm], results) for arm, results in level.against_model.items())
    rows = tuple(row for arm_rows in each for row in arm_rows)
    return Table(f"Model against readers, by {level.name}", "On the cases that both rated.", _DIFFERENCE_HEADER, rows)


def _readers(level: Level) -> Table:
    measures = level.comparisons
    rows = tuple(
        (reader, arm, len(one.ratings), *(_cell(measure, one.estimates[measure]) for measure in measures))
        for reader in level.readers[level.arms[0]]
        for arm, one in ((arm, readers[reader]) for arm, readers in level.readers.items())
    )
    count = "Cancers and women without" if level.name == BY_LESION else "Cases"
    header = "Reader", "Arm", count, *(_title(level, measure) for measure in measures)
    return Table(f"Readers, by {level.name}", "Intervals are for the same reader on new cases.", header, rows)


def _agreement(level: Level) -> Table:
    rows = tuple((one.arm, " and ".join(one.readers), one.cases, one.kappa, one.correlation) for one in level.agreement)
    caption = "Cohen's kappa of two readers' recalls, and Spearman's correlation of their ratings."
    return Table(f"Agreement, by {level.name}", caption, ("Arm", "Readers", "Cases", "Kappa", "Correlation"), rows)


def _changes(level: Level) -> Table:
    kinds = {
        "Cancers gained": (True, True),
        "Cancers lost": (True, False),
        "False recalls dropped": (False, True),
        "False recalls added": (False, False),
    }
    counts = Counter((change.reader, change.cancer, change.better) for change in level.changes)
    readers = level.readers[level.arms[0]] if level.changes else {}
    rows: list[tuple[Cell, ...]] = [(name, *(counts[name, *kind] for kind in kinds.values())) for name in readers]
    caption = "Calls in the aided arm against the unaided."
    return Table(f"With the model, by {level.name}", caption, ("Reader", *kinds), tuple(rows))


def _up_to(curve: Curve, reach: float) -> Curve:
    """The curve cut at `reach`. One that ends sooner runs on level: that reader marked nothing more."""
    x, y = curve
    return np.append(x[x <= reach], reach), np.append(y[x <= reach], np.interp(reach, x, y))


def _mean_curve(curves: list[Curve], reach: float) -> Curve:
    if len(curves) == 1:
        return curves[0]
    grid = np.linspace(0, reach, _CURVE_POINTS)
    return np.append(0, grid), np.append(0, np.mean([np.interp(grid, *curve) for curve in curves], axis=0))
