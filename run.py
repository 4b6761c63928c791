"""Sets MammoView up in .venv with the tested versions of its libraries, then starts it. Needs only Python 3.11+.

python3 run.py [ARGUMENT...]          as `mammoview [ARGUMENT...]`
python3 run.py --test [ARGUMENT...]   the tests, with pytest's arguments
python3 run.py --setup                nothing but the set-up
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
UV = "uv==0.14.0"


def set_up() -> None:
    inputs = os.fsencode(ROOT) + (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(inputs).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing the libraries into .venv. This happens once.", file=sys.stderr)
    venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", UV], check=True)
    install = [PYTHON, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", PYTHON]
    subprocess.run([*install, "--requirement", "requirements.txt", "--editable", "."], cwd=ROOT, check=True)
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - nothing has checked the version before this script
        sys.exit("MammoView needs Python 3.11 or later.")
    try:
        set_up()
    except subprocess.CalledProcessError:
        sys.exit("The libraries could not be installed; the messages above say why.")
    if arguments == ["--setup"]:
        return 0
    if arguments[:1] == ["--test"]:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]], cwd=ROOT)
    with subprocess.Popen([PYTHON, "-m", "mammoview", *arguments]) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:  # MammoView got it too, and is stopping in good order
            return process.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
