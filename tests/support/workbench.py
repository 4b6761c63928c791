"""Drives the Research workspace through its widgets."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from mammoview.gui.data.preview_dialog import DataPreviewDialog
from mammoview.gui.research.panes.deferred import Deferred
from mammoview.gui.research.setup.compare_form import CompareForm
from mammoview.gui.research.setup.setup_panel import TRAIN
from mammoview.gui.research.setup.train_form import TrainForm
from mammoview.gui.research.workspace import ResearchWorkspace
from tests.support.experiments import make_table

LEFT = Qt.MouseButton.LeftButton


def position_of(view, x, y):
    """Where a pair of the figure's values lies in the widget."""
    return QPointF(*map(float, view._marks.pixels(x, y))) + QPointF(view._box.pos())


def click_at(qtbot, view, x, y):
    qtbot.mouseClick(view.viewport(), LEFT, pos=position_of(view, x, y).toPoint())


def named(figure, name):
    return next(series for series in figure.series if series.name == name)


class Bench:
    def __init__(self, context, qtbot):
        self.context, self.qtbot = context, qtbot
        self.workspace = workspace = ResearchWorkspace(context)
        qtbot.addWidget(workspace)
        workspace.resize(1366, 690)
        workspace.show()
        self.results, self.setup, self.area, self.data = (
            workspace.results,
            workspace.setup,
            workspace.area,
            workspace.data,
        )
        self.form = self.setup.form(CompareForm)
        self.settle()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def settle(self):
        pages = self.workspace.findChildren(Deferred)
        self.wait(lambda: all(page.layout() for page in pages if page.isVisible()) and not self.context.jobs.running)
        QApplication.processEvents()

    def press(self, button):
        assert button.isVisible()
        assert button.isEnabled()
        self.qtbot.mouseClick(button, LEFT)

    def run_command(self, name, *paths):
        self.context.dialogs.paths = list(paths)
        assert self.workspace.commands[name].isEnabled()
        self.workspace.commands[name].trigger()
        self.settle()

    def choose(self, choice, name):
        assert name in choice.offered
        choice.choose(name)
        choice.activated.emit(choice.currentIndex())

    def tick(self, picker, *names):
        picker.showPopup()
        for name, box in picker.boxes.items():
            if box.isChecked() != (name in names):
                box.click()
        picker.menu.hide()

    def type(self, editor, text):
        editor.selectAll()
        self.qtbot.keyClicks(editor, str(text))

    def accept_preview(self):
        self.settle()
        (dialog,) = [
            one for one in QApplication.topLevelWidgets() if isinstance(one, DataPreviewDialog) and one.isVisible()
        ]
        self.press(dialog.use_button)
        self.settle()

    def open(self, path):
        self.workspace.open_paths([path])
        self.accept_preview()

    def load(self, table=None):
        self.data.use(make_table() if table is None else table)
        self.settle()

    def fill_in(self, reducers=("pca", "isomap"), dims="2 4"):
        self.tick(self.form.reducers, *reducers)
        self.type(self.form.dims, dims)

    def sweep(self, axis, values):
        row = next(row for row in self.form.sweeps.rows if not row.axis.name)
        self.choose(row.axis, axis)
        self.tick(row.sets, *values.split()) if row.sets.isVisible() else self.type(row.values, values)

    def start(self):
        self.press(self.setup.start_button)
        self.settle()

    def compare(self, table=None, **methods):
        self.load(table)
        self.fill_in(**methods)
        self.start()

    def fill_in_training(self, reducer="moae", dim=3, **parameters):
        self.setup.tabs.setCurrentIndex(TRAIN)
        form = self.setup.form(TrainForm)
        self.settle()
        self.choose(form.reducer, reducer)
        self.type(form.dim.editor, dim)
        for name, value in parameters.items():
            self.type(form.parameters.fields[f"{reducer}.{name}"].editor, value)

    def show_tab(self, title):
        self.area.show_tab(title)
        self.settle()

    def drawn(self, pane):
        """The figure on screen, once the pane has caught up."""
        self.wait(lambda: pane.up_to_date and pane.view and pane.view.isVisible())
        return pane.view.figure

    def click(self, pane, x, y):
        self.drawn(pane)
        click_at(self.qtbot, pane.view, x, y)
        self.settle()
