"""What the numbers of a manifest's boxes mean: corners or sizes, from a corner or a centre, and in which unit."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mammoview.core.errors import InputError
from mammoview.datasets.cases import BadCell, Case
from mammoview.datasets.importers.boxes import are_shares, fitted, from_shares
from mammoview.datasets.options import BOX_ROLES, CORNER_AND_SIZE, CORNERS, DataOptions, Question, box_form
from mammoview.datasets.tables.column_names import LABEL_KEYS
from mammoview.datasets.tables.column_roles import Layout
from mammoview.datasets.tables.sheets import Row
from mammoview.datasets.tables.vocabulary import is_missing
from mammoview.datasets.wording import name_key
from mammoview.imaging.geometry import Box
from mammoview.imaging.header import Header
from mammoview.imaging.reading import read_header

_OVERSHOOT = 0.01  # of the image, by rounding
# On an image this long, boxes that all end by pixel 100 may well be in per cent: with fractions, and without.
_LONG_FOR_FRACTIONS, _LONG_FOR_WHOLE_NUMBERS = 200, 800


class ManifestBoxes:
    """Reads each row's box in stored pixels.

    `first_image` gives the header of one of the images, if any can be read.
    """

    def __init__(self, layout: Layout, options: DataOptions, first_image: Callable[[], Header | None]) -> None:
        self._sheet, roles = layout.sheet, set(layout.roles)
        self._form = box_form(roles)
        if not self._form and roles.intersection(BOX_ROLES) - {"width", "height"}:
            absent = ", ".join(role for role in CORNER_AND_SIZE if roles.isdisjoint((role, f"centre-{role}")))
            raise InputError(
                f"{layout.sheet.path}: a box needs the columns x, y, width and height. Missing: {absent}. "
                "Name those that have other headers, as in --column Breite=width."
            )
        self._columns = [layout.roles.index(role) for role in self._form]
        self._centred = "centre-x" in self._form
        # Beside two corners, a width and a height are the image's, as in Pascal VOC.
        sizes = [("image-width", "image-height"), *([("width", "height")] if self._form == CORNERS else [])]
        self._size = next(([layout.roles.index(role) for role in size] for size in sizes if roles.issuperset(size)), [])
        self._whole: int | None = None  # the number that stands for the whole image; None for pixels
        self.notes: list[str] = []
        given = np.array([self._sheet.numbers(column).values for column in self._columns]).T
        if self._form and len(given := given[np.isfinite(given).all(axis=1)]):
            self._settle_unit(given, options, first_image)

    def on_case(self, case: Case, row: Row) -> Case:
        """The case with the row's box, if it gives one. The image's header is read only where the box depends on it."""
        if all(is_missing(row.cells[column]) for column in self._columns):
            return case
        numbers = [self._sheet.number(row, column) for column in self._columns]
        if self._whole:
            shares = self._box([number / self._whole for number in numbers])
            return replace(case, box=from_shares(shares, read_header(case.image)))
        if are_shares(*numbers):
            raise BadCell(self._sheet.where(row), "its box is in shares of the image, but other rows are in pixels")
        box = drawn = self._box(numbers)
        if self._size and not any(is_missing(row.cells[column]) for column in self._size):
            width, height = (self._sheet.number(row, column) for column in self._size)
            if abs(width - box.width) > 1 or abs(height - box.height) > 1:  # or else they repeat the box's size
                box = fitted(drawn, width, height, read_header(case.image))
        return replace(case, box=box, rescaled=box != drawn)

    def _box(self, numbers: Sequence[float]) -> Box:
        x, y, *rest = numbers
        if self._form == CORNERS:
            return Box(x, y, rest[0] - x, rest[1] - y)
        if "radius" in self._form:
            return Box.centred(x, y, 2 * rest[0], 2 * rest[0])
        return Box.centred(*numbers) if self._centred else Box(*numbers)

    def _settle_unit(self, given: np.ndarray, options: DataOptions, first_image: Callable[[], Header | None]) -> None:
        if options.box_unit == "percent":
            self._whole = 100
            self.notes.append("The boxes are in per cent of their images' sizes.")
        elif are_shares(given.max()):
            self._whole = 1
            self.notes.append("The boxes are shares of their images' sizes.")
            if self._form == CORNER_AND_SIZE:
                self._settle_origin(given, options)
        elif options.box_unit == "auto" and given.max() <= 100 and (image := first_image()):
            long = _LONG_FOR_FRACTIONS if (given % 0.5).any() else _LONG_FOR_WHOLE_NUMBERS
            ends = (max(box.right, box.bottom) for box in map(self._box, given.tolist()))
            if max(image.rows, image.columns) >= long and max(ends) <= 100 * (1 + _OVERSHOOT):
                raise Question(
                    f"{self._sheet.path}: no box reaches past 100, on an image of {image.columns} × {image.rows}. "
                    "Are the boxes in per cent or in pixels?",
                    "Give --box-unit percent or --box-unit pixels.",
                    {"Per cent": {"box_unit": "percent"}, "Pixels": {"box_unit": "pixels"}},
                )

    def _settle_origin(self, given: np.ndarray, options: DataOptions) -> None:
        """Shares headed x and y are the corner in some lists. They are the centre in YOLO's, if that fits every box."""
        header, first = self._sheet.header, self._columns[0]
        x, y = (header[column] for column in self._columns[:2])
        if name_key(x) != "x" or name_key(x) in map(name_key, options.columns):
            return
        label, *keys = (name_key(title) for title in header[max(first - 1, 0) : first + 4])
        as_yolo = label.removesuffix("id") in LABEL_KEYS and keys == ["x", "y", "w", "h"]
        if not as_yolo or (given[:, :2] - given[:, 2:] / 2).min() < -_OVERSHOOT:
            raise Question(
                f"{self._sheet.path}: its boxes are shares of the image. Are '{x}' and '{y}' the centre or the corner?",
                f"Give --column {shlex.quote(x)}=centre-x {shlex.quote(y)}=centre-y for the centre, "
                f"or --column {shlex.quote(x)}=x for the top left corner.",
                {
                    "The centre": {"columns": {x: "centre-x", y: "centre-y"}},
                    "The top left corner": {"columns": {x: "x", y: "y"}},
                },
            )
        self._centred = True
        self.notes.append(f"The columns are YOLO's, so '{x}' and '{y}' are the centre.")
