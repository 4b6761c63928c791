"""A progress bar on a terminal, and Ctrl+C as a request to stop."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from mammoview.core.progress import Progress

_BAR_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    with ExitStack() as cleanup:
        bar: Any = None

        def draw(fraction: float, message: str) -> None:
            nonlocal bar
            if bar is None:
                from tqdm import tqdm

                bar = cleanup.enter_context(tqdm(total=1.0, bar_format=_BAR_FORMAT, leave=False, miniters=0))
            if message:
                bar.set_description_str(message, refresh=False)
            bar.update(fraction - bar.n)

        progress = Progress(on_report=draw) if sys.stderr.isatty() else Progress()

        def interrupt(*_: object) -> None:
            progress.cancel()  # reaches worker threads, which no KeyboardInterrupt does
            raise KeyboardInterrupt

        cleanup.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        yield progress
