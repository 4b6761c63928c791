"""The list of models: switch, import, export, remove, and install the pretrained network."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QApplication, QDialog, QListWidget

from mammoview.core.progress import Progress
from mammoview.features.deep import weights
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.latest_job import LatestJob
from mammoview.gui.common.layouts import column, row
from mammoview.gui.common.widgets import ProgressBar, plain_label, push_button, show_text
from mammoview.gui.models.card_dialog import CardView, card_html

if TYPE_CHECKING:
    from mammoview.models.library.installed import ListedModel

_FILTER = "MammoView models (*.mvmodel)"
Change = Callable[[ModuleType, Progress], object]  # is given the library's module, which only a job may import


@dataclass(frozen=True)
class _Listing:
    """The installed models, with each one's card as HTML by its key."""

    models: list["ListedModel"]
    cards: dict[str, str]
    has_network: bool


class ModelManager(QDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(QApplication.activeWindow())
        self.setWindowTitle("Models")
        self.resize(1040, 640)
        self._context = context
        self._listing = _Listing([], {}, has_network=False)
        self._job = LatestJob(context, self, quiet=True)
        self.models, self.card, self.problem = QListWidget(), CardView(), plain_label(role="warning")
        self.models.setWordWrap(True)
        self.models.setSpacing(2)
        self.models.currentRowChanged.connect(self._show_current)
        self.use = push_button("Use this model", self._use, primary=True)
        self.add = push_button("Import…", self._import)
        self.export = push_button("Export…", self._export)
        self.remove = push_button("Remove", self._remove)
        self.network = plain_label(role="muted")
        self.fetch = push_button(f"Download ({weights.SIZE_BYTES / 1e6:.0f} MB)", self._fetch)
        self.from_folder = push_button("From a folder…", self._take_from_folder)
        self.bar = ProgressBar()
        self.stop = push_button("Cancel", self._cancel)
        side = column(self.models, self.problem, self.use, row(self.add, self.export, self.remove))
        close = push_button("Close", self.reject)
        foot = row((self.network, 1), self.bar, self.stop, self.fetch, self.from_folder, close)
        self.setLayout(column((row((side, 2), (self.card, 5)), 1), foot))
        for widget in (self.fetch, self.from_folder, self.bar, self.stop, self.problem):
            widget.hide()
        self.finished.connect(self._cancel)
        self._job.changed.connect(self._show_current)
        self._apply(None)

    @property
    def _current(self) -> "ListedModel | None":
        return self._listing.models[self.models.currentRow()] if self.models.currentRow() >= 0 else None

    def _use(self) -> None:
        if listed := self._current:
            self._apply(lambda installed, _: installed.choose_model(listed.key))

    def _import(self) -> None:
        if path := self._context.dialogs.open_file("Import a model", _FILTER):
            self._apply(lambda installed, _: installed.import_model(path))

    def _export(self) -> None:
        listed = self._current
        if listed and (path := self._context.dialogs.save_file("Export the model", f"{listed.key}.mvmodel", _FILTER)):
            self._apply(lambda installed, _: installed.export_model(listed.key, path))

    def _remove(self) -> None:
        listed = self._current
        if listed and self._context.dialogs.confirm(
            f"Delete the model {_name_of(listed)}? This cannot be undone.", "Delete"
        ):
            self._apply(lambda installed, _: installed.remove_model(listed.key))

    def _fetch(self) -> None:
        self._apply(lambda _, progress: weights.fetch_weights(progress))
        self.bar.show_fraction(0)
        self.bar.show()
        self.stop.show()

    def _take_from_folder(self) -> None:
        if folder := self._context.dialogs.open_folder(f"The folder that holds {weights.FILE_NAME}"):
            self._apply(lambda *_: weights.install_weights(folder))

    @Slot()
    def _cancel(self) -> None:
        if self.stop.isVisibleTo(self):
            self._job.stop()

    def _apply(self, change: Change | None) -> None:
        """Make a change in a job, and list the models as they are after it."""

        def work(progress: Progress) -> _Listing:
            from mammoview.models.library import installed

            if change:
                change(installed, progress)
            models, network = installed.list_models(), weights.find_weights()
            cards = {listed.key: card_html(listed.model) for listed in models if listed.model}
            return _Listing(models, cards, network is not None and weights.is_intact(network))

        job = self._job.start("Models", work, self._show_listing)
        job.progressed.connect(self.bar.show_fraction)
        if change:
            job.done.connect(self._context.model_changed)

    @Slot(object)
    def _show_listing(self, listing: _Listing) -> None:
        state = (
            "is installed."
            if listing.has_network
            else "is not installed. Only the model “MammoView deep” and the deep feature sets need it."
        )
        self.network.setText(f"The pretrained network ({weights.REPOSITORY}) {state}")
        self.fetch.setVisible(not listing.has_network)
        self.from_folder.setVisible(not listing.has_network)
        keys, known = [listed.key for listed in listing.models], {listed.key for listed in self._listing.models}
        added = [key for key in keys if known and key not in known]
        selected = [self._current.key] if self._current else []
        active = [listed.key for listed in listing.models if listed.active]
        self.models.clear()
        self._listing = listing
        self.models.addItems([_name_of(listed) + "  (in use)" * listed.active for listed in listing.models])
        self.models.setCurrentRow(next(keys.index(key) for key in (*added, *selected, *active, *keys) if key in keys))

    @Slot()
    def _show_current(self) -> None:
        idle, listed = not self._job.busy, self._current
        self.card.setHtml(self._listing.cards.get(listed.key, "") if listed else "")
        show_text(self.problem, f"Not usable: {listed.problem}" if listed and listed.problem else "")
        self.use.setEnabled(idle and listed is not None and not listed.active and not listed.problem)
        self.export.setEnabled(idle and listed is not None)
        self.remove.setEnabled(idle and listed is not None and not listed.bundled)
        for button in (self.add, self.fetch, self.from_folder):
            button.setEnabled(idle)
        if idle:
            self.bar.hide()
            self.stop.hide()


def _name_of(listed: "ListedModel") -> str:
    return listed.model.name if listed.model else listed.key
