import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from mammoview.datasets.tables.table_file import save_table
from mammoview.experiments.design.plan import Point
from mammoview.figures.colours import reducer_style
from tests.support.collections import write_patches
from tests.support.experiments import make_run, make_table
from tests.support.workbench import LEFT, named


def column(view, number):
    return [view.model().index(row, number).data() for row in range(len(view.rows))]


def click_row(bench, view, row):
    bench.qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(row, 0)).center())
    bench.settle()


def test_curves_show_the_scores_of_the_same_experiment_run_without_a_window(bench):
    bench.compare(reducers=("pca", "isomap", "none"))
    alone = make_run(reducers=("pca",), folds=3)
    marks = [alone.marks[Point("pca", "knn", dim)] for dim in (2, 4)]
    figure = bench.drawn(bench.area.plot("Curves"))
    pca = named(figure, "PCA")
    assert pca.x.tolist() == [2, 4]
    assert pca.y.tolist() == [mark.means["score"] for mark in marks]
    assert pca.errors.tolist() == [mark.errors["score"] for mark in marks]
    assert pca.style.colour == reducer_style("pca").colour
    assert [(level.name, level.value) for level in figure.levels] == [("Guessing (50%, below)", 0.5)]
    assert len(set(named(figure, "No reduction").y)) == 1


def test_points_arrive_while_the_run_goes_on_and_stop_keeps_them(bench):
    bench.load()
    bench.fill_in(reducers=("pca", "moae"))
    for name, value in (("population", 8), ("generations", 100_000)):
        bench.type(bench.form.parameters.fields[f"moae.{name}"].editor, value)
    bench.press(bench.setup.start_button)
    bench.wait(lambda: bench.results.front and bench.results.run.is_scored(Point("pca", "knn", 4)))
    assert len(named(bench.drawn(bench.area.plot("Curves")), "PCA").x) == 2
    assert "fold 1 of 3" in bench.drawn(bench.area.plot("Pareto front")).subject
    assert not bench.setup.start_button.isEnabled()
    bench.press(bench.setup.stop_button)
    bench.settle()
    assert column(bench.area.scores().view, 0) == ["PCA + k-NN"]
    assert bench.results.selection.network


def test_a_point_of_a_curve_fills_the_other_panes(bench):
    bench.compare(reducers=("pca",), dims="1 4 8")
    pca = named(bench.drawn(bench.area.plot("Curves")), "PCA")
    index = 0 if bench.results.selection.point.dim != 1 else 1
    bench.click(bench.area.plot("Curves"), pca.x[index], pca.y[index])
    title, area = f"PCA + k-NN, d = {pca.x[index]:.0f}", bench.area
    bench.show_tab("ROC")
    bench.choose(area.plot("ROC").choice, "selection")
    for tab, pane in (
        ("Embedding", area.plot("Embedding")),
        ("ROC", area.plot("ROC")),
        ("ROC", area.plot("Precision and recall, or calibration")),
    ):
        bench.show_tab(tab)
        assert bench.drawn(pane).subject == title
    bench.show_tab("Confusion")
    text = bench.drawn(area.plot("Confusion")).cells.text
    counts = np.array([[int(text(row, column)) for column in (0, 1)] for row in (0, 1)])
    assert np.trace(counts) / counts.sum() == pytest.approx(pca.y[index])


def test_a_stored_front_gives_the_same_networks_when_clicked(bench):
    bench.load()
    bench.fill_in(reducers=("moae",), dims="2")
    for name, value in (("population", 12), ("generations", 4)):
        bench.type(bench.form.parameters.fields[f"moae.{name}"].editor, value)
    bench.start()
    bench.workspace.open_paths([bench.results.run.path])
    bench.settle()
    assert bench.results.front.ended is None
    stored = named(bench.drawn(bench.area.plot("Pareto front")), "Front")
    bench.click(bench.area.plot("Pareto front"), stored.x[0], stored.y[0])
    assert bench.results.selection.network.index == 0
    assert named(bench.drawn(bench.area.plot("Pareto front")), "Front").x.tolist() == stored.x.tolist()
    assert bench.results.scores


def test_the_score_table_sorts_and_its_rows_select_points(bench):
    bench.compare(reducers=("pca", "sr-supervised"), dims="1 2 8")
    scores = bench.area.scores()
    bench.choose(scores.choice, "points")
    assert sum("not available" in note for note in column(scores.view, len(scores.view.table.header) - 1)) == 2
    header = scores.view.horizontalHeader()
    for expected in (list("112288"), list("882211")):
        bench.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(1) + 10, 8))
        assert column(scores.view, 1) == expected
    click_row(bench, scores.view, 2)
    assert bench.results.selection.point == Point("pca", "knn", 2)


def test_a_parameter_is_swept_as_d_is(bench):
    bench.load()
    bench.fill_in(reducers=("pca",))
    bench.sweep("neighbors", "1 3 9")
    bench.start()
    bench.workspace.runner.pick_point(bench.results.run, Point("pca", "knn", 4, (("neighbors", 3),)))
    bench.show_tab("Validity")
    for pane in (bench.area.plot("Curves"), bench.area.plot("Validity")):
        bench.choose(pane.against, "neighbors")
        figure = bench.drawn(pane)
        assert (figure.x.label, named(figure, "PCA").x.tolist()) == ("Neighbours", [1, 3, 9])
        assert {point.dim for _, point in named(figure, "PCA").keys} == {4}
        pane.hold("d", 2)
        assert {point.dim for _, point in named(bench.drawn(pane), "PCA").keys} == {2}


def test_the_audit_comparisons_and_scores_by_column_are_tables(bench):
    bench.compare(make_table(site=("A",) * 30 + ("B",) * 50))
    scores = bench.area.scores()
    bench.choose(scores.choice, "comparisons")
    assert len(scores.view.rows) == 1
    bench.choose(scores.choice, "by site")
    bench.settle()
    assert list(zip(column(scores.view, 0), column(scores.view, 1), strict=True)) == [("A", "30"), ("B", "50")]
    bench.choose(scores.choice, "audit")
    bench.press(scores.audit_button)
    bench.settle()
    assert sum("invalid" in title for title in scores.view.table.header) == 3
    assert len(scores.view.rows) == 2


def test_a_fixed_split_and_another_table_are_tested_on(bench, context, tmp_path):
    bench.load(make_table(split=("train",) * 60 + ("test",) * 20))
    bench.fill_in(reducers=("pca",))
    bench.choose(bench.form.split, "own")
    bench.start()
    assert bench.results.selection.details.rows.tolist() == list(range(60, 80))

    save_table(make_table(patients=12, seed=5, prefix="q"), tmp_path / "other.csv")
    context.dialogs.paths = [tmp_path / "other.csv"]
    bench.choose(bench.form.split, "file")
    bench.accept_preview()
    bench.start()
    selection = bench.results.selection
    assert [selection.run.table.ids[row] for row in selection.details.rows] == [f"q-row{row}" for row in range(24)]


def test_cells_and_embedded_points_show_patches_and_open_their_films(bench, context, qtbot, tmp_path):
    bench.open(write_patches(tmp_path, 24))
    area = bench.area
    assert area.pages["Patches"]().label.offered == ["II benign", "II malignant"]
    assert len(area.pages["Patches"]().cases.rows) == 12
    bench.fill_in(reducers=("pca",))
    bench.start()

    bench.show_tab("Confusion")
    counts = bench.results.selection.details.confusion
    predicted = int(counts[1].argmax())
    bench.click(area.plot("Confusion"), predicted + 0.5, 0.5)
    assert area.pages["Confusion"]().widget(1).cases.labels == ["II malignant"] * counts[1, predicted]

    bench.show_tab("Embedding")
    benign = named(bench.drawn(area.plot("Embedding")), "II benign")
    bench.click(area.plot("Embedding"), benign.x[0], benign.y[0])
    tiles = area.pages["Embedding"]().widget(2).list
    tile = tiles.visualRect(tiles.model().index(0)).adjusted(8, 8, -8, -50)
    bench.wait(lambda: len({tiles.grab().toImage().pixel(x, tile.top()) for x in range(tile.left(), tile.right())}) > 9)
    with qtbot.waitSignal(context.image_requested) as request:
        bench.press(area.pages["Embedding"]().widget(2).open_button)
    assert request.args[0] == tmp_path / f"{benign.keys[0]}.png"


def test_everything_on_show_can_be_exported(bench, tmp_path):
    bench.compare()
    for command, name in (("table.csv", "t.csv"), ("predictions", "p.csv"), ("features", "f.csv"), ("Curves", "a.svg")):
        bench.run_command(command, tmp_path / name)
    rows = {name: list(csv.DictReader((tmp_path / f"{name}.csv").read_text().splitlines())) for name in "tpf"}
    assert {row["Method"] for row in rows["t"]} == {"PCA + k-NN", "Isomap + k-NN"}
    assert (len(rows["p"]), len(rows["f"])) == (160, 80)
    assert "Guessing" in (tmp_path / "a.svg").read_text()

    bench.run_command("report", tmp_path / "report.html")
    bench.wait((tmp_path / "report.html").exists)
    assert (tmp_path / "report.html").read_text().count("<figure") == 8


def test_an_export_that_cannot_be_written_says_so(bench, context, tmp_path):
    bench.compare(reducers=("pca",))
    bench.run_command("Curves", tmp_path / "absent" / "a.png")
    assert "absent" in context.dialogs.errors.pop()
    bench.run_command("Pareto front")
    assert "no plot" in context.dialogs.messages.pop()


def test_a_grid_shows_as_a_heat_map_and_more_values_reuse_its_fits(bench):
    bench.load()
    bench.fill_in(reducers=("pca",))
    bench.sweep("neighbors", "1 3 9")
    bench.sweep("set", "f0+f1+f2+f3 f[4-7]")
    bench.choose(bench.form.judged_by, "auroc")
    bench.start()
    area, first = bench.area, bench.results.run
    assert not area.plot("Pareto front").isVisible()
    bench.show_tab("Grid")
    bench.choose(area.plot("Heat map").across, "neighbors")
    bench.choose(area.plot("Heat map").down, "set")
    bench.click(area.plot("Heat map"), 2.5, 0.5)
    assert bench.results.selection.point.swept == (("neighbors", 9), ("set", "f[4-7]"))
    assert bench.drawn(area.plot("What matters most")).y.ticks[0][1].startswith("Feature set")

    bench.type(bench.form.sweeps.rows[0].values, "1 3 9 20")
    bench.start()
    kept = first.points[0]
    assert bench.results.run.marks[kept].first_fold.seconds == first.marks[kept].first_fold.seconds


def test_features_and_cases_explain_the_selection(bench):
    bench.compare(make_table(signal=1.5), reducers=("none",))
    bench.run_command("importance")
    features = bench.area.features()
    assert set(column(features.view, 0)[:2]) == {"f0", "f1"}
    click_row(bench, features.view, 3)
    assert bench.drawn(features.look).title == f"{column(features.view, 0)[3]} by class"
    bench.show_tab("Cases")
    worst = bench.area.cases().view.rows[0]
    assert (len(bench.area.cases().view.rows), worst[2] != worst[3]) == (80, True)


def test_the_papers_figures_each_take_one_action(bench, tmp_path):
    bench.load()
    bench.fill_in(reducers=("pca",))
    bench.tick(bench.form.classifiers, "knn", "j48")
    bench.sweep("neighbors", "1 3")
    bench.start()
    for name, words in (("moae-figure-4", "(b) J48"), ("manifold-figure-3", "Dunn index against neighbours")):
        bench.run_command(name, tmp_path / f"{name}.svg")
        assert words in (tmp_path / f"{name}.svg").read_text()
    bench.run_command("table-5.tex", tmp_path / "5.tex")
    assert "Accuracy of whole data" in (tmp_path / "5.tex").read_text()


def test_the_positive_class_can_be_chosen_between_two(bench):
    bench.load()
    bench.fill_in(reducers=("pca",), dims="2")
    bench.choose(bench.form.positive, "kind 0")
    bench.start()
    assert bench.results.scores.roc.title == "ROC for 'kind 0'"
    bench.load(make_table(classes=3))
    assert (bench.form.positive.isVisible(), bench.form.experiment().positive) == (False, "")
