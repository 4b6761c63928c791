"""What a reducer says instead of padding its output."""

from mammoview.core.errors import InputError


class DimensionUnavailable(InputError):
    """`available` is the largest d that the method can give on this data, and `reason` says why."""

    def __init__(self, requested: int, available: int, reason: str) -> None:
        super().__init__(requested, available, reason)
        self.requested, self.available, self.reason = requested, available, reason

    def __str__(self) -> str:
        return f"d = {self.requested} is not available: {self.reason}, so d can be at most {self.available}."


def require_dimension(requested: int, available: int, reason: str) -> None:
    if requested < 1:
        raise InputError(f"d must be at least 1, not {requested}.")
    if requested > available:
        raise DimensionUnavailable(requested, available, reason)
