from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from mammoview.core.progress import Progress
from mammoview.experiments.design.sweeps import Sweep
from mammoview.experiments.run import Run
from mammoview.experiments.store import list_runs
from mammoview.gui.common.jobs import JobManager
from mammoview.gui.main_window import RESEARCH
from tests.support.experiments import assert_same_results, make_run, make_table
from tests.support.reading_room import Room
from tests.support.workbench import named


def select(bench, run):
    bench.show_tab("Runs")
    pane = bench.area.pages["Runs"]()
    pane.list.selectRow([listing.path for listing in pane.listings].index(run.path))
    return pane


def stopped_run():
    def stop_after_a_fit(published):
        if isinstance(published, Run) and published.results:
            progress.cancel()

    progress = Progress(on_publish=stop_after_a_fit)
    stopped = make_run(progress=progress)
    assert not stopped.finished
    return stopped


def test_the_next_start_goes_back_to_research_and_offers_to_finish_its_comparison(qtbot, context):
    stopped, first = stopped_run(), Room(qtbot, context)
    first.window.show_workspace(RESEARCH)
    first.close()
    context.jobs = JobManager(context)
    room = Room(qtbot, context)
    room.window.resume()
    qtbot.waitUntil(lambda: RESEARCH in room.window.workspaces)
    research = room.window.workspaces[RESEARCH]
    qtbot.waitUntil(research.welcome.resume_button.isVisible)
    assert f"after {len(stopped.results)} of 4 fits" in research.welcome.advice.text()
    research.welcome.resume_button.click()
    room.settle()
    assert (research.results.run.path, research.results.run.finished) == (stopped.path, True)
    room.close()


def test_a_stopped_run_is_listed_and_resumed_to_the_same_result(bench):
    stopped = stopped_run()
    assert not bench.workspace.welcome.resume_button.isVisible()
    bench.press(bench.workspace.runs_button)
    pane = select(bench, stopped)
    assert pane.list.rows[0][2] == f"{len(stopped.results)} of 4"
    bench.press(pane.resume_button)
    bench.settle()
    assert not select(bench, stopped).resume_button.isEnabled()
    assert_same_results(bench.results.run, make_run())


def test_a_run_is_opened_overlaid_with_another_and_deleted(bench):
    first, second = make_run(), make_run(reducers=("lpp",), dims=(1, 3))
    bench.workspace.open_paths([first.path])
    bench.settle()
    assert bench.results.selection.run.id == first.id
    pane = select(bench, second)
    bench.press(pane.overlay_button)
    bench.settle()
    other = named(bench.drawn(bench.area.plot("Curves")), "LPP")
    assert dict(bench.drawn(bench.area.plot("Curves")).legend())[second.name].dashes == other.style.dashes != ()
    bench.click(bench.area.plot("Curves"), other.x[0], other.y[0])
    assert bench.results.selection.run.id == second.id

    bench.press(pane.delete_button)
    bench.settle()
    assert [listing.path for listing in list_runs()] == [first.path]
    assert [name for name, _ in bench.drawn(bench.area.plot("Curves")).legend()] == ["PCA", "Guessing (50%, below)"]


def test_a_runs_settings_fill_the_form(bench):
    run = make_run(
        reducers=("lpp",), sweeps=(Sweep("lpp.graph_neighbors", (4, 6)),), thresholds=True, repeats=2, seed=3
    )
    bench.load()
    bench.press(select(bench, run).settings_button)
    assert bench.form.experiment() == run.experiment


def test_a_damaged_run_is_named_and_what_is_on_show_stays(bench, context, tmp_path):
    bench.compare(reducers=("pca",))
    (tmp_path / "broken.mvrun").write_bytes(b"PK")
    bench.run_command("run", tmp_path / "broken.mvrun")
    assert "broken.mvrun" in context.dialogs.errors.pop()
    assert bench.results.scores


def test_an_opened_run_brings_its_own_data_and_can_be_renamed(bench, context, tmp_path):
    run = make_run(replace(make_table(patients=12, features=5, seed=3), name="other"))
    bench.load()
    bench.workspace.open_paths([run.path])
    bench.settle()
    assert (bench.data.name.text(), bench.data.summary.text()) == ("other", "24 cases, 12 patients, 5 features")
    bench.run_command("features", tmp_path / "f.csv")
    assert (tmp_path / "f.csv").read_text().count("\n") == 25

    context.dialogs.on_dialog = lambda dialog: dialog.findChild(QLineEdit).setText("Mine") or True
    bench.press(select(bench, run).rename_button)
    bench.wait(lambda: bench.results.run.name == bench.area.pages["Runs"]().list.rows[0][0] == "Mine")
