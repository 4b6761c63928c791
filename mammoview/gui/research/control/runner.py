"""Starts comparisons and single fits, and brings what they publish into the results."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from mammoview.core.errors import InputError
from mammoview.core.parallel import default_jobs
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.extraction.collection_features import to_table
from mammoview.datasets.feature_table import FeatureTable
from mammoview.experiments.design.plan import Point
from mammoview.experiments.design.settings import Experiment
from mammoview.experiments.results import LiveFitEnded, LiveFront
from mammoview.experiments.run import Run
from mammoview.experiments.store import load_run, runs_folder
from mammoview.features.catalog import DEFAULT_SETS
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.plots.pane import load_plotting
from mammoview.gui.research.control.results import ShownResults
from mammoview.gui.research.control.selector import Selector
from mammoview.imaging.recipe import Recipe

if TYPE_CHECKING:
    from mammoview.experiments.findings import Findings


@dataclass(frozen=True)
class Machines:
    """Where fits run: in `jobs` threads here, or else on the cluster of `scheduler`."""

    jobs: int
    scheduler: str = ""


class Runner(QObject):
    comparing = Signal()
    training = Signal()
    opened = Signal(object)  # a stored Run, whose data should now be the one on show

    def __init__(self, context: AppContext, results: ShownResults) -> None:
        super().__init__(results)
        self._context, self._results = context, results
        self.machines = Machines(default_jobs())
        self.selector = Selector(context, results)
        self.latest_job = LatestJob(context, self)
        self.scoring = LatestJob(context, self)
        self._fitting: Run | None = None  # the run to which published generations belong

    def compare(
        self,
        table: FeatureTable,
        experiment: Experiment,
        test: Collection | FeatureTable | None = None,
        title: str = "",
    ) -> None:
        """Starts a comparison, reusing the fits that the run on show shares. `test` gets the features of `table`."""
        jobs, earlier = self.machines.jobs, self._results.run

        def prepare(progress: Progress) -> Run:
            from mammoview.experiments.execution.new_runs import new_run, with_fits_of

            sets, recipe = table.sets or DEFAULT_SETS, table.recipe or Recipe()
            tested = None if test is None else to_table(test, sets, recipe, jobs, progress)
            run = new_run(table, experiment, tested, runs_folder(), progress, title=title, jobs=jobs)
            return with_fits_of(run, earlier)[0] if earlier and earlier.versions == run.versions else run

        self._carry_out("Comparing", prepare, self.machines)
        self.comparing.emit()

    def train(self, table: FeatureTable, experiment: Experiment) -> None:
        """Runs an experiment of one point and one fold here, and stores nothing."""

        def prepare(_: Progress) -> Run:
            from mammoview.experiments.execution.new_runs import new_run

            return new_run(table, experiment)

        self._carry_out("Training", prepare, Machines(self.machines.jobs))
        self.training.emit()

    def add_audit(self, run: Run) -> None:
        from mammoview.experiments.execution.new_runs import with_audit

        self._carry_out("Auditing", lambda _: with_audit(run), self.machines)

    def open(self, path: Path, *, resume: bool = False) -> None:
        def load(_: Progress) -> Run:
            load_plotting()
            return load_run(path)

        def show(run: Run) -> None:
            self.clear()
            self.opened.emit(run)
            self.comparing.emit()
            if resume:
                self._carry_out("Resuming", lambda _: run, self.machines)
            else:
                self._conclude(run)

        self.latest_job.start("Opening the run", load, show)

    def pick_point(self, run: Run, point: Point) -> None:
        self.selector.select_point(run, point)
        if not self.latest_job.busy:
            self.selector.show_stored_front(run, [point])

    def pick_network(self, index: int) -> None:
        front = self._results.front
        if front and front.ended:
            self.selector.select_network(front.run, front.ended, index)
        elif front:
            self._context.status_posted.emit("A stored run does not keep its networks, so this one is trained again.")
            self._refit(front.run, front.point, index)

    def clear(self) -> None:
        self.scoring.abandon()
        self.selector.clear()
        self._results.clear()

    def _carry_out(self, title: str, prepare: Callable[[Progress], Run], machines: Machines) -> None:
        def work(progress: Progress) -> Run:
            from mammoview.experiments.execution.running import resume_run

            load_plotting()
            run = resume_run(
                prepare(progress), progress, jobs=machines.jobs, scheduler=machines.scheduler, changed=True
            )
            if run.experiment.one_fold and (mark := run.marks.get(run.points[0])) and mark.unavailable:
                raise InputError(f"{run.points[0].title} cannot be fitted: {mark.unavailable}.")
            return run

        self.clear()
        job = self.latest_job.start(title, work, self._conclude)
        job.published.connect(self._follow_comparison)
        job.failed.connect(self._salvage)

    def _refit(self, run: Run, point: Point, network: int) -> None:
        jobs = self.machines.jobs

        def work(progress: Progress) -> LiveFitEnded:
            from mammoview.experiments.execution.single_fit import fit_first_fold

            return fit_first_fold(run, point, progress, jobs)

        def show(ended: LiveFitEnded) -> None:
            reducer = ended.pipeline.reducer
            self._results.end_front(ended)
            same = not reducer.stopped_early_ and network < len(reducer.front_)
            self.selector.select_network(run, ended, network if same else None)

        self.selector.clear()
        self._fitting = run
        self.latest_job.start("Training", work, show).published.connect(self._follow_fits)

    def _follow_fits(self, published: list[object]) -> None:
        for news in published:
            if isinstance(news, Run):
                self._fitting = news
            elif isinstance(news, LiveFront) and self._fitting:
                self._results.add_generation(self._fitting, news)
            elif isinstance(news, LiveFitEnded):
                self._results.end_front(news)

    def _follow_comparison(self, published: list[object]) -> None:
        self._follow_fits(published)
        if self._fitting is not self._results.run:
            self._results.show_run(self._fitting)

    def _salvage(self) -> None:
        """Scores the fits that finished before a failure."""
        if (run := self._results.run) and run.results:
            self._conclude(run)
        else:
            self.clear()

    def _conclude(self, run: Run) -> None:
        jobs = self.machines.jobs

        def score(progress: Progress) -> Findings:
            from mammoview.experiments.findings import Findings

            importlib.import_module("mammoview.experiments.figures.features")  # or the window would stall on it
            findings = Findings.of(run, progress, jobs)
            _ = findings.roc
            return findings

        def show(scores: Findings) -> None:
            self._results.show_scores(scores)
            if not self.latest_job.busy:
                self._select_by_default(run, scores)

        self._results.show_run(run)
        self.scoring.start("Scoring", score, show)
        if run.path and not run.finished:
            done = f"{len(run.results):,} of {run.fit_count:,} fits"
            self._context.status_posted.emit(f"This run has {done}. Resume it from the Runs tab.")

    def _select_by_default(self, run: Run, scores: Findings) -> None:
        """Selects what the user picked meanwhile, the front that Stop or Train one left, or else the best point."""
        ended = self._results.front and self._results.front.ended
        picked = self._results.selected_point
        best = [scores.best, *scores.best_of_each_method] if scores.summary.overall else []
        if not picked and ended and (ended.pipeline.reducer.stopped_early_ or run.experiment.one_fold or not best):
            self.selector.select_network(run, ended)
        elif points := [picked, *best] if picked else best:
            self.selector.select_point(run, points[0])
            at_hand = sorted(self._results.ended_fronts, key=lambda point: (point not in points, point.dim))
            self.selector.show_stored_front(run, [*points[: bool(picked)], *at_hand, *points])
