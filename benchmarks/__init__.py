"""Each feature timed beside its fastest peer in the same run: `python -m benchmarks --help`."""

from mammoview.core.runtime import use_serial_libraries

use_serial_libraries()
