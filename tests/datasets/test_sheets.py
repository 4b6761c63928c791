"""Files as people save them give the same table as a clean one, or a message that names the cause."""

import re
import unicodedata

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammoview.core.errors import InputError
from mammoview.datasets.loading import load_data
from mammoview.datasets.options import DataOptions
from mammoview.datasets.tables.numerals import parse_number
from mammoview.imaging.geometry import Box
from tests.support.capped import refusals_under_cap
from tests.support.collections import noise, write_image

CLEAN = """id,patient,density,assessment,mean,area
a,007,III,malignant,0.125,1234
b,007,III,malignant,1.234,25000
c,12,I,benign,-12.5,17
d,13,IV,normal,1234.5,980
"""
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "thousands": CLEAN.replace("25000", '"25,000"').replace("1234.5", '"1,234.5"'),
    "european thousands": EUROPEAN.replace("25000", "25.000").replace("1234,5", "1 234,5"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title": "Study 4, by patient\nExported,2024\n\n" + CLEAN,
    "padded title": "sep=;\nOur patients;;;;;\n;;;;;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "case and spaces": re.sub("[a-z]{2,}", lambda word: f" {word[0].upper()} ", CLEAN),
    "other names": CLEAN.replace("patient", "Patient_ID").replace("assessment", "Pathology"),
    "digits": CLEAN.replace("III", "3").replace("IV", "4.0").replace(",I,", ",1,"),
    "ids with a point": CLEAN.replace(",12,", ",12.0,"),
    "letters": CLEAN.replace("III", "c").replace("IV", "D").replace(",I,", ",a,"),
    "joined files": CLEAN.replace("c,12", CLEAN.splitlines()[0] + "\nc,12"),
    "orange": CLEAN.replace("area\n", "area\nstring,d,d,d,c,continuous\nmeta,meta,,class,,\n").replace(",", "\t"),
    "accountants": CLEAN.replace("-12.5", "(12.5)").replace("980", "\uff19\uff18\uff10"),
    "numpy": CLEAN.replace(",I,", ",1.000e+00,").replace(",12,", ",1.200e+01,"),
    "units and a remark": CLEAN.replace("area\n", "area\n,,,,HU,mm\n") + "Source: our ward\n",
    "serial dates": CLEAN.replace("\n", ",44197\n").replace("area,44197", "area,Exam date"),
    "totals": CLEAN + "Total,,,,1223.359,27231\n",
}


def load(tmp_path, text, **options):
    (tmp_path / "table.csv").write_bytes(text.encode())
    return load_data([tmp_path / "table.csv"], DataOptions(**options))


def assert_clean(table):
    assert (table.ids, table.patients) == (tuple("abcd"), ("007", "007", "12", "13"))
    assert table.labels("class") == ["III malignant", "III malignant", "I benign", "IV normal"]
    assert table.feature_names == ("mean", "area")
    assert table.values.tolist() == [[0.125, 1234], [1.234, 25000], [-12.5, 17], [1234.5, 980]]


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_saved_form_reads_as_the_clean_file(tmp_path, form):
    assert_clean(load(tmp_path, SAVED_FORMS[form]))


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    sheet["B1"] = "Our study"
    for line in CLEAN.splitlines():
        sheet.append(
            [None, *(float(cell) if re.fullmatch(r"(?!00)[-\d.]+", cell) else cell for cell in line.split(","))]
        )
    book.save(tmp_path / "table.xlsx")
    assert_clean(load_data([tmp_path / "table.xlsx"]))


def test_decimal_commas_without_any_known_column(tmp_path):
    table = load(tmp_path, "length;breadth;kind\n5,1;3,5;Cyst\n4,9;3,0;cyst \n6,3;3,3;Cyst\n")
    assert table.values.tolist() == [[5.1, 3.5], [4.9, 3.0], [6.3, 3.3]]
    assert table.columns == {"kind": ("Cyst",) * 3}
    assert len(set(table.patients)) == 3
    assert "taken as independent" in table.notes[-1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-12.5", "<0.1", "row 4, column 'mean': '<0.1' is not a number"),
        ("-12.5", "low", "row 4, column 'mean': 'low' is not a number"),
        ("-12.5", "1_2", "row 4, column 'mean': '1_2' is not a number"),
        ("-12.5", "-inf", "row 4, column 'mean': '-inf' is not a finite number"),
        ("benign", "bening", "row 4, column 'assessment': 'bening' is not a known assessment"),
        (",12,", ",,", "row 4, column 'patient': the patient is missing"),
    ],
)
def test_a_bad_cell_is_named_and_may_be_skipped(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"table.csv, {message}"):
        load(tmp_path, CLEAN.replace(old, new))
    table = load(tmp_path, CLEAN.replace(old, new), skip_bad_rows=True)
    assert (table.ids, table.values[:, 1].tolist(), len(table.skipped)) == (tuple("abd"), [1234, 25000, 980], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("label,area\n", "no rows"),
        ("1.5,2.5,a\n3.5,4.5,b\n", "row 1: holds numbers"),
        (CLEAN.replace("-12.5", "-12,5"), "row 4: has more cells"),
        (CLEAN.replace("b,007", '"b,007'), "row 3: a quote is never closed"),
        (CLEAN.replace("area", "Mean"), "columns 5 and 6 are both 'mean'"),
        ("label,note\na,b\n", "no column of features"),
        ("image,x,y\na.png,1,2\n", "Missing: width, height"),
        ("label;area\na;1,234\nb;5\n", "row 2, column 'area': '1,234' may hold decimals or thousands"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        load(tmp_path, text)


def test_the_user_settles_an_ambiguous_mark(tmp_path):
    text = "label;area\na;1,234\nb;5\n"
    assert [load(tmp_path, text, decimal=mark).values[0, 0] for mark in ("comma", "point")] == [1.234, 1234]


def test_other_encodings_are_refused_not_guessed(tmp_path):
    (tmp_path / "table.csv").write_bytes(CLEAN.replace("007", "Zoë").encode("cp1252"))
    with pytest.raises(InputError, match="CSV UTF-8"):
        load_data([tmp_path / "table.csv"])


@pytest.mark.parametrize(
    ("cells", "densities"),
    [
        ("F G D", "F G D"),
        ("a b D", "I II IV"),
        ("1 4 0", "I IV "),
        ("0 1 2", "0 1 2"),
        ("low high low", "low high low"),
    ],
)
def test_a_density_is_read_by_its_whole_column(tmp_path, cells, densities):
    table = load(tmp_path, "area,density\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells.split())))
    assert " ".join(table.labels("density")) == densities


def test_the_user_says_which_column_and_label_is_which(tmp_path):
    text = "woman,grade,area,age,Birth date\n1,2,0.5,61,1960\n1,5,0.7,61,1960\n2,3,0.9,48,1973\n"
    columns = {"Woman": "patient", "grade": "assessment", "age": "carried"}
    table = load(tmp_path, text, columns=columns, assessments={"2": "benign", "5": "Malignant", "3": ""})
    assert (table.patients, table.feature_names) == (("1", "1", "2"), ("area",))
    assert table.columns == {"assessment": ("benign", "malignant", ""), "age": ("61", "61", "48")}
    with pytest.raises(InputError, match="no column 'wmoan' to take as the patient"):
        load(tmp_path, text, columns={"wmoan": "patient"})


def test_names_keep_a_persons_rows_together_but_stay_out_of_the_table(tmp_path):
    table = load(tmp_path, "Patient name,area,label\nAda King,0.5,a\nADA  KING,0.7,b\nBo Li,0.9,a\n")
    assert table.patients[0] == table.patients[1] != table.patients[2]
    assert "ada" not in repr(table).lower()


def test_a_manifest_from_another_system_skips_only_its_bad_rows(tmp_path):
    image = write_image(tmp_path / "films" / "é 1.png", noise(0))
    name = unicodedata.normalize("NFD", "films\\é 1.png")
    rows = ["10,5;20;30;30;1,7;61", ";;;;;61", "10;;30;30;;61", "1;1;9;9;0;61"]
    text = "Image;Patient;X;Y;Width;Height;Aspect;Age\r\n" + "".join(f"{name};007;{row}\r\n" for row in rows)
    collection = load(tmp_path, text + ";8;;;;;;50\r\n")
    assert [(case.image, case.box, case.aspect, case.patient, case.carried) for case in collection.cases] == [
        (image, Box(10.5, 20, 30, 30), 1.7, "007", {"age": "61"}),
        (image, None, None, "007", {"age": "61"}),
    ]
    assert len({case.id for case in collection.cases}) == 2
    places = [skipped.where.partition(", ")[2] for skipped in collection.skipped]
    assert places == ["row 4, column 'Y'", "row 5, column 'Aspect'", "row 6, column 'Image'"]


@given(
    st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["{!r}", "{:.3f}", "{:,.3f}", "{:,.0f}", "{:E}"])
)
def test_numbers_read_back_under_either_mark(value, form):
    written = form.format(value)
    expected = float(written.replace(",", ""))
    assert parse_number(written, ".") == parse_number(written.translate(str.maketrans(".,", ",.")), ",") == expected


def test_tables_past_the_limits_are_refused_at_once(tmp_path):
    (tmp_path / "long.csv").write_text("label,area\n" + "a,1\n" * 3_000_000)
    (tmp_path / "wide.csv").write_text(",".join(f"f{n}" for n in range(200_000)) + "\n" + "1," * 200_000)
    with (tmp_path / "large.csv").open("wb") as stream:
        stream.truncate(2**31)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZZ400000"] = np.pi
    book.save(tmp_path / "far.xlsx")
    calls = [
        f"load_data([Path({str(tmp_path / name)!r})])" for name in ("long.csv", "wide.csv", "large.csv", "far.xlsx")
    ]
    messages = refusals_under_cap("from pathlib import Path; from mammoview.datasets.loading import load_data", *calls)
    for message, limit in zip(messages, ("500,000 rows", "10,000 columns", "1,024 MB", "10,000 columns"), strict=True):
        assert limit in message
