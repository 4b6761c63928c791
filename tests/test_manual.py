import argparse
import os
import re
import shlex
from pathlib import Path

import pytest

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.cli.main import COMMANDS, build_parser
from mammoview.features.catalog import FEATURE_SETS
from mammoview.reduction.catalog import REDUCERS

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text(encoding="utf-8") for path in sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))}
MANUAL = " ".join(" ".join(PAGES.values()).split())
QUICK_PAGES = ("cli.md", "images.md")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands_in(text):
    lines = "".join(blocks(text, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.lstrip().startswith("mammoview ")]


def pages_with_commands():
    for path, text in PAGES.items():
        if commands_in(text):
            yield pytest.param(text, id=path.name, marks=() if path.name in QUICK_PAGES else pytest.mark.release)


def test_every_documented_command_parses():
    commands = [command for text in PAGES.values() for command in commands_in(text)]
    assert len(commands) > 20
    for command in commands:
        assert isinstance(build_parser(command[0]).parse_args(command), argparse.Namespace)


@pytest.mark.parametrize("text", list(pages_with_commands()))
def test_a_pages_commands_run_in_order(text, cli, real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in commands_in(text):
        # The published experiments take up to hours, so they are only planned.
        planned = ["--estimate"] if command[0] == "evaluate" and text.startswith("# Results") else []
        result = cli(*map(os.path.expandvars, command), *planned)
        assert result.code == 0, (command, result.err)


def test_the_python_examples_run(real_data, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    evaluating, example = blocks(PAGES[ROOT / "docs" / "api.md"], "python")
    exec(evaluating, {})
    assert "AUROC" in capsys.readouterr().out
    assert (tmp_path / "roc.pdf").exists()
    exec(example, {})
    scores = [float(score) for score in capsys.readouterr().out.strip("[]\n").split()]
    assert len(scores) == 3
    assert all(0.3 < score < 0.9 for score in scores)


def test_the_manual_names_every_command_and_method():
    named = set(re.findall(r"`([a-z0-9-]+)", MANUAL))
    assert {*COMMANDS, *FEATURE_SETS.names, *REDUCERS.names, *CLASSIFIERS.names} <= named


def test_the_defaults_that_the_manual_gives_are_the_methods_own():
    defaults = {
        (parameter.name, parameter.default) for entry in (*REDUCERS, *CLASSIFIERS) for parameter in entry.parameters
    }
    page = re.sub(r"\| `umap`.*", "", PAGES[ROOT / "docs" / "methods.md"])  # listed only where it is installed
    given = re.findall(r"`(\w+)` (\d+(?:\.\d+)?)\b(?! /)", page)
    assert len(given) > 15
    assert {(name, float(value)) for name, value in given} <= defaults


def test_the_menu_entries_that_the_manual_names_are_in_the_window():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("mammoview/gui/**/*.py"))
    titles = re.findall(r"\*\*[\w ]+ › ([^*]+)\*\*", MANUAL)
    assert len(titles) > 15
    assert [title for title in titles if not re.search(rf'["/]{re.escape(title)}…?"', source)] == []


def test_every_picture_is_shown():
    assert [path.name for path in ROOT.glob("docs/screenshots/*") if f"screenshots/{path.name})" not in MANUAL] == []


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            page = (path.parent / target).resolve() if target else path
            assert page.exists(), (path.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
