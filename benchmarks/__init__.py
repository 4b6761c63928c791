"""Each feature timed beside its fastest peer in the same run: `python -m benchmarks --help`."""

import mammoview.gui  # noqa: F401 - its settings must precede PySide6
from mammoview.core.runtime import use_serial_libraries

use_serial_libraries()
