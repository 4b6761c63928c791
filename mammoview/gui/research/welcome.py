"""Research's first page: the ways to begin, and the offer to finish a comparison that was cut short."""

from PySide6.QtWidgets import QPushButton

from mammoview.experiments.store import RunListing, list_runs
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.widgets import EmptyPane, push_button
from mammoview.gui.research.control.runner import Runner

_TITLE = "Which features, reducer and classifier work on your data?"
_ADVICE = "Open a collection of mammograms or a table of features, or start with a table of real masses."


class Welcome(EmptyPane):
    def __init__(self, context: AppContext, runner: Runner, *buttons: QPushButton) -> None:
        resume = push_button("Resume the comparison", lambda: runner.open(self._last.path, resume=True), primary=True)
        super().__init__(_TITLE, _ADVICE, resume, *buttons)
        self.resume_button, self._usual_button = resume, buttons[0]
        resume.hide()
        LatestJob(context, self, quiet=True).start("Listing runs", lambda _: list_runs(), self._offer_to_resume)

    def _offer_to_resume(self, listings: list[RunListing]) -> None:
        if listings and not listings[0].finished:
            self._last = last = listings[0]
            self.title.setText("Your last comparison did not finish")
            self.advice.setText(
                f"It stopped after {last.fits_done:,} of {last.fit_count:,} fits on {last.data_name}. "
                "Those are saved, and resuming runs only the rest."
            )
            self.resume_button.show()
            self._usual_button.setProperty("primary", False)
            self.style().polish(self._usual_button)
