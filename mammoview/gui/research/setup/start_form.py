"""What the setup panel asks of each of its forms."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mammoview.core.errors import InputError
from mammoview.datasets.feature_table import FeatureTable
from mammoview.experiments.design.settings import Experiment
from mammoview.experiments.design.sweeps import SET
from mammoview.gui.common.context import AppContext
from mammoview.gui.common.widgets import rough_duration
from mammoview.gui.research.control.runner import Runner
from mammoview.gui.research.setup.data_panel import DataPanel
from mammoview.reduction.catalog import NO_REDUCTION


@dataclass(frozen=True)
class StartRequest:
    """What a form would start, and its estimated time, which a job works out since there may be thousands of fits."""

    start: Callable[[], object]
    estimate: Callable[[], str]


class StartForm(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, data: DataPanel, runner: Runner) -> None:
        super().__init__()
        self._context, self._data, self._runner = context, data, runner

    def request(self, table: FeatureTable) -> StartRequest:
        """What the form asks for on this table. Raises InputError while it holds a mistake."""
        raise NotImplementedError


def check_against(table: FeatureTable, experiment: Experiment) -> None:
    features = len(table.feature_names)
    if not experiment.target:
        raise InputError("This data has no column with two or more classes to predict.")
    if (
        SET.name not in experiment.swept_values
        and experiment.reducers != (NO_REDUCTION,)
        and experiment.dims[-1] > features
    ):
        raise InputError(f"d = {experiment.dims[-1]} is above the data's {features:,} features.")


def estimate_text(seconds: float) -> str:
    return f"Estimated time: {rough_duration(seconds)}"
