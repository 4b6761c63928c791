"""A run's protocol as prose for a paper's methods section, with the sources that it cites."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mammoview.classifiers.catalog import AUTO, CLASSIFIERS, PENALTY
from mammoview.core.catalog import Entry
from mammoview.core.estimators import OBJECT_MARK
from mammoview.core.files import write_text
from mammoview.core.literature import RANDOM_FORESTS
from mammoview.core.outputs import opening_with
from mammoview.experiments.design.plan import D, axis_title
from mammoview.experiments.design.settings import dims_text
from mammoview.experiments.design.sweeps import SET, parameter_of, swept_text, value_text
from mammoview.experiments.execution.fitting import INNER_FOLDS
from mammoview.experiments.run import Run
from mammoview.features.catalog import FEATURE_SETS
from mammoview.models.method import settings_of
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS
from mammoview.validation.intervals import RESAMPLES

_OPENING = "Methods, as written by MammoView\n"
METHODS_TEXT = opening_with("a methods text", _OPENING.encode())
_BOOTSTRAP = "Efron B, Tibshirani RJ (1993). An Introduction to the Bootstrap. Chapman & Hall."
_CORRECTION = (
    "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107:1895-1922."
)
_HOLM = "Holm S (1979). A simple sequentially rejective multiple test procedure. Scand J Stat 6:65-70."
_YOUDEN = "Youden WJ (1950). Index for rating diagnostic tests. Cancer 3:32-35."
_TUNED = "chosen within the training cases"
_METRIC_WORDS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "auroc": "the area under the ROC curve (AUROC)",
    "auprc": "the area under the precision-recall curve (AUPRC)",
    "f_measure": "the F-measure",
}


def describe_data(run: Run, *, progress: bool = True) -> str:
    """The data and the protocol in two sentences, to head a run's results; with `progress`, also what is unfinished."""
    split, widths = run.split, sorted({len(table.feature_names) for table in run.variants.values()})
    if split.fold_count == 1:
        protocol = f"Trained on {len(run.table) - len(split.scored_rows):,} rows, tested on {len(split.scored_rows):,}"
    else:
        protocol = f"{split.fold_count} folds" + (f", repeated {split.repeats} times" if split.repeats > 1 else "")
    unfinished = (
        "" if run.finished or not progress else f" Unfinished: {len(run.results):,} of {run.fit_count:,} fits are done."
    )
    why, rare = "", split.rare_class
    if rare is not None:
        why = f", {'although' if run.metric == 'accuracy' else 'since'} the class '{run.classes[rare]}' is rare"
    features = f"{widths[0]:,}" + (f" to {widths[-1]:,}" if widths[1:] else "")
    return (
        f"{run.table.name}: {len(run.table):,} rows{_patients(run)}, {features} features, {len(run.classes)} classes "
        f"of '{run.experiment.target}'. {protocol}, {run.table.kept_apart} (seed {run.experiment.seed}). "
        f"Judged by {run.measure_title()}{why}.{unfinished}"
    )


def methods_text(run: Run, *, importance: bool = False) -> tuple[list[str], list[str]]:
    """The paragraphs, and the numbered references. With `importance`, it also describes the shuffling of features."""
    writer = _Writer(run)
    paragraphs = [writer.data(), writer.methods(), writer.validation(), writer.statistics(importance)]
    return paragraphs, [f"[{number}] {source}" for number, source in enumerate(writer.sources, 1)]


def save_methods_text(run: Run, path: Path, *, importance: bool = False) -> None:
    paragraphs, references = methods_text(run, importance=importance)
    write_text(path, "\n\n".join([_OPENING.strip(), *paragraphs, "References", "\n".join(references)]) + "\n")


class _Writer:
    def __init__(self, run: Run) -> None:
        self._run, self._experiment = run, run.experiment
        self.sources: list[str] = []

    def data(self) -> str:
        run = self._run
        counts = np.bincount(run.split.truth, minlength=len(run.classes))
        classes = _listed(f"{label} (n = {count:,})" for label, count in zip(run.classes, counts, strict=True))
        text = (
            f"The data set {run.table.name}{self._cite(run.table.credit)} comprised {len(run.table):,} "
            f"cases{_patients(run)}, in the classes {classes}. "
        )
        text += self._patches()
        described, gaps = [], dict[str, int]()
        for variant, table in run.variants.items():
            sets = [FEATURE_SETS[name] for name in table.sets if name in FEATURE_SETS]
            text_of_set = f"{len(table.feature_names):,} features"
            if names := _listed(f"'{entry.title}'{self._cite(entry.source)}" for entry in sets):
                text_of_set += f" of the set{'s' * (len(sets) > 1)} {names}"
            elif pattern := dict(variant).get(SET.name):
                text_of_set += f" whose names match {pattern}"
            described.append(text_of_set)
            gaps |= dict(zip(table.feature_names, np.isnan(table.values).sum(axis=0).tolist(), strict=True))
        text += f"Each case was described by {_listed(dict.fromkeys(described), 'or')}."
        if missing := sum(gaps.values()):
            text += f" Missing values ({missing:,}) were replaced by the feature's mean over the training cases."
        return text

    def methods(self) -> str:
        experiment, marks = self._experiment, self._run.marks
        available = [point for point in self._run.points if not (point in marks and marks[point].unavailable)]
        points, reached = len(available), {point.at(D) for point in available}
        reducers = [REDUCERS[name] for name in experiment.reducers if name != NO_REDUCTION]
        text = "Features were standardised"
        if reducers:
            given = [dim for dim in experiment.dims if dim in reached] or experiment.dims
            dims = _listed(dims_text(given).replace("-", "–").split(), "or")
            text += f" and reduced to {dims} dimensions by {_listed(map(self._method, reducers), 'or')}"
            text += ", or left unreduced" * (NO_REDUCTION in experiment.reducers)
        classifiers = _listed((self._method(CLASSIFIERS[name]) for name in experiment.classifiers), "or")
        text += f". Cases were classified by {classifiers}."
        if sweeps := [
            f"{axis_title(experiment, sweep.parameter).lower()} ({', '.join(map(value_text, sweep.values))})"
            for sweep in experiment.sweeps
        ]:
            how = f"in a random sample of {experiment.sample:,} combinations" if experiment.sample else "in a full grid"
            text += f" We varied the {_listed(sweeps)} {how}."
        return text + (f" In all, {points:,} configurations were compared." if points > 1 else "")

    def validation(self) -> str:
        run, split = self._run, self._run.split
        tested = len(split.scored_rows)
        if split.fold_count == 1:
            text = f"Models were trained on {len(run.table) - tested:,} cases and tested on the other {tested:,}"
        else:
            text = f"Performance was estimated by stratified {split.fold_count}-fold cross-validation"
            text += f", repeated {split.repeats} times" * (split.repeats > 1)
        if run.table.patients_known:
            text += ", with all cases of a patient on the same side of every split. "
        else:
            text += ", with cases taken as independent of each other. "
        text += (
            "Every configuration used the same split, and every step from standardisation to classification was "
            f"fitted on training cases alone. Configurations were judged by {_METRIC_WORDS[run.metric]} of the pooled "
            "held-out predictions"
        )
        text += (
            ", as an unweighted mean over the classes." if len(run.classes) > 2 and run.metric != "accuracy" else "."
        )
        if self._experiment.thresholds and len(run.classes) == 2:
            text += (
                f" Sensitivity and specificity for '{run.classes[run.positive]}' were measured at the threshold that "
                f"maximised Youden's index{self._cite(_YOUDEN)} in a {INNER_FOLDS}-fold cross-validation of the "
                "classifier within the training cases."
            )
        if run.table.confounders:
            text += f" The results are confounded: {_listed(run.table.confounders)} almost determined the label."
        return text

    def statistics(self, importance: bool) -> str:
        run, unit = self._run, self._run.unit
        text = f"95% intervals are percentiles of {RESAMPLES:,} bootstrap resamples of the {unit}s"
        text += f"{self._cite(_BOOTSTRAP)}."
        if len(run.points) > 1:
            text += (
                f" Scores were corrected for the choice of the best configuration{self._cite(_CORRECTION)}: each "
                f"resample chose on the {unit}s drawn and scored on those left out. Methods were compared by their "
                f"paired differences on the {unit}s left out, in a two-sided normal test at the 5% level with Holm's "
                f"correction{self._cite(_HOLM)}."
            )
        if importance:
            text += (
                " A feature's importance is the fall in the score when it was shuffled among the held-out "
                f"cases{self._cite(RANDOM_FORESTS)}, with correlated features shuffled together."
            )
        versions = run.versions
        return (
            f"{text} The analysis used MammoView {versions.get('MammoView')} with scikit-learn "
            f"{versions.get('scikit-learn')} and the random seed {self._experiment.seed}."
        )

    def _patches(self) -> str:
        """How the patches were made. It is empty if no feature comes from a patch."""
        tables, swept = self._run.variants.values(), self._experiment.swept_values
        recipe, cases = next(iter(tables)).recipe, self._run.table.cases
        inputs = {FEATURE_SETS[name].input for table in tables for name in table.sets if name in FEATURE_SETS}
        if recipe is None or inputs == {"breast"}:
            return ""
        size, margin, normalise = (swept.get(name, [getattr(recipe, name)]) for name in ("size", "margin", "normalise"))
        margins = _listed((f"{float(one):.0%}" for one in margin), "or")
        greys = ("normalised for gain and offset" if one else "left as they were" for one in normalise)
        if not cases:  # a table does not say whether its images had boxes
            text = "Each case's patch was"
        elif any(case.box for case in cases):
            text = f"A square patch was cut round each region of interest, with a margin of {margins} of its longer "
            text += "side, and"
        else:
            text = "Each image was taken whole as a patch, and"
        return (
            f"{text} resampled to a side of {_listed(map(str, size), 'or')} pixels. "
            f"Its grey levels were {_listed(greys, 'or')}. "
        )

    def _method(self, entry: Entry) -> str:
        if OBJECT_MARK in entry.name:  # as the user wrote it, where this process knows that
            given = swept_text(tuple(one for one in self._experiment.parameters.items() if parameter_of(entry, one[0])))
            return (entry.summary if entry.parameters else entry.title) + f" with {given}" * bool(given)
        swept = {own.name for axis in self._experiment.swept_values if (own := parameter_of(entry, axis))}
        values = settings_of(entry, self._experiment.parameters)
        # A default of 0 stands for the method's own rule, such as the paper's layer sizes.
        fixed = [
            f"{own.title.lower()}: {_TUNED if (own, value) == (PENALTY, AUTO) else value_text(value)}"
            for own in entry.parameters
            if own.name not in swept and ((value := values[own.name]) or own.default)
        ]
        return f"{entry.title}{self._cite(entry.source)}" + (f" ({'; '.join(fixed)})" if fixed else "")

    def _cite(self, source: str) -> str:
        if source and source not in self.sources:
            self.sources.append(source)
        return f" [{self.sources.index(source) + 1}]" if source else ""


def _patients(run: Run) -> str:
    return f" of {len(np.unique(run.split.patients)):,} patients" if run.table.patients_known else ""


def _listed(words: Iterable[str], last: str = "and") -> str:
    listed: Sequence[str] = list(words)
    return f"{', '.join(listed[:-1])} {last} {listed[-1]}" if len(listed) > 1 else "".join(listed)
