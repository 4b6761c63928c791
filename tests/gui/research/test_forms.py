from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.experiments.design.presets import PRESETS
from mammoview.gui.research.setup.train_form import TrainForm
from mammoview.models.method import settings_of
from mammoview.reduction.catalog import REDUCERS
from tests.support.collections import write_patches
from tests.support.experiments import make_table
from tests.support.workbench import Bench


def test_each_preset_passes_through_the_form_unchanged(bench):
    bench.load(make_table(features=30))
    for name, preset in PRESETS.items():
        bench.choose(bench.form.preset, name)
        asked, wanted = bench.form.experiment(), preset.for_features(30)
        assert replace(asked, parameters={}) == replace(wanted, target="kind", parameters={})
        for entry in wanted.entries:
            assert settings_of(entry, asked.parameters) == settings_of(entry, wanted.parameters)
    bench.settle()
    assert bench.setup.estimate.text().startswith("Estimated time")


def test_every_parameter_of_the_catalogs_has_a_field_with_its_help(bench):
    bench.load()
    bench.tick(bench.form.reducers, *REDUCERS.names)
    bench.tick(bench.form.classifiers, *CLASSIFIERS.names)
    assert bench.form.preset.name == "custom"
    for entry in (*REDUCERS, *CLASSIFIERS):
        for parameter in entry.parameters:
            assert parameter.help in bench.form.parameters.fields[f"{entry.name}.{parameter.name}"].editor.toolTip()


def test_a_parameter_belongs_to_one_method_and_outlasts_unticking(bench):
    bench.load()
    bench.fill_in(reducers=("lle", "isomap"))
    bench.type(bench.form.parameters.fields["lle.graph_neighbors"].editor, 7)
    bench.tick(bench.form.reducers, "isomap")
    bench.tick(bench.form.reducers, "lle", "isomap")
    assert bench.form.experiment().parameters == {"lle.graph_neighbors": 7}


@pytest.mark.parametrize(
    ("reducers", "dims", "words"),
    [((), "2", "at least one reducer"), (("pca",), "two", "not two"), (("pca",), "2 9", "8 features")],
)
def test_a_mistake_is_named_before_the_start(bench, reducers, dims, words):
    bench.load()
    bench.fill_in(reducers, dims)
    assert bench.setup.problem.isVisible()
    assert words in bench.setup.problem.text()
    assert not bench.setup.start_button.isEnabled()
    bench.fill_in()
    assert bench.setup.start_button.isEnabled()


def test_other_features_are_extracted_when_chosen_and_a_stopped_extraction_can_be_redone(bench, tmp_path):
    bench.open(write_patches(tmp_path, 12))
    assert bench.data.summary.text() == "12 cases, 6 patients, 70 features"
    assert bench.data.target.offered[0] == "class"
    bench.tick(bench.data.sets, "glcm")
    assert not bench.setup.start_button.isEnabled()
    bench.press(bench.setup.stop_button)
    bench.settle()
    bench.press(bench.data.extract_button)
    bench.settle()
    assert len(bench.data.table.feature_names) == 22
    bench.data.normalise.click()
    bench.settle()
    assert not bench.data.table.recipe.normalise


def test_the_scheduler_is_used_and_an_unusable_one_is_explained(bench, context):
    bench.load()
    bench.fill_in(reducers=("pca",))
    bench.type(bench.form.scheduler, "nonsense://")
    bench.start()
    assert "nonsense://" in context.dialogs.errors.pop()
    assert bench.setup.start_button.isEnabled()


def test_no_pane_opens_as_a_window_of_its_own_or_outgrows_a_small_screen(context, qtbot):
    shown = []

    class Watcher(QObject):
        def eventFilter(self, target, event):
            if event.type() == QEvent.Type.Show and target.isWidgetType() and target.isWindow():
                shown.append(type(target).__name__)
            return False

    watcher = Watcher()
    QApplication.instance().installEventFilter(watcher)
    bench = Bench(context, qtbot)
    bench.data.use(replace(make_table(), name="a very long name " * 20))
    bench.settle()
    bench.choose(bench.form.preset, "manifold-paper")
    bench.type(bench.form.dims, "1")
    bench.start()
    for tabs in (bench.area.tabs, bench.setup.tabs):
        for number in range(tabs.count()):
            tabs.setCurrentIndex(number)
            bench.settle()
    QApplication.instance().removeEventFilter(watcher)
    assert shown == ["ResearchWorkspace"]
    assert bench.workspace.minimumSizeHint().width() <= 1100
    assert bench.workspace.minimumSizeHint().height() <= 600


def test_skipped_cases_are_counted_and_their_reasons_can_be_read(bench, context, tmp_path):
    manifest = write_patches(tmp_path, 12)
    (tmp_path / "3.png").unlink()
    bench.open(manifest)
    assert "1 skipped" in bench.data.summary.text()
    bench.run_command("notes")
    assert "3.png" in context.dialogs.messages.pop()


def test_a_selected_point_can_be_copied_for_training(bench):
    bench.load()
    bench.fill_in(reducers=("isomap",), dims="3")
    bench.type(bench.form.parameters.fields["isomap.graph_neighbors"].editor, 7)
    bench.start()
    bench.run_command("copy")
    form = bench.setup.form(TrainForm)
    assert (form.reducer.name, form.dim.value()) == ("isomap", 3)
    assert form.parameters.values() == {"isomap.graph_neighbors": 7}


def test_a_method_ticked_after_a_preset_has_its_own_budget(bench):
    bench.load(make_table(features=30))
    bench.choose(bench.form.preset, "quick")
    bench.tick(bench.form.reducers, "moae-seeded", "moae")
    parameters = bench.form.experiment().parameters
    assert settings_of(REDUCERS["moae-seeded"], parameters)["generations"] == 8
    assert settings_of(REDUCERS["moae"], parameters)["generations"] == 500
