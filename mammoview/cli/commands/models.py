"""`mammoview models`: list, import, export, switch and remove models, and show their cards."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mammoview.cli.output import Output, format_table
from mammoview.core.progress import Progress

if TYPE_CHECKING:
    from mammoview.models.model import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--card", nargs="?", const="", metavar="MODEL", help="show a card; default: the model in use")
    action.add_argument("--use", metavar="MODEL", help="switch to a listed model; 'auto' is the default one")
    action.add_argument("--import", dest="source", type=Path, metavar="FILE", help="add a model's file to the list")
    action.add_argument("--export", nargs=2, metavar=("MODEL", "FILE"), help="write a listed model to a file")
    action.add_argument("--remove", metavar="MODEL", help="delete a model that you added")


def run(arguments: argparse.Namespace, progress: Progress) -> Output:
    from mammoview.models.library import installed

    if arguments.card is not None:
        return card_output(installed.find_model(arguments.card) if arguments.card else installed.active_model())
    if arguments.export:
        key, path = arguments.export
        installed.export_model(key, Path(path))
        return Output(f"Wrote {path}.", {"path": path})
    if arguments.use:
        installed.choose_model(None if arguments.use == "auto" else arguments.use)
    elif arguments.source:
        installed.import_model(arguments.source)
    elif arguments.remove:
        installed.remove_model(arguments.remove)
    models = [
        {
            "key": listed.key,
            "name": listed.model and listed.model.name,
            "active": listed.active,
            "bundled": listed.bundled,
            "problem": listed.problem or None,
        }
        for listed in installed.list_models()
    ]
    rows = [("*" if model["active"] else "", model["key"], model["name"], model["problem"] or "") for model in models]
    return Output(format_table(("in use", "model", "name", "note"), rows), {"models": models})


def card_output(model: "Model") -> Output:
    from mammoview.core.formats import as_document
    from mammoview.models.library.card_text import SCORE_HEADER, score_rows, sections
    from mammoview.models.model import FeatureModel

    parts = [model.name, model.card.validation]
    if model.card.scores:
        parts.append(format_table(SCORE_HEADER, score_rows(model)))
    parts += ["\n- ".join((section.title, *section.lines)) for section in sections(model)]
    document = {**as_document(model.card), "classes": model.classes}
    if isinstance(model, FeatureModel):
        heads = [{"target": one.target, "sets": one.sets, **as_document(one.pipeline.method)} for one in model.heads]
        document |= {"heads": heads, "recipe": as_document(model.recipe)}
    return Output("\n\n".join(parts), document)
