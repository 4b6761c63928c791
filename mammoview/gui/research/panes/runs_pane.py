"""The stored runs: open, overlay, resume, rename and delete."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.experiments.design.settings import Experiment
from mammoview.experiments.run import Run
from mammoview.experiments.store import RunListing, delete_run, list_runs, load_run, rename_run
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.form_dialog import FormDialog
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import NO_MARGINS, STRETCH, column, panel, row
from mammoview.gui.common.text_table import TextTable
from mammoview.gui.common.widgets import EmptyPane, push_button
from mammoview.gui.research.control.results import ShownResults
from mammoview.gui.research.control.runner import Runner
from mammoview.reduction.catalog import REDUCERS

_COLUMNS = ("Run", "Shown", "Fits", "Data", "Features", "Target", "Classifiers", "Reducers", "Started")


class RunsPane(QStackedWidget):
    def __init__(
        self, context: AppContext, results: ShownResults, runner: Runner, use_settings: Callable[[Experiment], object]
    ) -> None:
        super().__init__()
        self._context, self._results, self._runner = context, results, runner
        self._listing, self._loading = LatestJob(context, self, quiet=True), LatestJob(context, self)
        self.listings: list[RunListing] = []
        self.list = TextTable(_COLUMNS)
        self.open_button = push_button("Open", lambda: runner.open(self._chosen().path))
        self.overlay_button = push_button("Overlay", self._toggle_overlay)
        self.overlay_button.setToolTip("Draw its curves behind those of the open run.")
        self.resume_button = push_button("Resume", lambda: runner.open(self._chosen().path, resume=True))
        self.resume_button.setToolTip("Run the fits that are still missing.")
        self.settings_button = push_button("Use its settings", lambda: use_settings(self._chosen().experiment))
        self.rename_button = push_button("Rename…", self._rename)
        self.delete_button = push_button("Delete…", self._delete)
        using = (self.open_button, self.overlay_button, self.resume_button, self.settings_button)
        buttons = row(*using, STRETCH, self.rename_button, self.delete_button, margins=(6, 4, 6, 0))
        self.addWidget(EmptyPane("Runs", "Every comparison is stored here as it runs.", role="heading"))
        self.addWidget(panel(column(buttons, self.list, margins=NO_MARGINS)))

        self.list.picked.connect(self._show_buttons)
        self.list.opened.connect(self.open_button.click)
        runner.latest_job.changed.connect(self._reload)

    def showEvent(self, _: QShowEvent) -> None:
        self._reload()

    def _chosen(self) -> RunListing:
        return self.listings[self.list.selected_row or 0]

    def _reload(self) -> None:
        self._show_buttons()
        if self.isVisible():
            self._listing.start("Listing runs", lambda _: list_runs(), self._show)

    def _show(self, listings: list[RunListing]) -> None:
        chosen = self._chosen().path if self.listings else None
        self.listings = listings
        self.list.show_rows(list(map(self._row, listings)))
        self.list.select(next((row for row, listing in enumerate(listings) if listing.path == chosen), 0))
        self.setCurrentIndex(bool(listings))
        self._show_buttons()

    def _row(self, listing: RunListing) -> tuple[str, ...]:
        experiment = listing.experiment
        return (
            listing.name,
            self._role_of(listing.path),
            f"{listing.fit_count:,}" if listing.finished else f"{listing.fits_done:,} of {listing.fit_count:,}",
            listing.data_name,
            " · ".join(listing.sets),
            experiment.target,
            " · ".join(CLASSIFIERS[name].title for name in experiment.classifiers),
            " · ".join(REDUCERS[name].title for name in experiment.reducers),
            f"{datetime.fromisoformat(listing.created).astimezone():%Y-%m-%d %H:%M}",
        )

    def _role_of(self, path: Path) -> str:
        if self._results.run and self._results.run.path == path:
            return "open"
        return "overlay" if any(run.path == path for run in self._results.overlays) else ""

    def _show_buttons(self) -> None:
        if not self.listings:
            return
        chosen, idle = self._chosen(), not self._runner.latest_job.busy
        role = self._role_of(chosen.path)
        self.open_button.setEnabled(idle)
        self.overlay_button.setText("Remove overlay" if role == "overlay" else "Overlay")
        self.overlay_button.setEnabled(self._results.run is not None and role != "open")
        self.resume_button.setEnabled(idle and not chosen.finished)
        for button in (self.rename_button, self.delete_button):
            button.setEnabled(idle or role != "open")

    def _toggle_overlay(self) -> None:
        path = self._chosen().path
        if self._role_of(path) == "overlay":
            self._overlay(*(run for run in self._results.overlays if run.path != path))
        else:
            metric = self._results.run.experiment.metric if self._results.run else "accuracy"
            self._loading.start(
                "Opening the run",
                lambda _: load_run(path).judged_by(metric),
                lambda run: self._overlay(*self._results.overlays, run),
            )

    def _overlay(self, *runs: Run) -> None:
        self._results.show_overlays(runs)
        self._show(self.listings)

    def _rename(self) -> None:
        listing, dialog = self._chosen(), FormDialog(self, "Rename the run")
        dialog.form.addRow("Name", name := QLineEdit(listing.title))
        dialog.end_with("Rename")

        def show(_: Run) -> None:
            if self._role_of(listing.path) == "open":
                self._runner.open(listing.path)
            self._reload()

        if self._context.dialogs.run(dialog):
            title = name.text()
            self._loading.start("Renaming the run", lambda _: rename_run(listing.path, title), show)

    def _delete(self) -> None:
        listing, dialogs = self._chosen(), self._context.dialogs
        if dialogs.confirm(f"Delete the run {listing.name} and its {listing.fits_done:,} fits?", "Delete"):
            with dialogs.reporting_errors():
                delete_run(listing.path)
                if self._role_of(listing.path) == "open":
                    self._runner.clear()
                self._overlay(*(run for run in self._results.overlays if run.path != listing.path))
            self._reload()
