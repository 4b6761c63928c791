"""The handle through which long work reports, publishes partial results and learns of cancellation."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event

from mammoview.core.errors import Cancelled


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Progress:
    """`Progress()` reports to nobody. The callbacks run on the worker's thread and must not block."""

    on_report: Callable[[float, str], None] = _ignore
    on_publish: Callable[[object], None] = _ignore
    stop: Event = field(default_factory=Event)

    def report(self, fraction: float, message: str = "") -> None:
        """An empty message keeps the last one."""
        self.on_report(min(max(fraction, 0.0), 1.0), message)

    def publish(self, partial_result: object) -> None:
        """Hand over a value that the worker will never change again."""
        self.on_publish(partial_result)

    def cancel(self) -> None:
        self.stop.set()

    @property
    def cancelled(self) -> bool:
        return self.stop.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def part(self, start: float, end: float) -> "Progress":
        """A handle whose 0..1 covers `start`..`end` of this one."""
        return replace(self, on_report=lambda fraction, message: self.report(start + fraction * (end - start), message))

    def silent(self) -> "Progress":
        """A handle that shares only cancellation with this one."""
        return Progress(stop=self.stop)


UNWATCHED = Progress()  # a default for arguments, which nobody may cancel
