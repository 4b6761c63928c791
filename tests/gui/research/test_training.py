from dataclasses import replace

import numpy as np
import pytest

from mammoview.experiments.design.presets import FIRST_RUN
from mammoview.gui.research import workspace
from mammoview.gui.research.setup.heads_form import HeadsForm
from mammoview.gui.research.setup.setup_panel import THREE_HEADS
from mammoview.models.library.installed import active_model
from mammoview.models.library.model_file import load_model
from tests.support.collections import write_patches
from tests.support.workbench import named


def test_one_click_shows_a_moae_clear_of_its_rivals_and_a_front_point_shows_the_trade(bench, monkeypatch):
    monkeypatch.setattr(workspace, "FIRST_RUN", replace(FIRST_RUN, dims=(2,), folds=2))
    bench.press(bench.workspace.demo_button)
    bench.wait(lambda: bench.results.selection)
    bench.settle()
    moae, pca, isomap, _ = bench.drawn(bench.area.plot("Curves")).series[0].y
    assert moae > 0.1 + max(pca, isomap, 0.5)
    front = named(bench.drawn(bench.area.plot("Pareto front")), "Front")
    bench.click(bench.area.plot("Pareto front"), front.x[0], front.y[0])
    places = named(bench.drawn(bench.area.plot("Embedding")), "malignant")
    bench.click(bench.area.plot("Embedding"), places.x[0], places.y[0])
    measured, rebuilt = bench.drawn(bench.area.plot("Reconstruction")).series
    assert len(measured.y) == len(rebuilt.y) == len(bench.data.table.feature_names)
    assert np.corrcoef(measured.y, rebuilt.y)[0, 1] > 0
    assert bench.area.selection.use_button.isEnabled()


def test_stop_leaves_a_front_whose_points_choose_the_network_for_review(bench, context, qtbot, tmp_path):
    bench.open(write_patches(tmp_path, 40))
    bench.fill_in_training(population=24, generations=100_000)
    bench.press(bench.setup.start_button)
    bench.wait(lambda: bench.results.front and len(bench.results.front.history) > 8)
    live = bench.drawn(bench.area.plot("Pareto front"))
    assert not named(live, "Front").keys
    assert len(named(live, "Population").x) == 24
    opacities = [series.style.opacity for series in live.series if not series.style.symbol]
    assert opacities == sorted(set(opacities))

    bench.press(bench.setup.stop_button)
    bench.settle()
    front = named(bench.drawn(bench.area.plot("Pareto front")), "Front")
    other = 0 if bench.results.selection.network.index else len(front.x) - 1
    assert other != bench.results.selection.network.index
    bench.click(bench.area.plot("Pareto front"), front.x[other], front.y[other])
    assert named(bench.drawn(bench.area.plot("Pareto front")), "Chosen").x.tolist() == [front.x[other]]
    assert "network" in bench.drawn(bench.area.plot("Embedding")).subject

    with qtbot.waitSignals([context.model_changed, context.review_requested], timeout=60_000):
        bench.press(bench.area.selection.use_button)
    values, chosen = bench.data.table.values, bench.results.front.ended.pipeline
    expected = chosen.reducer.choose(other).transform(chosen.scaling.apply(values))
    np.testing.assert_allclose(active_model().heads[0].pipeline.embed(values), expected)


def test_the_accuracy_shown_is_that_of_held_out_patients(bench):
    bench.load()
    bench.fill_in_training(population=8, generations=3)
    bench.start()
    selection = bench.results.selection
    run, details = selection.run, selection.details
    trained_on = {run.table.patients[row] for row in np.flatnonzero(~run.split.held_out(0, 0))}
    assert trained_on.isdisjoint(run.table.patients[row] for row in details.rows)
    assert f"{(details.truth == details.predicted).mean():.3f} on 16 held-out" in bench.area.selection.score.text()


def test_the_slider_and_the_hypervolume_replay_earlier_generations(bench):
    bench.load()
    bench.fill_in_training(population=8, generations=6)
    bench.start()
    bench.show_tab("Hypervolume")
    history, pane = bench.results.front.history, bench.area.plot("Pareto front")
    volumes = bench.drawn(bench.area.plot("Hypervolume")).series[0]
    assert volumes.y.tolist() == [generation.hypervolume for generation in history]
    bench.click(bench.area.plot("Hypervolume"), 2, volumes.y[2])
    assert pane.slider.value() == 2
    assert named(bench.drawn(pane), "Population").x.tolist() == history[2].population[:, 0].tolist()
    assert not named(bench.drawn(pane), "Front").keys
    assert pane.generation_label.text().startswith("Generation 2 of 6")


def test_a_model_of_a_bare_table_is_saved_but_not_offered_to_review(bench, tmp_path):
    bench.load()
    bench.fill_in_training("pca")
    bench.start()
    assert "PCA" in bench.drawn(bench.area.plot("Embedding")).subject
    assert not bench.area.selection.use_button.isEnabled()
    assert not bench.workspace.commands["use"].isEnabled()
    bench.run_command("save", tmp_path / "mine.mvmodel")
    method = load_model(tmp_path / "mine.mvmodel").heads[0].pipeline.method
    assert (method.reducer, method.dim) == ("pca", 3)


def test_a_d_that_the_method_cannot_give_is_explained(bench, context):
    bench.load()
    bench.fill_in_training("sr-supervised", dim=5)
    bench.start()
    assert "cannot be fitted" in context.dialogs.errors.pop()
    assert bench.setup.start_button.isEnabled()


def test_three_heads_say_what_they_need(bench):
    bench.load()
    bench.setup.tabs.setCurrentIndex(THREE_HEADS)
    assert "whole images" in bench.setup.problem.text()
    assert not bench.setup.start_button.isEnabled()


@pytest.mark.release
def test_three_heads_trained_on_a_collection_reach_review(bench, context, qtbot, real_data):
    bench.open(real_data / "mias")
    bench.setup.tabs.setCurrentIndex(THREE_HEADS)
    bench.type(bench.setup.form(HeadsForm).name, "Ours")
    with qtbot.waitSignal(context.model_changed, timeout=200_000):
        bench.press(bench.setup.start_button)
    assert (active_model().name, len(active_model().heads)) == ("Ours", 3)
