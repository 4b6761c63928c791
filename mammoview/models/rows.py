"""Training rows as numbers alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.labels import in_reading_order

Names = Sequence[str] | np.ndarray


@dataclass(frozen=True, eq=False)
class Rows:
    """Features, classes and patients as numbers alone. A row whose `truth` is -1 is predicted but never learned."""

    values: np.ndarray
    truth: np.ndarray
    class_count: int
    patients: np.ndarray


def classes_of(labels: Names) -> tuple[str, ...]:
    classes = tuple(in_reading_order(map(str, labels)))
    if len(classes) < 2:
        found = f"only the class '{classes[0]}'" if classes else "no labelled rows"
        raise InputError(f"The data has {found}, and at least two classes are needed.")
    return classes


def class_numbers(labels: Names, classes: Sequence[str]) -> np.ndarray:
    numbers = {label: number for number, label in enumerate(classes)}
    return np.array([numbers[str(label)] for label in labels], np.int64)
