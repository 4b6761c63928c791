"""The window: the only package that imports Qt."""

import os

os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"  # pyqtgraph would prefer a PyQt6 installed beside it
