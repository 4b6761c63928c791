import csv
import errno

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammoview.core.errors import explain
from mammoview.core.files import atomic_write, write_text
from mammoview.core.log import log_fault
from mammoview.core.spreadsheets import guard_text, unguard_text, write_csv
from tests.support.killing import run_until_killed


def test_a_full_disk_keeps_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "notes"
    write_text(path, "old")

    def fill_the_disk():
        with atomic_write(path) as stream:
            stream.write(b"new")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space") as caught:
        fill_the_disk()
    assert explain(caught.value) == f"{path}: No space left on device"
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_kill_keeps_the_last_whole_write(tmp_path):
    code = """
import pathlib, sys
die_in_write(after=1)
for text in ("first", "second"):
    mammoview.core.files.write_text(pathlib.Path(sys.argv[1]), text)
"""
    run_until_killed(code, tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "first"


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "a.csv", ["=head"], [["=1+1", "@x", "-note", -1.5, "-2", None, "é,\n"]])
    with (tmp_path / "a.csv").open(newline="", encoding="utf-8") as stream:
        assert list(csv.reader(stream)) == [["'=head"], ["'=1+1", "'@x", "'-note", "-1.5", "-2", "", "é,\n"]]


@given(st.text("'=+-@1a."))
def test_guarded_text_reads_back(text):
    assert unguard_text(guard_text(text)) == text


def test_the_log_leaves_out_messages():
    name = "Doe^Jane"
    with pytest.raises(KeyError) as caught:
        {}[name]
    logged = log_fault(caught.value).read_text()
    assert "KeyError" in logged
    assert "test_the_log_leaves_out_messages" in logged
    assert "Jane" not in logged
