"""Runs before PyInstaller's own start-up code imports PySide6."""

import mammoview.gui  # noqa: F401
