import json
import os
import subprocess
import sys

import pytest

from mammoview.cli.main import COMMANDS


def mammoview(*arguments, without=(), **variables):
    environment = {name: value for name, value in os.environ.items() if name not in without} | variables
    command = [sys.executable, "-m", "mammoview", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=230)


def test_selftest_passes_and_leaves_the_users_files_alone(home):
    result = mammoview("selftest", "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    assert [step["step"] for step in json.loads(result.stdout)["steps"]][-1] == "window"
    assert [path for path in (home / "data").rglob("*") if path.is_file()] == []


def test_no_help_imports_a_heavy_library():
    code = f"""
import sys
from mammoview.cli.main import build_parser
for command in {list(COMMANDS)}:
    build_parser(command).format_help()
print(sorted({{"numpy", "PySide6"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_misspelt_command_is_a_mistake():
    result = mammoview("evalute")
    assert result.returncode == 2
    assert "evalute: no such file, folder or command" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("variables", "advice"), [({}, "ssh -X"), ({"QT_QPA_PLATFORM": "missing"}, "apt install libdbus")]
)
def test_a_window_that_cannot_open_says_what_to_do(variables, advice):
    result = mammoview(without=("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"), **variables)
    assert result.returncode == 2
    assert advice in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="uses the Linux loader's search path")
def test_a_broken_system_library_says_what_to_install(tmp_path):
    (tmp_path / "libEGL.so.1").touch()
    result = mammoview(LD_LIBRARY_PATH=str(tmp_path))
    assert result.returncode == 2
    assert "libEGL.so.1" in result.stderr
    assert "apt install" in result.stderr


def test_two_threads_may_reach_a_qt_class_together():
    code = """
import mammoview.gui
import sys, threading
from PySide6 import QtWidgets

application = QtWidgets.QApplication([])
sys.setswitchinterval(1e-5)
names = "QComboBox QSlider QTabWidget QTableView QLineEdit QSplitter QListView QMenu QDockWidget QTextEdit".split()
worker = threading.Thread(target=lambda: [getattr(QtWidgets, name) for name in names])
worker.start()
for name in names:
    getattr(QtWidgets, name)().metaObject()
worker.join()
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYSIDE")}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0
