"""The window: the only package that imports Qt. Import it before PySide6, which reads its settings once."""

import os

os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"  # pyqtgraph would prefer a PyQt6 installed beside it
# PySide6 makes its classes on first use, and crashes if a worker's import and the window reach one together.
os.environ["PYSIDE6_OPTION_LAZY"] = "0"
