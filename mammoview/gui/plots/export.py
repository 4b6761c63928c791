"""Figures as files for a paper: dark on white, and of one size whatever the window's."""

from PySide6.QtCore import QBuffer, QRect, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from mammoview.gui.plots.figure import PAPER, Figure
from mammoview.gui.plots.view import PlotView

SIZE = QSize(720, 450)
PNG_SCALE = 3


def to_svg(figure: Figure) -> str:
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    generator.setOutputDevice(buffer)
    generator.setSize(SIZE)
    generator.setViewBox(QRect(0, 0, SIZE.width(), SIZE.height()))
    generator.setResolution(96)
    generator.setTitle(figure.title)
    generator.setDescription(figure.subject)
    _paint(figure, generator)
    return bytes(buffer.data().data()).decode()


def to_image(figure: Figure) -> QImage:
    image = QImage(SIZE * PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(PNG_SCALE)
    _paint(figure, image)
    return image


def _paint(figure: Figure, device: QPaintDevice) -> None:
    view = PlotView(PAPER)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(SIZE)
    view.show_figure(figure)
    with QPainter(device) as painter:
        view.paint_onto(painter)
    view.deleteLater()
