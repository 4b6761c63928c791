import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mammoview.core import formats
from mammoview.core.errors import InputError
from mammoview.core.formats import FileFormat

THING = FileFormat("thing", 1)


@given(
    array=arrays.arrays(st.sampled_from(["f4", "f8", "i8", "?", "U5"]), arrays.array_shapes(min_side=0)),
    text=st.text(),
)
def test_archive_round_trips(tmp_path_factory, array, text):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    THING.save_archive(path, {"text": text, "nested": [{"array": array}], "number": np.float32(0.5)})
    loaded = THING.load_archive(path, dict)
    np.testing.assert_array_equal(loaded["nested"][0]["array"], array, strict=True)
    assert (loaded["text"], loaded["number"]) == (text, 0.5)


def test_any_damaged_byte_gives_a_message_or_the_same_content(tmp_path):
    path = tmp_path / "a"
    THING.save_archive(path, {"array": np.arange(5.0)})
    whole, refused = path.read_bytes(), 0
    for position in range(len(whole)):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0xFF]) + whole[position + 1 :])
        try:
            assert THING.load_archive(path, lambda document: document["array"].tolist()) == [0, 1, 2, 3, 4]
        except InputError:
            refused += 1
    assert refused > len(whole) / 2


@pytest.mark.parametrize("container", ["json", "archive"])
@pytest.mark.parametrize(
    ("writer", "message"), [(FileFormat("thing", 2), "newer MammoView"), (FileFormat("other", 1), "not a MammoView")]
)
def test_foreign_files_are_named_as_such(tmp_path, container, writer, message):
    getattr(writer, f"save_{container}")(tmp_path / "a", {})
    with pytest.raises(InputError, match=message):
        getattr(THING, f"load_{container}")(tmp_path / "a", dict)


def archive_holding(path, member):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("document.json", json.dumps({"format": "mammoview-thing", "version": 1, "a": {"$array": "0"}}))
        archive.writestr("0", member)
    return path


def test_python_objects_are_never_loaded(tmp_path):
    buffer = io.BytesIO()
    np.save(buffer, np.array([{"a": 1}]), allow_pickle=True)
    with pytest.raises(InputError, match="allow_pickle"):
        THING.load_archive(archive_holding(tmp_path / "a", buffer.getvalue()), dict)


def test_an_array_that_claims_terabytes_is_refused(tmp_path):
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)})
    with pytest.raises(InputError, match="shorter than its header"):
        THING.load_archive(archive_holding(tmp_path / "a", buffer.getvalue()), dict)


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="limit for a thing is 1 MB"):
        THING.load_archive(archive_holding(tmp_path / "a", bytes(2**21)), dict)


def test_a_file_that_could_not_be_opened_again_does_not_replace_the_old_one(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 2**20)
    THING.save_archive(tmp_path / "a", {"old": True})
    with pytest.raises(InputError, match="limit for a thing is 1 MB"):
        THING.save_archive(tmp_path / "a", {"array": np.zeros(2**18)})
    assert THING.load_archive(tmp_path / "a", dict) == {"old": True}
