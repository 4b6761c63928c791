"""Turns a click on a curve, a table or the front into the selection that fills the other panes."""

from collections.abc import Iterable

from mammoview.core.progress import Progress
from mammoview.experiments.design.plan import Point
from mammoview.experiments.results import LiveFitEnded
from mammoview.experiments.run import Run
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.research.control.results import Front, SelectedNetwork, Selection, ShownResults


class Selector:
    def __init__(self, context: AppContext, results: ShownResults) -> None:
        self._context, self._results = context, results
        self.latest_job = LatestJob(context, results, quiet=True)

    def select_point(self, run: Run, point: Point) -> None:
        mark = run.marks.get(point)
        if mark is None or mark.unavailable:
            self._context.status_posted.emit(
                f"That point has no result: {mark.unavailable if mark else 'not run yet'}."
            )
            return

        def look(_: Progress) -> Selection:
            from mammoview.experiments.analysis.held_out_predictions import point_details

            return Selection(run, point, point_details(run, point))

        self.latest_job.start("Looking at a point", look, self._results.show_selection)

    def show_stored_front(self, run: Run, points: Iterable[Point]) -> None:
        """Shows the Pareto front of the first point that has one, with its networks if they are still at hand."""
        for point in points:
            first = run.marks[point].first_fold if point in run.marks else None
            if (ended := self._results.ended_fronts.get(point)) and ended.run.id == run.id:
                self._results.show_front(ended)
                return
            if first and first.generations:
                self._results.show_front(Front(run, point, run.fit_title(first.fit), list(first.generations)))
                return

    def select_network(self, run: Run, ended: LiveFitEnded, index: int | None = None) -> None:
        """Selects a network of the front: by default, the one that the reducer chose."""
        chosen = int(ended.pipeline.reducer.chosen_) if index is None else index

        def look(_: Progress) -> Selection:
            from mammoview.experiments.analysis.held_out_predictions import front_details

            details, pipeline = front_details(run, ended, chosen)
            return Selection(run, ended.fit.points[0], details, SelectedNetwork(ended, chosen, pipeline))

        self.latest_job.start("Looking at a network", look, self._results.show_selection)

    def clear(self) -> None:
        self.latest_job.abandon()
        self._results.show_selection(None)
