import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from mammoview.gui.common.context import AppContext
from mammoview.gui.common.dialogs import Dialogs
from mammoview.gui.common.theme import apply_theme


class ScriptedDialogs(Dialogs):
    """Records messages, and answers from `paths`, `confirms` and `on_dialog` instead of blocking."""

    def __init__(self, settings):
        super().__init__(settings)
        self.errors, self.messages, self.paths = [], [], []
        self.confirms = True
        self.on_dialog = lambda dialog: True

    def run(self, dialog):
        dialog.show()
        accepted = self.on_dialog(dialog)
        dialog.done(int(accepted))
        dialog.deleteLater()
        return accepted

    def error(self, message):
        self.errors.append(message)

    def inform(self, message):
        self.messages.append(message)

    def confirm(self, question, action, decline="Cancel"):
        self.messages.append(question)
        return self.confirms

    def _choose(self, *_):
        return [self.paths.pop(0)] if self.paths else []


@pytest.fixture(scope="session", autouse=True)
def _theme(qapp):
    apply_theme(qapp)


@pytest.fixture(autouse=True)
def _no_leaked_threads():
    before = set(threading.enumerate())
    gc.disable()  # as in the application: a collection on a worker thread would destroy Qt objects there
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    # Python keeps a dummy record of each QThread that has run; the `context` fixture checks those.
    leaked = [
        thread for thread in set(threading.enumerate()) - before if not isinstance(thread, threading._DummyThread)
    ]
    assert not leaked


@pytest.fixture
def context(qtbot, home):
    """A test that expects an error takes it from `context.dialogs.errors`; any left there fails the test."""
    context = AppContext()
    context.dialogs = ScriptedDialogs(context.settings)
    yield context
    context.jobs.abandon_all()
    qtbot.waitUntil(lambda: not context.jobs.running, timeout=60_000)
    assert not context.dialogs.errors
