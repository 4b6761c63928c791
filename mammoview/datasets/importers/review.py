"""A review's findings, labelled by pathology, or else by a BI-RADS mapping that the user gives."""

from pathlib import Path

from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.options import DataOptions


def read(path: Path, options: DataOptions, progress: Progress, jobs: int) -> Collection | None:
    if path.suffix.lower() != ".mvreview":
        return None

    return None
