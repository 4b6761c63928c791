import threading
from datetime import datetime

import pydicom
import pytest

from mammoview.core.progress import Progress
from mammoview.pacs.address_book import save_servers, saved_servers
from mammoview.pacs.query import StudyQuery, find_studies
from mammoview.pacs.sending import send_files
from mammoview.reviews.report import sign
from tests.support.archives import orthanc, scripted_archive


def search(room, patient):
    panel = room.workspace.pacs
    room.run("pacs")
    panel.text.setText(patient)
    panel.search()
    room.settle()
    return panel


def test_from_the_search_to_the_sent_report(room, exams, tmp_path, home):
    with orthanc(tmp_path) as server:
        send_files(server, [exams], Progress())

        def add_server(dialog):
            dialog.address.setText(str(server))
            dialog.test()
            room.settle()
            assert "answers" in dialog.verdict.text()
            dialog.accept()
            return True

        room.dialogs.on_dialog = add_server
        panel = search(room, "A")
        assert (list(saved_servers()), panel.results.count(), panel.text.isVisible()) == (["ORTHANC"], 2, True)
        panel.retrieve()
        room.settle()
        arrived = [(exam.date, len(exam.images), exam.incomplete) for exam in room.session.review.exams.values()]
        assert arrived == [("2024-03-01", 4, False), ("2022-03-01", 4, False)]
        assert room.exam.date == "2024-03-01"

        room.run("pacs-send")
        assert "Sign the report" in room.dialogs.messages[-1]
        room.drag("L CC", (64, 100))
        room.keys("4", "Shift+Space")
        room.session.record_call(sign(room.exam, "Dr X", datetime(2024, 3, 2)))
        assert room.workspace.breasts.report_button.text() == "Signed"
        room.run("pacs-send")
        assert room.workspace.breasts.report_button.text() == "Sent"
        assert panel.results.geometry().bottom() < panel.get_button.y()
        assert set(find_studies(server, StudyQuery("A"), Progress())[0].modalities) == {"MG", "PR", "SR"}

        room.run("pacs-clear")
        assert not list(home.rglob("*.dcm"))
        panel.retrieve()
        room.settle()
        assert all(image.path.exists() for image in room.exam.images)
        assert (len(room.exam.images), len(room.findings), room.exam.incomplete) == (4, 1, False)
    room.session.hide_identity(True)
    assert panel.results.item(0).text() == "Study 1"


@pytest.mark.parametrize("ending", ["stop", "cut"])
def test_the_first_view_hangs_at_once_and_never_passes_for_the_exam(room, exams, ending):
    exam, resume = list(map(pydicom.dcmread, sorted((exams / "1").iterdir()))), threading.Event()

    def script(event):
        yield 4
        yield 0xFF00, exam[0]
        resume.wait(60)
        event.assoc.abort()

    with scripted_archive(exam, script) as server:
        save_servers({"Main": server})
        panel = search(room, "A")
        panel.retrieve()
        room.qtbot.waitUntil(lambda: bool(room.exam and room.viewer.settled), timeout=60_000)
        assert panel.stop_button.isVisible()
        if ending == "stop":
            panel.stop_button.click()
            room.settle()
        resume.set()
        room.settle()
    assert "incomplete" in panel.status.text()
    if ending == "cut":
        assert "1 of its 4 objects arrived" in room.dialogs.errors.pop()
    room.keys("Shift+Space")
    assert (room.exam.incomplete, room.exam.read) == (True, False)

    with scripted_archive(exam) as server:
        save_servers({"Main": server})
        search(room, "A").retrieve()
        room.settle()
    assert (len(room.exam.images), room.exam.incomplete) == (4, False)
