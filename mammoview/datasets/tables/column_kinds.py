"""Whether a column holds measurements, whole numbers or text."""

import re

import numpy as np

from mammoview.datasets.tables.identities import MOST_CATEGORIES
from mammoview.datasets.tables.numerals import is_number, is_quantity
from mammoview.datasets.tables.sheets import Sheet

_GRADE = re.compile(r"\d\s?[a-dA-D]")  # as in BI-RADS 4a


def holds_numbers(sheet: Sheet, column: int) -> bool:
    """Whether a column is meant as numbers. Cells such as <0.1 must be reported, not turn a feature into text."""
    values, faults = sheet.numbers(column)
    numbers = values[np.isfinite(values)]
    if not faults:
        return len(numbers) > 0
    cells = sheet.column(column)
    odd = [cells[position] for position in faults]
    if all(map(_GRADE.fullmatch, odd)) or not (len(numbers) or any(map(is_number, odd[:500]))):
        return len(set(odd)) > MOST_CATEGORIES and all(map(is_quantity, odd))
    quantities = len(numbers) + sum(map(is_quantity, odd))
    return 2 * quantities >= len(numbers) + len(odd) or len(np.unique(numbers)) > len(set(odd))


def is_measured(sheet: Sheet, column: int) -> bool:
    """Whether a column holds numbers with decimals."""
    return not all_whole(sheet.numbers(column).values) and holds_numbers(sheet, column)


def all_whole(values: np.ndarray) -> bool:
    return not (values % 1 > 0).any()
