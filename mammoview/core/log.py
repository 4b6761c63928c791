"""The log of unexpected faults."""

import traceback
from datetime import datetime
from pathlib import Path

from mammoview import __version__
from mammoview.core.paths import log_folder


def log_fault(error: BaseException) -> Path:
    """Record the kind of fault and where it arose. Its message stays out: it may quote a patient's name or folder."""
    path = log_folder() / "faults.log"
    with path.open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} MammoView {__version__}: {type(error).__name__}\n")
        for frame in traceback.extract_tb(error.__traceback__):
            log.write(f"  {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} in {frame.name}\n")
    return path
