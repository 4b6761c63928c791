"""The ways into the model dialogs. Models are loaded in jobs, since loading one imports the heavy libraries."""

from pathlib import Path

from mammoview.core.progress import Progress
from mammoview.gui.common.context import AppContext
from mammoview.gui.models.card_dialog import CardDialog
from mammoview.gui.models.manager import ModelManager


def show_model_card(context: AppContext) -> None:
    context.dialogs.run(CardDialog(context))


def show_model_manager(context: AppContext) -> None:
    context.dialogs.run(ModelManager(context))


def import_model_file(context: AppContext, path: Path) -> None:
    """Add a model to the library and put it in use."""

    def install(progress: Progress) -> str:
        from mammoview.models.library.installed import install_model
        from mammoview.models.library.model_file import load_model

        model = load_model(path)
        install_model(model)
        return f"Now using the model {model.name}."

    context.start_job("Importing a model", install, context.status_posted.emit).done.connect(context.model_changed)
