from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from mammoview.figures.figure import Axis, Figure, Series, Style
from mammoview.gui.common.plots.view import PlotView
from tests.support.workbench import LEFT, click_at, position_of

ORANGE = "#e69f00"
MARKUP = "<b>a & b</b>"
POINTS = Series(
    np.array([1.0, 10, 100]),
    np.array([0.2, 0.6, 0.4]),
    Style(ORANGE, "o", size=12),
    MARKUP,
    errors=np.array([0.05, np.nan, 0.05]),
    tip=lambda index: f"{MARKUP} {index}",
    keys="abc",
)
FIGURE = Figure("Title", "Subject", Axis("Across", logarithmic=True), Axis("Up", percent=True), [POINTS])


@pytest.fixture
def view(qtbot):
    view = PlotView()
    qtbot.addWidget(view)
    view.resize(500, 320)
    view.show()
    view.show_figure(FIGURE)
    return view


def test_points_are_painted_where_their_values_lie(view):
    places = [position_of(view, x, y).toPoint() for x, y in zip(POINTS.x, POINTS.y, strict=True)]
    picture = view.grab().toImage()
    assert [picture.pixelColor(place + QPoint(0, -3)).name() for place in places] == [ORANGE] * 3
    assert places[1].x() == pytest.approx((places[0].x() + places[2].x()) / 2, abs=1)
    assert places[2].y() == pytest.approx((places[0].y() + places[1].y()) / 2, abs=1)


def test_hovering_shows_a_value_as_plain_text_and_a_click_picks_it(view, qtbot):
    picked = []
    view.picked.connect(picked.append)
    qtbot.mouseMove(view.viewport(), position_of(view, 10, 0.6).toPoint())
    qtbot.waitUntil(view.tip.isVisible)
    assert (view.tip.text(), view.tip.textFormat()) == (f"{MARKUP} 1", Qt.TextFormat.PlainText)
    click_at(qtbot, view, 100, 0.4)
    click_at(qtbot, view, 10, 0.2)
    assert picked == ["c"]


def test_zoom_outlasts_new_data_until_a_double_click(view, qtbot):
    before, at = position_of(view, 1, 0.2), position_of(view, 10, 0.4)
    none = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view.viewport(), QWheelEvent(at, view.mapToGlobal(at), QPoint(), QPoint(0, 240), *none))
    zoomed = position_of(view, 1, 0.2)
    assert zoomed.x() < before.x() - 20
    view.show_figure(replace(FIGURE))
    assert position_of(view, 1, 0.2) == zoomed
    qtbot.mouseDClick(view.viewport(), LEFT, pos=at.toPoint())
    assert position_of(view, 1, 0.2) == before


@pytest.mark.parametrize("values", [[], [0.0], [np.nan, np.nan], [3.0, 3.0], [1e-20, 1e20], [1, np.inf]])
@pytest.mark.parametrize("logarithmic", [False, True])
def test_awkward_values_still_give_a_plot(view, values, logarithmic):
    values, axis = np.array(values, float), Axis("Both", logarithmic=logarithmic)
    view.show_figure(
        Figure("Title", "", axis, axis, [Series(values, values, POINTS.style, "name", errors=values * np.nan)])
    )
    assert not view.grab().isNull()


def test_a_click_on_the_legend_hides_a_curve_and_another_shows_it(view, qtbot):
    for shown in ([], [POINTS]):
        entry = next(QPoint(40, y) for y in range(80) if view._frame.entry_at(QPointF(40, y - 3)))
        qtbot.mouseClick(view.viewport(), LEFT, pos=entry)
        view.show_figure(replace(FIGURE))
        assert view.figure.series == shown
