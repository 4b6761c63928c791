import threading

import pytest

from mammoview.core.errors import InputError


def endings_of(qtbot, job):
    endings = []
    job.done.connect(lambda result: endings.append(("done", result)))
    job.failed.connect(lambda message: endings.append(("failed", message)))
    job.cancelled.connect(lambda: endings.append(("cancelled",)))
    qtbot.waitUntil(lambda: not job.running)
    return endings


def test_work_runs_off_the_gui_thread_and_its_news_comes_on_it(qtbot, context):
    def work(progress):
        for number in range(1000):
            progress.publish(number)
        return threading.get_ident() == threading.main_thread().ident

    heard, threads = [], set()
    job = context.jobs.start("Counting", work)
    job.published.connect(lambda batch: (heard.extend(batch), threads.add(threading.current_thread())))
    assert endings_of(qtbot, job) == [("done", False)]
    assert heard == list(range(1000))
    assert threads == {threading.main_thread()}
    assert not context.jobs.running


@pytest.mark.parametrize(
    ("error", "words"),
    [(InputError("a.csv: empty"), "a.csv: empty"), (RuntimeError("oops"), "internal error (RuntimeError: oops)")],
)
def test_an_error_ends_as_failed(qtbot, context, error, words):
    def work(progress):
        raise error

    [(ending, message)] = endings_of(qtbot, context.jobs.start("Failing", work))
    assert ending == "failed"
    assert words in message


@pytest.mark.parametrize(("request_", "ending"), [("cancel", ("done", "so far")), ("abandon", ("cancelled",))])
def test_stopping_keeps_a_result_and_abandoning_drops_it(qtbot, context, request_, ending):
    began = threading.Event()

    def work(progress):
        began.set()
        progress.stop.wait()
        return "so far"

    job = context.jobs.start("Waiting", work)
    began.wait()
    getattr(job, request_)()
    assert endings_of(qtbot, job) == [ending]


def test_no_work_starts_after_shutting_down(qtbot, context):
    context.jobs.start("Waiting", lambda progress: progress.stop.wait())
    context.jobs.shut_down()
    assert not context.jobs.running
    ran = []
    assert endings_of(qtbot, context.jobs.start("Late", ran.append)) == [("cancelled",)]
    assert not ran
