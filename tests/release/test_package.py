import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.release
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(tmp_path, source):
    def run(*command):
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    programs = tmp_path / "environment" / "bin"
    run(sys.executable, "-m", "venv", programs.parent)
    if source == "wheel":
        run(programs / "pip", "wheel", "--no-deps", ROOT)
    requirement = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(programs / "pip", "install", requirement)
    run(programs / "mammoview", "selftest")
    code = "import sys, mammoview.api as api; api.make_reducer('moae'); print(api.__file__, 'PySide6' in sys.modules)"
    location, uses_qt = run(programs / "python", "-c", code).split()
    assert Path(location).is_relative_to(tmp_path)
    assert uses_qt == "False"
