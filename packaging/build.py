"""Builds the standalone app in dist/MammoView, and its archive: `python3 packaging/build.py`."""

import compileall
import os
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from py_compile import PycInvalidationMode

ROOT = Path(__file__).resolve().parent.parent
STAGED = ROOT / "build" / "standalone"
DIST = ROOT / "dist"
sys.path.insert(0, str(ROOT))


def stage() -> None:
    from PySide6.QtGui import QImage

    weights = Path(os.environ.get("MAMMOVIEW_WEIGHTS") or STAGED / "weights")
    subprocess.run([sys.executable, "-m", "mammoview", "weights", "--to", weights], check=True)
    if weights != STAGED / "weights":
        shutil.copytree(weights, STAGED / "weights", dirs_exist_ok=True)
    if not QImage(str(ROOT / "resources" / "icons" / "mammoview.svg")).save(str(STAGED / "mammoview.png")):
        sys.exit("The icon could not be drawn.")


def build() -> None:
    from licences import write_licences

    from mammoview import __version__

    stage()
    options = ["--noconfirm", "--log-level", "WARN", "--distpath", DIST, "--workpath", STAGED]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, ROOT / "packaging" / "mammoview.spec"], check=True)
    app = DIST / "MammoView"
    if sys.platform == "darwin":
        shutil.rmtree(app)
        app.mkdir()
        shutil.move(DIST / "MammoView.app", app)
    else:  # our modules are shipped as source, which the app would otherwise compile anew at every start
        package = app / "_internal" / "mammoview"
        compileall.compile_dir(package, quiet=1, stripdir=app, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
    for file in (ROOT / "LICENSE", ROOT / "README.md", ROOT / "CHANGELOG.md", STAGED / "mammoview.png"):
        shutil.copy(file, app)
    shutil.copytree(ROOT / "docs", app / "docs")
    if sys.platform == "linux":
        for name in ("mammoview.desktop", "add-to-menu"):
            shutil.copy(ROOT / "packaging" / name, app)
        for library in app.glob("_internal/libpython*"):  # three quarters of it can be debugging symbols
            subprocess.run(["strip", "--strip-debug", library], check=True)
    write_licences(app / "licences", STAGED / "mammoview")
    name = f"MammoView-{__version__}-{platform.system()}-{platform.machine()}".lower()
    if sys.platform == "win32":
        shutil.make_archive(str(DIST / name), "zip", DIST, app.name)
    else:
        with tarfile.open(DIST / f"{name}.tar.gz", "w:gz", compresslevel=3) as archive:
            archive.add(app, app.name)
    print(f"Built {app} and its archive {name}.")


if __name__ == "__main__":
    import run

    if Path(sys.prefix) == run.ENVIRONMENT:
        build()
    else:  # build from the pinned versions, whichever Python started this
        run.set_up()
        sys.exit(subprocess.call([run.PYTHON, __file__]))
