"""A table that a user gives: a manifest of images, or rows of features."""

from pathlib import Path

from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.importers.manifest import read_manifest
from mammoview.datasets.layout import read_layout
from mammoview.datasets.options import DataOptions
from mammoview.datasets.sheets import SHEET_SUFFIXES
from mammoview.datasets.table import FeatureTable
from mammoview.datasets.table_file import read_table


def read(path: Path, options: DataOptions, progress: Progress, jobs: int) -> Collection | FeatureTable | None:
    if not path.is_file() or path.suffix.lower() not in SHEET_SUFFIXES:
        return None
    layout = read_layout(path, options)
    return (read_manifest if "image" in layout.roles else read_table)(layout, options, progress)
