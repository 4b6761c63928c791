import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

import mammoview.gui  # noqa: F401 - its settings must precede PySide6
from mammoview.core.runtime import use_serial_libraries

use_serial_libraries()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Each test has a home of its own, but compiling anew for each would take too long.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parent.parent / "build" / "kernels"))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    os.environ["MAMMOVIEW_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MAMMOVIEW_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("MAMMOVIEW_DATA"):
        pytest.skip("needs the public mammograms: set MAMMOVIEW_DATA to their folder")
    return Path(os.environ["MAMMOVIEW_DATA"])


@dataclass
class CommandResult:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process: cli("info", path, "--json").json"""
    from mammoview.cli.main import main

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return CommandResult(code, *capsys.readouterr())

    return run
