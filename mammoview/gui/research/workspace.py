"""The Research workspace: its parts, and the commands that reach them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.datasets.cases import Collection
from mammoview.datasets.options import MASSES, sample_table_path
from mammoview.experiments.design.plan import method_at
from mammoview.experiments.design.presets import FIRST_RUN
from mammoview.experiments.names import PAPER_FIGURE_TITLES
from mammoview.experiments.run import Run
from mammoview.experiments.store import RUN_SUFFIX
from mammoview.features.catalog import FEATURE_SETS
from mammoview.gui.common.commands import Command, CommandSet, section
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.table_view import TABLE_FORMATS
from mammoview.gui.common.widgets import push_button
from mammoview.gui.common.workspace import Workspace
from mammoview.gui.research.control.exports import Exports
from mammoview.gui.research.control.results import ShownResults
from mammoview.gui.research.control.runner import Runner
from mammoview.gui.research.panes.result_area import ResultArea
from mammoview.gui.research.setup.data_panel import DataPanel
from mammoview.gui.research.setup.setup_panel import COMPARE, TRAIN, SetupPanel
from mammoview.gui.research.welcome import Welcome
from mammoview.reduction.catalog import REDUCERS

_TABLE_5 = "MOAE paper, Table 5, as"
_STOP_TIP = "Stop, and keep what has been done"


class ResearchWorkspace(Workspace):
    gestures = (
        ("Click a point", "Select that network or method"),
        ("Wheel or drag on a plot", "Zoom or pan"),
        ("Double-click a plot", "Show all of it"),
        ("Click a legend's entry", "Hide or show its curves"),
        ("Right-click a plot or table", "Export or copy it"),
        ("Double-click a patch", "Open its film in Review"),
    )

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.results = ShownResults(self)
        self.runner = Runner(context, self.results)
        self.data = DataPanel(context, self._may_interrupt)
        self.setup = SetupPanel(context, self.runner, self.data)
        self.area = ResultArea(context, self.results, self.runner, self.setup)
        self.exports = Exports(context, self.results, self.area, self.data)
        self.commands = CommandSet(self._declare_commands(), self)
        self.data.open_button.menu().addActions([self.commands[name] for name in ("folder", "files", "sample")])
        self.demo_button = push_button("Watch MOAE train on real data", self.start_demo, primary=True)
        self.runs_button = push_button("Stored runs", partial(self._show_results, "Runs"))
        self.welcome = Welcome(
            context,
            self.runner,
            self.demo_button,
            push_button("Open a collection…", self.data.open_folder),
            push_button("Open a table or manifest…", self.data.open_files),
            self.runs_button,
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.area)
        self.setCentralWidget(self._pages)
        self.add_dock("Experiment", self.setup, Qt.DockWidgetArea.LeftDockWidgetArea)

        self.data.replaced.connect(self._follow_data)
        self.runner.comparing.connect(partial(self._show_results, "Scores"))
        self.runner.training.connect(partial(self._show_results, "Embedding"))
        self.runner.opened.connect(self._follow_run)
        for changed in (self.setup.changed, self.results.scores_changed, self.area.selection.changed):
            changed.connect(self.commands.refresh)
        self.commands.refresh()

    @staticmethod
    def preload() -> None:
        for catalog in (FEATURE_SETS, REDUCERS, CLASSIFIERS):
            list(catalog)  # the first listing searches every installed package for plug-ins

    def open_paths(self, paths: Sequence[Path]) -> None:
        runs = [path for path in paths if path.suffix.lower() == RUN_SUFFIX]
        if data := [path for path in paths if path not in runs]:
            self.data.open_paths(data)
        if runs and self._may_interrupt():
            self.runner.open(runs[0])

    def start_demo(self) -> None:
        """Compares a MOAE with its rivals on the bundled masses."""

        def compare() -> None:
            self.setup.take_settings(FIRST_RUN)
            self.setup.start()

        self.data.open_sample(sample_table_path(MASSES), FIRST_RUN.target, compare)

    def _declare_commands(self) -> list[Command]:
        data, setup, exports, results, bar = self.data, self.setup, self.exports, self.results, self.area.selection

        def is_scored() -> bool:
            return bool(results.scores and results.scores.summary.overall)

        def can_audit() -> bool:
            return is_scored() and not self.runner.latest_job.busy

        scored = partial(Command, possible=is_scored)
        loaded = partial(Command, possible=lambda: data.table is not None)
        selected = partial(Command, possible=lambda: results.selection)
        starting = partial(Command, possible=lambda: setup.can_start)
        plots, tables, papers = "File/Export a plot", "File/Export the table on show", "File/Export as in the papers"
        return [
            Command("folder", "File", "Open a collection…", data.open_folder, "Ctrl+Shift+O"),
            Command("files", "File", "Open a table or manifest…", data.open_files, "Ctrl+O"),
            Command("sample", "File", "Open the sample table", partial(data.open_sample, sample_table_path())),
            loaded("notes", "File", "Notes on the data", data.show_notes),
            Command("run", "File", "Open a run…", self._open_run),
            *section(
                "export",
                scored("report", "File", "Export the report…", exports.report, "Ctrl+E"),
                *(
                    Command(title, plots, f"{title}…", partial(self.area.export_plot, title))
                    for title in self.area.plots
                ),
                *(
                    scored(f"table{suffix}", tables, f"As {title}…", partial(self.area.export_table, suffix))
                    for suffix, title in TABLE_FORMATS.items()
                ),
                *(
                    scored(name, papers, f"{title}…", partial(exports.paper_figure, name))
                    for name, title in PAPER_FIGURE_TITLES.items()
                ),
                *(
                    scored(f"table-5{suffix}", papers, f"{_TABLE_5} {title}…", partial(exports.paper_table, suffix))
                    for suffix, title in TABLE_FORMATS.items()
                ),
                scored("methods", "File", "Export the methods text…", exports.methods_text),
                scored("predictions", "File", "Export the predictions…", exports.predictions),
                selected("codes", "File", "Export the codes…", exports.codes),
                loaded("features", "File", "Export the features…", exports.features),
            ),
            starting("compare", "Experiment", "Compare", partial(setup.start, COMPARE), "Ctrl+R"),
            starting("train", "Experiment", "Train one", partial(setup.start, TRAIN), "Ctrl+T"),
            Command("stop", "Experiment", "Stop", setup.stop, tip=_STOP_TIP, possible=lambda: setup.can_stop),
            *section(
                "more",
                selected("importance", "Experiment", "Measure importance", self._importance),
                Command("audit", "Experiment", "Run the leakage audit", self._audit, possible=can_audit),
                selected("copy", "Experiment", "Copy the selection into Train one", self._copy_selection),
            ),
            Command("use", "Model", "Use in Review", bar.use_in_review, "Ctrl+U", possible=bar.use_button.isEnabled),
            selected("save", "Model", "Save the model…", bar.save_model, "Ctrl+S"),
        ]

    def _may_interrupt(self) -> bool:
        question = "Stop the running job? You can resume a comparison later from the Runs tab."
        return not self.runner.latest_job.busy or self.context.dialogs.confirm(question, "Stop it")

    def _open_run(self) -> None:
        if path := self.context.dialogs.open_file("Open a run", f"Runs (*{RUN_SUFFIX})"):
            self.open_paths([path])

    def _audit(self) -> None:
        self.area.scores().audit()

    def _importance(self) -> None:
        self._show_results("Features")
        self.area.features().measure()

    def _copy_selection(self) -> None:
        if selection := self.results.selection:
            self.setup.take_method(method_at(selection.run.experiment, selection.point))

    def _follow_data(self) -> None:
        self.runner.latest_job.abandon()
        self.runner.clear()
        self._show_results("Patches" if isinstance(self.data.data, Collection) else "Scores")

    def _follow_run(self, run: Run) -> None:
        self.data.use_data_of(run)
        self.setup.take_settings(replace(run.experiment, fixed_split=run.split.fold_count == 1))

    def _show_results(self, tab: str) -> None:
        self._pages.setCurrentWidget(self.area)
        self.area.show_tab(tab)
