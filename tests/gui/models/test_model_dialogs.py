from dataclasses import astuple

import numpy as np
from PySide6.QtCore import Qt

from mammoview.core.labels import ASSESSMENT_COLOURS
from mammoview.features.deep import weights
from mammoview.gui.models.dialogs import import_model_file
from mammoview.gui.models.manager import ModelManager
from mammoview.gui.models.prediction_view import PredictionView
from mammoview.gui.models.similar_dialog import SimilarCasesDialog
from mammoview.models.library.installed import active_model
from mammoview.models.library.model_file import load_model, save_model
from mammoview.reviews.prediction import Prediction, TrackRecord
from tests.support.collections import write_image, write_rows
from tests.support.models import film, small_model

ASSESSMENT = {"normal": 0.1, "benign": 0.2, "malignant": 0.7}
NAME = "<b>Mine</b>"


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    widget.show()
    return widget


def settle(qtbot, context):
    qtbot.waitUntil(lambda: not context.jobs.running, timeout=60_000)


def click(qtbot, context, button):
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    settle(qtbot, context)


def test_bars_are_as_long_as_their_probabilities(qtbot, context):
    view, shares = shown(qtbot, PredictionView(context)), {"normal": 0.3, "abnormal": 0.7}
    view.show_prediction(Prediction("abnormal", False, shares), np.zeros((128, 128)))
    view.layout().activate()
    image = view.classes.grab().toImage()
    pixels = [image.pixelColor(x, y).name() for x in range(image.width()) for y in range(image.height())]
    areas = np.array([pixels.count(ASSESSMENT_COLOURS[label]) for label in shares])
    assert np.allclose(areas / areas.sum(), list(shares.values()), atol=0.02)
    assert (view.label.text(), view.scale.isVisible()) == ("abnormal, 70%", False)


def test_an_answer_is_one_level_with_what_it_meant_and_density_apart(qtbot, context):
    view = shown(qtbot, PredictionView(context))
    told = {"track_record": TrackRecord(40, 50), "appearance": ("spiculated",), "warnings": ("One.", "Two.")}
    view.show_prediction(Prediction("IV malignant", True, {}, {"IV": 0.6, "III": 0.4}, ASSESSMENT, **told))
    assert (view.label.text(), view.scale.chance) == ("High suspicion, 70%", 0.7)
    assert view.meaning.text() == "Of 100 such masses, 80 were cancer."
    assert all(words in view.detail.text() for words in ("spiculated", "density: d (60%)"))
    assert (view.fold.text(), view.warnings.isVisible()) == ("2 warnings", False)
    click(qtbot, context, view.fold)
    assert view.warnings.text() == "One.\nTwo."


def test_a_refusal_says_why_and_can_be_overruled(qtbot, context):
    view = shown(qtbot, PredictionView(context))
    view.show_prediction(Prediction(None, warnings=("A photograph.",), model_name=NAME, doubted_image=True))
    assert (view.label.text(), view.warnings.text(), view.scale.isVisible()) == ("No class", "A photograph.", False)
    assert NAME in view.detail.text()
    with qtbot.waitSignal(view.overruled):
        click(qtbot, context, view.overrule)


def test_similar_cases_come_from_the_chosen_manifest_which_is_remembered(qtbot, context, tmp_path):
    other, mass = film(1)
    write_image(tmp_path / "a.png", other.pixels)
    header = ["image", "x", "y", "width", "height", "assessment"]
    context.dialogs.paths = [write_rows(tmp_path / "m.csv", [header, ["a.png", *astuple(mass), "malignant"]])]
    for _ in range(2):
        dialog = shown(qtbot, SimilarCasesDialog(context, film, lambda *_: np.zeros((8, 8))))
        if context.dialogs.paths:
            click(qtbot, context, dialog.file)
        settle(qtbot, context)
        assert [dialog.cases.tile_at(row).title for row in range(dialog.cases.model().rowCount())] == [
            "This finding",
            "Malignant",
        ]


def test_measured_sensitivity_is_one_click_away(qtbot, context):
    view, texts = shown(qtbot, PredictionView(context)), []
    view.show_prediction(Prediction("II malignant", False, {}, None, ASSESSMENT))
    context.dialogs.on_dialog = lambda dialog: settle(qtbot, context) or texts.append(dialog.card.toPlainText()) or True
    click(qtbot, context, view.reliability)
    assert all(words in texts[0] for words in ("MammoView network", "Sensitivity", "Specificity", "tomosynthesis"))


def test_import_use_export_and_remove(qtbot, context, tmp_path):
    save_model(small_model(name=NAME), tmp_path / "in.mvmodel")
    context.dialogs.paths = [tmp_path / "in.mvmodel", tmp_path / "out.mvmodel"]
    manager = shown(qtbot, ModelManager(context))
    settle(qtbot, context)
    assert not manager.remove.isEnabled()
    click(qtbot, context, manager.add)
    assert NAME in manager.card.toPlainText()
    with qtbot.waitSignal(context.model_changed):
        click(qtbot, context, manager.use)
    click(qtbot, context, manager.export)
    assert active_model().name == load_model(tmp_path / "out.mvmodel").name == NAME
    click(qtbot, context, manager.remove)
    assert (manager.models.count(), active_model().name) == (3, "MammoView network")


def test_a_download_shows_progress_and_can_be_cancelled(qtbot, context, monkeypatch):
    def slow_download(folder, progress):
        progress.report(0.25)
        progress.stop.wait(30)
        progress.check()

    monkeypatch.setattr(weights, "_download", slow_download)
    manager = shown(qtbot, ModelManager(context))
    settle(qtbot, context)
    qtbot.mouseClick(manager.fetch, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: manager.bar.isVisible() and manager.bar.value() == 250)
    click(qtbot, context, manager.stop)
    assert (manager.bar.isVisible(), manager.fetch.isEnabled()) == (False, True)


def test_a_dropped_file_is_used_unless_it_is_damaged(qtbot, context, tmp_path):
    (path := tmp_path / "m.mvmodel").write_bytes(b"no model")
    import_model_file(context, path)
    settle(qtbot, context)
    assert "damaged" in context.dialogs.errors.pop()
    save_model(small_model(), path)
    with qtbot.waitSignal(context.model_changed, timeout=60_000):
        import_model_file(context, path)
    assert active_model().name == "Small"
