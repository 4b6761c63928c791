"""The data in use: opening it, choosing its features and target, and extracting the features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from mammoview.core.parallel import default_jobs
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.checks.summary import skipped_by_reason
from mammoview.datasets.extraction.collection_features import to_table
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.loading import load_data
from mammoview.experiments.run import Run
from mammoview.features.catalog import DEFAULT_SETS, FEATURE_SETS
from mammoview.gui.common.choice import Choice
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import row
from mammoview.gui.common.plots.pane import load_plotting
from mammoview.gui.common.widgets import plain_label, push_button
from mammoview.gui.data.preview_dialog import DataPreviewDialog
from mammoview.gui.research.setup.fields import Form, MultiChoice
from mammoview.imaging.recipe import Recipe

Data = Collection | FeatureTable
FILE_KINDS = (
    "Tables, manifests and reviews (*.csv *.tsv *.txt *.xls *.xlsx *.ods *.tab *.json *.mvreview);;All files (*)"
)
_TARGET_TIPS = {
    "class": "Density and assessment together.",
    "assessment": "Normal, benign or malignant.",
    "abnormal": "Normal, or a lesion of either kind.",
}


@dataclass(frozen=True, eq=False)
class _Extracted:
    data: Data
    table: FeatureTable
    targets: tuple[str, ...]


def preview_data(
    context: AppContext, paths: Sequence[Path], parent: QWidget, use: Callable[[Data, str, Sequence[Path]], object]
) -> None:
    """Opens the preview. If the user accepts the data, `use` gets it, the target on show and its paths."""
    dialog = DataPreviewDialog(context, paths, parent)
    dialog.chosen.connect(lambda data: use(data, dialog.target.currentText(), dialog.paths))
    dialog.open()


class DataPanel(QWidget):
    """Shows the data in use. `table` is None until its chosen features have been extracted."""

    replaced = Signal()
    changed = Signal()

    def __init__(self, context: AppContext, may_replace: Callable[[], bool]) -> None:
        super().__init__()
        self._context, self._may_replace = context, may_replace
        self.files: list[Path] = []  # that any data was read from, which no export may replace
        self.data: Data | None = None
        self.table: FeatureTable | None = None
        self.latest_job = LatestJob(context, self)
        self.latest_job.changed.connect(self._show_state)
        self._asked: tuple[tuple[str, ...], Recipe] | None = None
        self._wanted_target = ""
        self.name, self.summary = plain_label(role="heading", wrap=False), plain_label(role="muted")
        self.name.setMinimumWidth(1)
        self.open_button = QPushButton("Open")
        self.open_button.setMenu(QMenu(self.open_button))
        self.sets = MultiChoice(FEATURE_SETS)
        self.sets.choose_all(DEFAULT_SETS)
        self.sets.menu.aboutToHide.connect(self._follow_choices)
        self.normalise = QCheckBox("Normalise patches")
        self.normalise.setChecked(True)
        self.normalise.clicked.connect(self._follow_choices)
        self.target = Choice()
        self.target.activated.connect(self.changed)
        self.extract_button = push_button("Extract the features", self._extract)
        self._form = form = Form(self)
        form.addRow(row((self.name, 1), self.open_button))
        form.addRow(self.summary)
        form.add("Features", self.sets, "What is measured on each case. Results are cached.")
        form.add(
            "", self.normalise, "Removes each patch's gain and offset, so that the scanner's settings do not matter."
        )
        form.add("Target", self.target, "What is predicted.")
        form.addRow(self.extract_button)
        self._show_state()

    def open_folder(self) -> None:
        if path := self._context.dialogs.open_folder("Open a collection"):
            self.open_paths([path])

    def open_files(self) -> None:
        if paths := self._context.dialogs.open_files("Open a table, manifest or review", FILE_KINDS):
            self.open_paths(paths)

    def open_paths(self, paths: Sequence[Path]) -> None:
        preview_data(self._context, paths, self, self.use)

    def open_sample(self, path: Path, target: str = "", then: Callable[[], object] = lambda: None) -> None:
        """Opens a bundled table, which needs no preview."""

        def load(progress: Progress) -> _Extracted:
            return _extract(load_data([path], progress=progress), (), Recipe(), progress)

        if self._may_replace():
            self._replace_data(None, target, [path])
            self.latest_job.start("Opening the sample table", load, self._take).done.connect(lambda _: then())

    def use(self, data: Data, target: str = "", files: Sequence[Path] = ()) -> None:
        if self._may_replace():
            self._replace_data(data, target, files)
            self._extract()

    def use_data_of(self, run: Run) -> None:
        """Shows the rows that a stored run holds, unless they come from the table on show."""
        table = replace(run.table, confounders=())
        if self.table is not None and self.table.content_hash() == table.content_hash():
            return
        self.latest_job.abandon()
        self.sets.choose_all([name for name in table.sets if name in FEATURE_SETS] or DEFAULT_SETS)
        self.normalise.setChecked(table.recipe is None or table.recipe.normalise)
        self._asked, self._wanted_target = self._choices(), run.experiment.target
        data = (
            Collection(table.name, table.cases, table.skipped, table.credit, patches_confirmed=True)
            if table.cases
            else table
        )
        self._take(_Extracted(data, table, tuple(dict.fromkeys((*table.targets(), run.experiment.target)))))

    def ask_for(self, sets: Sequence[str], target: str) -> None:
        """Chooses these feature sets and this target, as far as the data allows."""
        self._wanted_target = target
        if target in self.target.offered:
            self.target.choose(target)
        if not isinstance(self.data, FeatureTable):
            self.sets.choose_all(sets)
            self._follow_choices()
        self.changed.emit()

    def show_notes(self) -> None:
        if (table := self.table) is not None:
            lines = [*skipped_by_reason(table.skipped), *table.notes, table.credit]
            self._context.dialogs.inform("\n\n".join(filter(None, lines)) or "Every case is in use.")

    def _replace_data(self, data: Data | None, target: str, files: Sequence[Path]) -> None:
        self.data, self.table, self._wanted_target = data, None, target
        self.files += files
        self.replaced.emit()

    def _choices(self) -> tuple[tuple[str, ...], Recipe]:
        return self.sets.names or DEFAULT_SETS, Recipe(normalise=self.normalise.isChecked())

    def _follow_choices(self) -> None:
        self.sets.choose_all(self._choices()[0])
        if self._choices() != self._asked:
            self._wanted_target = self.target.name
            self._extract()

    def _extract(self) -> None:
        if self.data is not None:
            self.table, self._asked = None, self._choices()
            self.latest_job.start("Extracting features", partial(_extract, self.data, *self._asked), self._take)

    def _take(self, extracted: _Extracted) -> None:
        self.data, self.table = extracted.data, extracted.table
        self.target.offer((name, name, _TARGET_TIPS.get(name, "")) for name in extracted.targets)
        self.target.choose(self._wanted_target)
        self._show_state()

    def _show_state(self) -> None:
        data, table = self.data, self.table
        name = "No data" if data is None else data.name
        self.name.setText(self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 180))
        if table is not None:
            skipped = f"\n{len(table.skipped):,} skipped: see File › Notes on the data" if table.skipped else ""
            patients = f"{len(set(table.patients)):,} patients, " * table.patients_known
            self.summary.setText(f"{len(table):,} cases, {patients}{len(table.feature_names):,} features{skipped}")
        elif self.latest_job.busy:
            self.summary.setText("Extracting features…" if isinstance(data, Collection) else "Reading…")
        else:
            self.summary.setText("Open a collection or a table." if data is None else "No features yet.")
        for field in (self.sets, self.normalise):
            self._form.setRowVisible(field, isinstance(data, Collection))
        self._form.setRowVisible(self.target, data is not None)
        self._form.setRowVisible(self.extract_button, data is not None and table is None and not self.latest_job.busy)
        self.changed.emit()


def _extract(data: Data, sets: Sequence[str], recipe: Recipe, progress: Progress) -> _Extracted:
    table = to_table(data, sets, recipe, default_jobs(), progress)
    load_plotting()
    return _Extracted(data, table, table.targets())
