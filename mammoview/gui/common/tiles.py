"""The window's one gallery: square pictures with words beneath, which wrap like text."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter
from PySide6.QtWidgets import QAbstractItemView, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from mammoview.gui.common import theme
from mammoview.gui.common.text_table import Index

_GAP = 4
_WIDTH_WITHOUT_PICTURE = 184


@dataclass(frozen=True)
class Tile:
    """One item of a gallery. `picture` is None while it is on its way, and a null image if it cannot be read."""

    picture: QImage | None
    title: str
    subtitle: str
    tip: str
    colour: str = theme.TEXT


class TileList(QListView):
    """A gallery that asks for each tile only when it is painted."""

    tile_at: Callable[[int], Tile]

    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True, viewMode=QListView.ViewMode.IconMode)
        self.side = 0
        self._model = QStringListModel(self)  # it lays out thousands of tiles without a call into Python
        self.setModel(self._model)
        self.setItemDelegate(_TilePainter(self))
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)

    def show_tiles(self, count: int, tile_at: Callable[[int], Tile], side: int) -> None:
        """Replaces the tiles. `side` is the pictures' size in pixels, or 0 for words alone."""
        self.tile_at, self.side = tile_at, side
        self._model.setStringList([""] * count)
        self.setCurrentIndex(self._model.index(0))


class _TilePainter(QStyledItemDelegate):
    def __init__(self, tiles: TileList) -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def sizeHint(self, option: QStyleOptionViewItem, _: Index) -> QSize:
        side, words = self._tiles.side, 2 * option.fontMetrics.height()
        return QSize(side + 2 * _GAP if side else _WIDTH_WITHOUT_PICTURE, side + words + 2 * _GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, side = self._tiles.tile_at(index.row()), self._tiles.side
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.SELECTION))
        place = option.rect.adjusted(_GAP, _GAP, -_GAP, -_GAP)
        if side:
            _paint_picture(painter, QRect(place.topLeft(), QSize(side, side)), tile.picture)
            place.setTop(place.top() + side + 1)
        for text, colour in ((tile.title, tile.colour), (tile.subtitle, theme.MUTED)):
            painter.setPen(QColor(colour))
            shown = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideMiddle, place.width())
            painter.drawText(place, Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextSingleLine, shown)
            place.translate(0, option.fontMetrics.height())

    def helpEvent(self, event: QHelpEvent, view: QAbstractItemView, _: QStyleOptionViewItem, index: Index) -> bool:
        if index.isValid() and (tip := self._tiles.tile_at(index.row()).tip):
            QToolTip.showText(event.globalPos(), f"<p style='white-space: pre'>{escape(tip)}</p>", view)
        return True


def _paint_picture(painter: QPainter, place: QRect, image: QImage | None) -> None:
    painter.fillRect(place, QColor(theme.PANEL))
    if image is not None and image.isNull():
        painter.setPen(QColor(theme.MUTED))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, "Cannot\nbe read")
    elif image is not None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(place, image)
