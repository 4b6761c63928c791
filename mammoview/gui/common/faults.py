"""The message for an internal error."""

from contextlib import suppress

from mammoview.core.log import log_fault


def describe_fault(error: BaseException) -> str:
    message = f"MammoView had an internal error ({type(error).__name__}: {error}). Your work is still open."
    with suppress(OSError):  # a full disk may be the very fault
        message += f"\n\nIt is recorded, without patient details, in {log_fault(error)}."
    return message
