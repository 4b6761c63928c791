"""The two ways in which work ends early on purpose."""


class InputError(ValueError):
    """A mistake that the user can mend. The message is shown as it is, so it names the file and the cause."""


class Cancelled(Exception):
    """The user stopped the work before it had anything usable."""


def explain(error: InputError | OSError) -> str:
    """One line for the user, without Python's error numbers."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
