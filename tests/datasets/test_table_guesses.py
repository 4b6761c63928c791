"""A guess about a table that could change a result is certain or asked, and nothing is dropped without a note."""

import csv
import hashlib
import json

import numpy as np
import openpyxl
import pytest
from sklearn import datasets

from mammoview.core.errors import InputError
from mammoview.datasets.loading import load_data
from mammoview.datasets.options import DataOptions, Question
from mammoview.datasets.tables.table_file import recipe_path, save_table
from tests.support.collections import noise, write_image, write_rows

RANDOM = np.random.default_rng(1)
WOMAN = RANDOM.permutation(np.repeat(np.arange(40), RANDOM.integers(2, 6, 40)))  # shuffled, and unequal in number
ROWS = len(WOMAN)
MALIGNANT = RANDOM.permutation(40)[WOMAN] < 20
LABELS = {"assessment": np.where(MALIGNANT, "malignant", "benign")}
FEATURES = {f"f{n}": RANDOM.normal(size=40)[WOMAN] + RANDOM.normal(0, 0.1, ROWS) for n in range(4)}
CODES = [f"P{woman}" for woman in WOMAN]
NAMES = [f"Jane Do{chr(97 + woman % 26)}{'e' * (woman // 26)}" for woman in WOMAN]


def write(path, columns):
    return write_rows(path, [columns, *zip(*columns.values(), strict=True)])


@pytest.fixture
def load(tmp_path):
    return lambda columns, /, **options: load_data([write(tmp_path / "t.csv", columns)], DataOptions(**options))


def same_groups(patients, truth=WOMAN):
    return len(set(patients)) == len(set(zip(patients, truth, strict=True))) == len(set(truth))


@pytest.mark.parametrize(
    ("title", "ids"),
    [
        *[("PatientUID", CODES), ("Name", NAMES), ("Kobieta", WOMAN), ("Akte", 7_000_000 + 9973 * WOMAN)],
        *[("id", WOMAN), ("Akte", 1001.0 + WOMAN), ("Akte", [f"{1 + woman % 3}.{woman:02}" for woman in WOMAN])],
    ],
)
def test_a_column_that_repeats_as_ids_do_is_put_to_the_user(load, title, ids):
    columns = {title: ids, **LABELS, **FEATURES}
    with pytest.raises(Question, match=f"--column {title}=patient.*--independent-rows") as asked:
        load(columns)
    is_patient, independent = asked.value.answers.values()
    table = load(columns, **is_patient)
    assert (same_groups(table.patients), table.patients_known, table.feature_names) == (True, True, tuple(FEATURES))
    table = load(columns, **independent)
    assert (len(set(table.patients)), table.patients_known) == (ROWS, False)
    assert "patient" not in table.kept_apart
    assert len(load(columns, needs_patients=False)) == ROWS


@pytest.mark.parametrize("ids", [CODES, WOMAN])
def test_ids_that_repeat_beside_patients_that_never_do_are_put_to_the_user(load, ids):
    columns = {"PatientID": [f"S{row}" for row in range(ROWS)], "Akte": ids, **LABELS, **FEATURES}
    with pytest.raises(Question, match=r"no patient has a second row.*Akte=patient") as asked:
        load(columns)
    is_patient, independent = asked.value.answers.values()
    assert same_groups(load(columns, **is_patient).patients)
    for answer in independent, {"columns": {"PatientID": "patient"}}:
        assert len(set(load(columns, **answer).patients)) == ROWS


def test_chance_repeats_beside_known_patients_need_no_question(load):
    random = np.random.default_rng(0)
    days = [f"2020-{1 + day // 28:02}-{1 + day % 28:02}" for day in random.integers(60, size=ROWS)]
    chance = {
        "examined": days,
        "birth year": random.integers(1940, 1980, ROWS),
        "bmi": random.normal(25, 2, ROWS).round(1),
    }
    assert load({"patient": range(ROWS), **chance, **LABELS, **FEATURES}).patients_known


@pytest.mark.parametrize(
    "loader", [datasets.load_iris, datasets.load_wine, datasets.load_digits, datasets.load_breast_cancer]
)
def test_tidy_tables_of_independent_rows_need_no_question(load, loader):
    values, labels = (part[:400] for part in loader(return_X_y=True))
    ages = {"age": RANDOM.integers(35, 85, len(labels)), "ward": RANDOM.choice(list("ABCDEFGH"), len(labels))}
    table = load({**{f"f{n}": column for n, column in enumerate(values.T)}, **ages, "kind": labels}, target="kind")
    assert (table.values.shape[1], table.patients_known) == (values.shape[1] + 1, False)


def test_rows_named_for_views_of_one_woman_stay_together(load):
    table = load({"id": ["7_L_CC.png", "7_R_MLO.png", "8_L_CC.png"], "area": [0.1, 0.2, 0.3]})
    assert (table.groups().tolist(), table.patients_known) == ([0, 0, 1], False)


def test_a_manifest_is_asked_about_too(tmp_path):
    rows = [(write_image(tmp_path / f"{n}.png", noise(n)).name, f"W{n // 2}", n // 2 % 2) for n in range(16)]
    path = write_rows(tmp_path / "list.csv", [("image", "Frau", "label"), *rows])
    with pytest.raises(Question, match="Frau=patient"):
        load_data([path])
    write_rows(path, [("patient", "image", "person_id", "label"), *((n, *row) for n, row in enumerate(rows))])
    with pytest.raises(Question, match="person_id=patient"):
        load_data([path])


def test_padded_ids_are_one_patient_within_a_file_and_between_files(load, tmp_path):
    table = load({"patient": [f"{n:03}" if row % 2 else n for row, n in enumerate(WOMAN)], **LABELS, **FEATURES})
    assert same_groups(table.patients)
    assert "007" in table.patients
    assert any("count as one patient" in note for note in table.notes)
    first = write(tmp_path / "a.csv", {"patient": ["P7", "1-11"], "f": [0.1, 0.2]})
    second = write(tmp_path / "b.csv", {"patient": ["p_007", "11-1"], "f": [0.3, 0.4]})
    assert load_data([first, second]).patients == ("p_007", "1-11", "p_007", "11-1")


def test_pyradiomics_diagnostics_are_no_features_but_its_id_is(load):
    extra = {"diagnostics_Image-original_Mean": MALIGNANT + FEATURES["f0"] / 3, "original_glcm_Id": FEATURES["f1"] / 9}
    table = load({"PatientID": CODES, "Outcome": MALIGNANT * 1, "Id": FEATURES["f2"], **extra})
    assert table.labelled("Outcome")[0].feature_names == ("id", "original_glcm_id")
    assert "diagnostics_Image-original_Mean" in table.notes[0]


@pytest.mark.parametrize(
    ("title", "words"), [("hospital", ("A", "B")), ("Gerät", ("Hologic", "GE")), ("type", ("N", "B")), ("unit", (1, 2))]
)
def test_a_column_that_all_but_fixes_the_label_confounds_it(load, title, words):
    columns = {"patient": CODES, **LABELS, **FEATURES, "ward": np.take(list("XYZ"), WOMAN % 3)}
    table, _ = load({**columns, title: np.take(words, MALIGNANT ^ (WOMAN == 0))}).labelled("assessment")
    assert table.confounders == (title.lower(),)
    assert any(f"Confounded by the column '{title.lower()}'" in note for note in table.notes)
    assert not load({**columns, "px": np.where(MALIGNANT, "Cancer", "Benign")}).labelled("assessment")[0].confounders


def test_what_describes_only_lesions_confounds_nothing(load):
    columns = {"assessment": np.where(MALIGNANT, "malignant", "normal"), "kind": np.where(MALIGNANT, "mass", "")}
    assert load({"patient": CODES, **columns, **FEATURES}).labelled("abnormal")[0].confounders == ()


def test_every_row_and_column_of_a_messy_table_is_used_or_named(load):
    random, read = np.random.default_rng(0), 0
    cells = ["", "1", "2", "007", "1.5", "-3.25", "1e300", "nan", "a", "Sum", "benign", "<1", "P1", "1961-02-03", '"']
    for _ in range(150):
        titles = random.choice(["patient", "label", "lesion", "side", "f1", "f2", "Name", "x"], 3, replace=False)
        columns = {title: random.choice(random.choice(cells, 3), 9) for title in titles}
        try:
            table = load({"f0": random.normal(size=9), **columns}, skip_bad_rows=True)
        except InputError:
            continue
        read, notes = read + 1, " ".join(table.notes)
        assert len(table) + len(table.skipped) == 9 or "left out as" in notes
        for title, column in columns.items():
            used = title.lower() in (*table.feature_names, *table.columns, "patient")
            assert used or f"'{title}'" in notes or set(column) <= {"", "nan"}
    assert read > 100


@pytest.mark.parametrize("place", [0, 7, ROWS - 1])
def test_a_patient_called_sum_stays(load, place):
    patients = [*CODES[:place], "Sum", *CODES[place + 1 :]]
    assert len(load({"patient": patients, "label": MALIGNANT * 1, **FEATURES})) == ROWS


@pytest.mark.parametrize(("word", "total"), [("Total", np.sum), ("Gesamt", np.sum), ("Moyenne", np.mean)])
def test_a_row_of_totals_in_any_language_is_left_out_with_a_note(load, word, total):
    numbers = {name: [*column, total(column)] for name, column in {"label": MALIGNANT * 1, **FEATURES}.items()}
    table = load({"patient": [*CODES, word], **numbers})
    assert (len(table), table.notes) == (ROWS, (f"t.csv: left out as totals: row {ROWS + 2}.",))


@pytest.mark.parametrize("odd", ["<0.1", ">= 5", "3 mm", "ND"])
def test_cells_that_are_no_numbers_are_named_however_many_come_first(load, odd):
    columns = {"patient": CODES, **FEATURES, "marker": [odd] * 100 + list(FEATURES["f0"][100:])}
    with pytest.raises(Question, match=f"row 2, column 'marker': '{odd}' is not a number") as asked:
        load(columns)
    assert [load(columns, **answer).values.shape for answer in asked.value.answers.values()] == [
        (ROWS - 100, 5),
        (ROWS, 4),
    ]


def test_gaps_are_kept_counted_and_saved(load, tmp_path):
    table = load({"patient": CODES, **LABELS, **FEATURES, "size": ["", "NA", "?", "nan", *FEATURES["f0"][4:] * 3]})
    assert np.argwhere(np.isnan(table.values)).tolist() == [[row, 4] for row in range(4)]
    assert table.labelled("assessment")[0].notes == ("Gaps (4) are filled in from each fit's training rows: size (4).",)
    save_table(table, tmp_path / "saved.csv")
    np.testing.assert_array_equal(load_data([tmp_path / "saved.csv"]).values, table.values)


def test_columns_are_chosen_by_pattern(load):
    columns = {"patient": CODES, **FEATURES, "Wavelet-LL_Mean": FEATURES["f0"] * 2, "bad": ["<1", *FEATURES["f1"][1:]]}
    assert load(columns, features=("f?",)).feature_names == tuple(FEATURES)
    choices = {"*": "ignored", "wavelet*": "feature", "F1": "feature"}
    table = load(columns, columns=choices)
    assert (table.feature_names, table.patients) == (("f1", "wavelet-ll_mean"), tuple(CODES))
    with pytest.raises(InputError, match="no column of features that fits g"):
        load(columns, features=("g*",))


def test_names_and_births_under_any_header_are_stored_nowhere(load, tmp_path):
    births = {"Urodzona": [f"19{50 + n}-02-03" for n in WOMAN], "Född": 19500203 + 10_000 * WOMAN}
    columns = {"Patient": NAMES, "Patient ID": CODES, "Nazwisko": [name[5:] for name in NAMES], **births}
    table = load({**columns, **LABELS, **FEATURES, "ward": np.take(["North", "South"], WOMAN % 2)})
    assert (table.patients, list(table.columns)) == (tuple(CODES), ["assessment", "ward"])
    assert table.feature_names == tuple(FEATURES)
    assert all(f"'{title}'" in " ".join(table.notes) for title in ("Patient", "Nazwisko", *births))
    assert "Doa" not in repr(table.to_document())


def test_the_stand_in_for_a_name_needs_this_users_key(load, tmp_path, monkeypatch):
    table = load({"patient": NAMES, **FEATURES})
    assert same_groups(table.patients)
    assert load({"patient": [", ".join(name.split()[::-1]) for name in NAMES], **FEATURES}).patients == table.patients
    monkeypatch.setenv("MAMMOVIEW_HOME", str(tmp_path / "someone else"))
    assert not set(load({"patient": NAMES, **FEATURES}).patients) & {*table.patients, *NAMES}


def test_of_two_worksheets_the_user_says_which(tmp_path):
    book = openpyxl.Workbook()
    for name, value in ("2021", 0.5), ("2022", 0.7):
        book.create_sheet(name).append(["patient", "area"])
        book[name].append(["P1", value])
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(Question, match=r"2021, 2022.*--worksheet"):
        load_data([path])
    assert load_data([path], DataOptions(worksheet="2022")).values.tolist() == [[0.7]]


@pytest.mark.parametrize(("title", "words"), [("Befund", ("Zyste", "Tumor")), ("label", ("0", "1"))])
def test_an_exported_table_holds_its_label_without_the_recipe_file(cli, tmp_path, title, words):
    rows = [(write_image(tmp_path / f"{n}.png", noise(n)).name, words[n % 2]) for n in range(6)]
    manifest = write_rows(tmp_path / "list.csv", [("image", title), *rows])
    out = tmp_path / "out.csv"
    assert cli("features", manifest, "--set", "glcm", "-o", out).code == 0
    assert [row[title.lower()] for row in csv.DictReader(out.read_text().splitlines())] == list(words) * 3
    assert load_data([out]).sets == ("glcm",)
    recipe_path(out).unlink()
    assert not load_data([out]).patients_known


def test_features_replaces_only_its_own_earlier_table(cli, tmp_path):
    image = write_image(tmp_path / "a.png", noise(0))
    manifest = write_rows(tmp_path / "list.csv", [("image",), ("a.png",)])
    theirs = write_rows(tmp_path / "theirs.csv", [("id", "patient", "density", "assessment", "f"), (1, 1, 1, "b", 0.5)])
    (tmp_path / "notes.recipe.json").write_text(json.dumps({"soup": "leek"}))
    assert [cli("features", manifest, "--set", "glcm", "-o", tmp_path / "out.csv").code for _ in range(2)] == [0, 0]

    def digests():
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in tmp_path.iterdir() if path.is_file()}

    before = digests()
    for output in image, manifest, theirs, tmp_path / "notes.csv":
        assert cli("features", manifest, "-o", output).code == 2
    assert cli("features", tmp_path / "out.csv", "-o", tmp_path / "out.tsv").code == 2  # they would share a recipe file
    assert digests() == before


@pytest.mark.parametrize("names", [("a_L_CC", "a_L_MLO", "a_R_CC"), ("a", "b", "c")])
def test_lesion_1_in_both_breasts_is_two_lesions(tmp_path, names):
    sides = ("left", "L", "R") if names[0] == "a" else ("",) * 3
    rows = [(write_image(tmp_path / f"{n}.png", noise(0)).name, 7, 1, s) for n, s in zip(names, sides, strict=True)]
    cases = load_data([write_rows(tmp_path / "list.csv", [("image", "patient", "lesion", "side"), *rows])]).cases
    assert cases[0].lesion == cases[1].lesion != cases[2].lesion


@pytest.mark.parametrize("title", ["patient", "Akte"])
@pytest.mark.parametrize("spellings", [("P{}", "p-{:03}", "P{:04}"), ("P{}_LEFT_CC", "P{}_RMLO_1", "P{}-R")])
def test_one_patient_in_several_spellings_is_found_under_any_header(load, title, spellings):
    ids = [spellings[row % 3].format(row // 3) for row in range(90)]
    columns = {title: ids, "f": FEATURES["f0"][:90]}
    if title != "patient":
        with pytest.raises(Question, match="Akte=patient"):
            load(columns)
    assert same_groups(load(columns, columns={title: "patient"}).patients, np.arange(90) // 3)


def test_a_table_sorted_by_age_or_balanced_by_ward_needs_no_question(load):
    random = np.random.default_rng(0)
    columns = {"label": random.integers(0, 2, 80), **{f"f{n}": random.normal(size=80) for n in range(4)}}
    assert len(load({**columns, "age": np.sort(random.integers(40, 80, 80)), "ward": list("ABCDEFGH") * 10})) == 80


@pytest.mark.parametrize("title", ["id", "case"])
def test_names_never_become_the_ids_of_rows(load, title):
    table = load({"patient": CODES, title: NAMES, **FEATURES})
    assert "Jane" not in repr(table.to_document())
    assert f"'{title}'" in table.notes[0]
    assert load({"patient": CODES, title: NAMES, **FEATURES}, columns={title: "id"}).ids[0] == NAMES[0]


def test_a_row_with_more_familiar_words_than_the_header_is_not_taken_for_it(tmp_path):
    rows = [("image", "Seite", "Befund"), ("a.png", "links", "benign"), ("b.png", "left", "malignant")]
    assert [case.id for case in load_data([write_rows(tmp_path / "list.csv", rows)]).cases] == ["a.png", "b.png"]


def test_a_box_that_lies_amid_the_others_is_no_row_of_means(tmp_path):
    rows = [("film.png", place, place, 80, 80) for place in (400, 410, 420, 430, 440, 450, 425)]
    path = write_rows(tmp_path / "list.csv", [("image", "x", "y", "width", "height"), *rows])
    assert len(load_data([path]).cases) == 7


def test_features_called_x1_and_x2_are_no_box(load):
    table = load({"file": [f"{row}.png" for row in range(ROWS)], "x1": FEATURES["f0"], "x2": FEATURES["f1"], **LABELS})
    assert table.feature_names == ("x1", "x2")


def test_images_under_any_header_are_never_passed_over(load, tmp_path):
    names = [write_image(tmp_path / f"{n}.png", noise(n)).name for n in range(4)]
    assert len(load({"Bild": names, "Befund": "abab"}).cases) == 4
    with pytest.raises(Question, match="Bild=image"):
        load({"Bild": names, "Befund": "abab", "Fläche": FEATURES["f0"][:4]})
    columns = {"Bild": names, "X": [3, 5, 1, 9], "Y": [8, 2, 4, 1], "Breite": [30] * 4, "Höhe": [20] * 4}
    with pytest.raises(Question, match="Bild=image"):
        load(columns)
    with pytest.raises(InputError, match="Missing: width, height"):
        load(columns, columns={"Bild": "image"})
