"""Experiments in Python, with their results as plain tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from mammoview.api.data import Data, File, paths_of, read
from mammoview.api.models import Model
from mammoview.classifiers.catalog import ClassifierEntry
from mammoview.core.catalog import Value
from mammoview.core.errors import InputError
from mammoview.core.outputs import OutputKind, guard_output
from mammoview.core.parallel import default_jobs
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.extraction.collection_features import with_sets
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.loading import files_read
from mammoview.datasets.options import DataOptions
from mammoview.experiments import store
from mammoview.experiments.analysis.held_out_predictions import scores_by
from mammoview.experiments.analysis.importance import Importance, permutation_importance
from mammoview.experiments.analysis.methods_text import describe_data, methods_text
from mammoview.experiments.analysis.tables import conclusion, group_table, importance_tables, predictions_table
from mammoview.experiments.design.presets import usual_dims
from mammoview.experiments.design.settings import Experiment
from mammoview.experiments.design.sweeps import Sweep
from mammoview.experiments.design.variants import first_table
from mammoview.experiments.execution.new_runs import extended, new_run
from mammoview.experiments.execution.running import resume_run, start_run
from mammoview.experiments.execution.single_fit import codes_table, fit_first_fold, model_of_point
from mammoview.experiments.figures.features import feature_figure
from mammoview.experiments.figures.legends import require_entries
from mammoview.experiments.findings import Findings
from mammoview.experiments.names import FIGURE_NAMES
from mammoview.experiments.report import write_report
from mammoview.experiments.run import Run
from mammoview.features.catalog import DEFAULT_SETS
from mammoview.figures.figure import Figure, FigureSheet
from mammoview.figures.page import Page, figure_kind
from mammoview.figures.table import Table, table_kind
from mammoview.figures.web_page import REPORT
from mammoview.imaging.recipe import Recipe
from mammoview.reduction.catalog import ReducerEntry

Rows = list[dict[str, Any]]


def evaluate(
    data: Data,
    target: str = "class",
    *,
    reducers: Any = "none",
    classifiers: Any = "knn",
    dims: int | Iterable[int] | None = None,
    sweep: Mapping[str, Iterable[Value]] | None = None,
    sample: int = 0,
    metric: str = "",
    positive: str = "",
    parameters: Mapping[str, Value] | None = None,
    sets: str | Sequence[str] = (),
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    split: bool = False,
    test: Data | None = None,
    audit: bool = False,
    unseen_only: bool = False,
    path: File | None = None,
    name: str = "",
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str = "",
    **reading: Any,
) -> "Results":
    """Runs what `mammoview evaluate` does. A reducer or classifier is a name or any scikit-learn estimator.

    The run is stored only if it has a `path`. `reading` takes the options of reading data, such as `columns`.
    """
    jobs, sets = jobs or default_jobs(), [sets] if isinstance(sets, str) else sets
    if unknown := set(reading) - {field.name for field in fields(DataOptions)}:
        raise InputError(f"evaluate has no keyword '{min(unknown)}'.")
    grid = _grid(reducers, classifiers, () if dims is None else dims, sweep)
    grid["dims"] = usual_dims(grid["reducers"]) if dims is None else grid["dims"]
    protocol: dict[str, Any] = {"folds": folds, "repeats": repeats, "seed": seed, "fixed_split": split, "audit": audit}
    protocol |= {"metric": metric, "positive": str(positive), "unseen_only": unseen_only}
    experiment = Experiment(target, **grid, **protocol, parameters=parameters or {}, sample=sample)

    def table_of(source: Data, usual_sets: Sequence[str]) -> FeatureTable:
        cases = read(source, {"target": target, **reading}, jobs)
        if isinstance(cases, Collection):
            patterns = reading.get("features", ())
            return first_table(experiment, patterns, cases, sets or usual_sets, Recipe(), jobs, Progress())
        return with_sets(cases, sets) if sets else cases

    with threadpool_limits(1):  # as in the application, whose results these then equal
        table = table_of(data, DEFAULT_SETS)
        tested = None if test is None else table_of(test, table.sets or DEFAULT_SETS)
        run = new_run(table, experiment, tested, None if path is None else Path(path), title=name, jobs=jobs)
        run = start_run(run, Progress(), overwrite=overwrite, jobs=jobs, scheduler=scheduler)
    return Results(run, files_read([*paths_of(data), *paths_of(test)], table), jobs)


def load_run(name: File) -> "Results":
    """A stored run, by its file or its name in `mammoview runs`."""
    return Results(store.load_run(store.find_run(str(name))), [], default_jobs())


class Results:
    """A run's results. A table is a list of dictionaries, which `pandas.DataFrame` takes as it is.

    Whatever concerns one point, such as the cases, the importance and the model, is of the best.
    """

    def __init__(self, run: Run, inputs: Sequence[Path], jobs: int) -> None:
        self._run, self._inputs, self._jobs = run, inputs, jobs
        self._findings = Findings.of(run, Progress(), jobs)

    def __repr__(self) -> str:
        run = self._run
        return "\n".join([describe_data(run), *run.table.notes, conclusion(run, self._findings.summary)])

    def table(self, name: str = "methods") -> Rows:
        """A table by its name for `--table`; or `importance`, `families`, or `by COLUMN`."""
        return self._table(name).records()

    def predictions(self) -> Rows:
        """Each held-out prediction of each method's best point."""
        header, rows = predictions_table(self._run, self._findings.best_of_each_method)
        return [dict(zip(header, row, strict=True)) for row in rows]

    def codes(self) -> Rows:
        """Every row's codes from the first fold's fit, with the `side` that the row was on."""
        with threadpool_limits(1):
            ended = fit_first_fold(self._run, self._findings.best, Progress(), self._jobs)
        header, rows = codes_table(self._run, ended.fit, ended.pipeline)
        return [dict(zip(header, row, strict=True)) for row in rows]

    def methods_text(self) -> str:
        paragraphs, references = methods_text(self._run, importance="_importance" in vars(self))
        return "\n\n".join([*paragraphs, "\n".join(references)])

    def figure(
        self,
        name: str = "curves",
        path: File | None = None,
        *,
        against: str | Sequence[str] = (),
        size_mm: tuple[float, float] = (170, 0),
        title: bool = True,
        hide: str | Iterable[str] = (),
    ) -> Any:
        """A matplotlib figure, by its name for `--figure` of `evaluate` or `importance`. With a `path`, it is saved."""
        from mammoview.figures.drawing import draw, save_figure

        page = Page(*size_mm, titled=title, hidden=frozenset([hide] if isinstance(hide, str) else hide))
        figure: Figure | FigureSheet
        name = name if name in self._features else name.lower()  # as a file's column names are read
        if name in ("importance", "families", "correlations", *self._features) and name not in FIGURE_NAMES:
            figure = feature_figure(name, self._run, self._importance)
        else:
            figure = self._findings.figure(name, [against] if isinstance(against, str) else against)
        require_entries([figure], page.hidden)
        if path is not None:
            save_figure(figure, self._guarded(path, figure_kind(Path(path))), page)
        return draw(figure, page)

    def save_table(self, name: str, path: File) -> None:
        """As CSV, LaTeX or RTF, by the ending of the name."""
        self._table(name).save(self._guarded(path, table_kind(Path(path))))

    def save_report(self, path: File) -> None:
        write_report(self._findings, self._guarded(path, REPORT))

    def model(self) -> Model:
        """The best point, trained on every row but those of a test set."""
        return Model(model_of_point(self._run, self._findings.best, Progress(), self._jobs))

    def extend(
        self,
        *,
        reducers: Any = (),
        classifiers: Any = (),
        dims: int | Iterable[int] = (),
        sweep: Mapping[str, Iterable[Value]] | None = None,
        metric: str = "",
    ) -> "Results":
        """The run with more methods or values, or another metric. Only the fits that it lacks are done."""
        own = self._run.experiment
        experiment = own.adding(**_grid(reducers, classifiers, dims, sweep), metric=metric or own.metric)
        with threadpool_limits(1):
            wider = extended(self._run, experiment, Progress(), self._jobs)
            run = resume_run(wider, Progress(), jobs=self._jobs, changed=True)
        return Results(run, self._inputs, self._jobs)

    @property
    def _features(self) -> tuple[str, ...]:
        return self._run.table_at(self._findings.best).feature_names

    @cached_property
    def _importance(self) -> Importance:
        with threadpool_limits(1):
            return permutation_importance(self._run, self._findings.best, Progress(), self._jobs)

    def _table(self, name: str) -> Table:
        run = self._run
        if name in ("importance", "families"):
            tables = importance_tables(run, self._importance)
            return tables["features"] if name == "importance" else tables.get(name, Table("Families", "", (), ()))
        if name.startswith("by "):
            column, best = name.removeprefix("by "), self._findings.best
            return group_table(run, best, column, scores_by(run, best, column, Progress()))
        return self._findings.table(name)

    def _guarded(self, path: File, kind: OutputKind) -> Path:
        guard_output(Path(path), kind, self._inputs)
        return Path(path)


def _grid(
    reducers: Any, classifiers: Any, dims: int | Iterable[int], sweep: Mapping[str, Iterable[Value]] | None
) -> dict[str, Any]:
    def names(methods: Any, kind: type[ReducerEntry | ClassifierEntry]) -> tuple[str, ...]:
        several = methods if isinstance(methods, list | tuple) else [methods]
        for one in several:
            if isinstance(one, type) or not (isinstance(one, str) or hasattr(one, "get_params")):
                raise InputError(f"A method is a name or an estimator object, such as PCA(), and not {one!r}.")
        types = list(map(type, several))  # objects of one class are numbered, or their rows would look alike
        numbers = [types[: place + 1].count(own) * (types.count(own) > 1) for place, own in enumerate(types)]
        return tuple(
            one if isinstance(one, str) else kind.name_object(one, number)
            for one, number in zip(several, numbers, strict=True)
        )

    def plain(values: Any) -> tuple[Any, ...]:
        several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        return tuple(value.item() if isinstance(value, np.generic) else value for value in several)

    return {
        "reducers": names(reducers, ReducerEntry),
        "classifiers": names(classifiers, ClassifierEntry),
        "dims": plain(dims),
        "sweeps": tuple(Sweep(axis, plain(values)) for axis, values in (sweep or {}).items()),
    }
