import csv
from dataclasses import replace

import numpy as np
import pytest

from mammoview.api import evaluate
from mammoview.datasets.tables.table_file import save_table
from tests.support.collections import write_patches
from tests.support.experiments import make_table

METHOD = ("--target", "kind", "--folds", 3, "--reducer", "pca")


@pytest.fixture
def table(tmp_path):
    save_table(make_table(), tmp_path / "t.csv")
    return tmp_path / "t.csv"


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        *(([flag], "t.csv") for flag in ("-o", "--report", "--csv", "--methods-text", "--codes")),
        (["--table", "methods"], "t.csv"),
        *((["--table", "methods"], f"mine.{kind}") for kind in ("csv", "tex", "rtf")),
        *((["--figure", "roc"], f"mine.{kind}") for kind in ("pdf", "png", "svg")),
        (["--csv"], "folder/methods.csv"),
    ],
)
def test_no_output_replaces_the_input_or_a_file_of_another_kind(cli, table, tmp_path, flags, name):
    victim, content = tmp_path / name, table.read_bytes()
    victim.parent.mkdir(exist_ok=True)
    victim.write_bytes(content)
    result = cli("evaluate", table, *METHOD, *flags, victim.parent if "/" in name else victim)
    assert (result.code, victim.read_bytes()) == (2, content)
    assert not cli("runs", "--json").json["runs"]


def test_a_finished_run_grows_but_is_replaced_only_on_request(cli, table, tmp_path):
    command = ("evaluate", table, *METHOD, "-o", tmp_path / "a.mvrun", "--json")
    first = cli(*command, "--dim", 2, "--name", "Mine").json
    content = (tmp_path / "a.mvrun").read_bytes()
    for other in (("--dim", 3), ("--dim", 2, "--seed", 1), ("--dim", 2, "--neighbors", 3)):
        result = cli(*command, *other)
        assert (result.code, "--overwrite" in result.err, (tmp_path / "a.mvrun").read_bytes()) == (2, True, content)
    assert cli(*command, "--dim", 2).json["fit_seconds"] == first["fit_seconds"]
    assert cli(*command, "--dim", 2, 3).json["name"] == "Mine"
    wider = cli(
        "runs", "extend", tmp_path / "a.mvrun", "--sweep", "neighbors", 1, 15, "--metric", "auprc", "--json"
    ).json
    assert (len(wider["results"]), wider["metric"], wider["finished"]) == (4, "auprc", True)
    assert len(cli(*command, "--dim", 4, "--overwrite").json["results"]) == 1


def test_a_run_is_found_by_its_name(cli, table):
    cli("evaluate", table, *METHOD, "--dim", 2, "--name", "First try")
    assert cli("runs", "rename", "First try", "--name", "Kept").code == 0
    assert cli("runs", "show", "Kept", "--json").json["name"] == "Kept"


def test_two_sweeps_make_a_grid_whose_files_can_all_be_written_twice(cli, table, tmp_path):
    grid = ("--dim", 2, 4, "--sweep", "neighbors", 1, 5, "--sweep", "class_weight", "none", "balanced")
    files = [
        *("--csv", tmp_path / "all", "--codes", tmp_path / "codes.csv", "--methods-text", tmp_path / "methods.txt"),
        *("--table", "moae-table-5", tmp_path / "5.csv", "--table", "methods", tmp_path / "m.rtf"),
        *("--figure", "heat-map", tmp_path / "h.svg", "--against", "neighbors", "class_weight", "--no-title"),
    ]
    document = cli("evaluate", table, *METHOD, *grid, *files, "--json").json
    assert {tuple(result["swept"].items()) for result in document["results"]} == {
        (("neighbors", k), ("class_weight", weight)) for k in (1, 5) for weight in ("none", "balanced")
    }
    assert cli("runs", "show", document["run"], *files).code == 0
    best = document["best"][0]
    assert float(rows_of(tmp_path / "all" / "methods.csv")[0]["AUROC low"]) == best["auroc_interval"][0]
    worst, *_, surest = rows_of(tmp_path / "all" / "cases.csv")
    assert (worst["Truth"] != worst["Predicted"], surest["Truth"] == surest["Predicted"]) == (True, True)
    codes = rows_of(tmp_path / "codes.csv")
    assert (len(codes), f"code_{best['dim']}" in codes[0]) == (80, True)
    text = (tmp_path / "methods.txt").read_text()
    assert all(words in text for words in ("80 cases of 40 patients", "(1, 5)", "8 configurations", "] Tsamardinos I"))


def test_users_text_stays_text_in_the_report_and_the_tables(cli, tmp_path):
    table, markup = make_table(), "<script>$x^$</script>"
    kinds = tuple(kind.replace("kind 0", "=1+1").replace("kind 1", markup) for kind in table.columns["kind"])
    save_table(replace(table, columns={"kind": kinds}), tmp_path / "t.csv")
    files = ("--report", tmp_path / "r.html", "--csv", tmp_path / "all")
    assert cli("evaluate", tmp_path / "t.csv", *METHOD, "--dim", 2, "--name", markup, *files).code == 0
    page = (tmp_path / "r.html").read_text()
    assert ("<script" in page, "&lt;script&gt;" in page, page.count("<figure")) == (False, True, 6)
    assert {row["truth"] for row in rows_of(tmp_path / "all" / "predictions.csv")} == {"'=1+1", markup}


def test_independent_rows_are_never_called_patients(cli, tmp_path):
    values = np.random.default_rng(0).normal(size=(40, 3)).round(4)
    lines = [f"{'ab'[row % 2]},{'xy'[row // 20]},{a},{b},{c}" for row, (a, b, c) in enumerate(values)]
    (tmp_path / "t.csv").write_text("\n".join(["kind,site,f0,f1,f2", *lines]))
    result = cli(
        "evaluate", tmp_path / "t.csv", *METHOD, "--dim", 1, 2, "--by", "site", "--methods-text", tmp_path / "m.txt"
    )
    claims = [line for line in result.out.splitlines() if "patient" in line.lower() and "independent" not in line]
    assert (result.code, claims, "patient" in (tmp_path / "m.txt").read_text()) == (0, [], False)


def test_a_column_that_fixes_the_label_makes_the_verdict_confounded(cli, tmp_path):
    table = make_table(signal=4)
    hospitals = tuple(kind.replace("kind 0", "North").replace("kind 1", "South") for kind in table.columns["kind"])
    save_table(replace(table, columns={**table.columns, "hospital": hospitals}), tmp_path / "t.csv")
    document = cli("evaluate", tmp_path / "t.csv", *METHOD, "--dim", 2, "--json").json
    assert document["best"][0]["against_baseline"]["verdict"] == "confounded"
    assert "confounded: hospital" in cli("runs", "show", document["run"]).out


@pytest.mark.parametrize(
    "flags",
    [
        *(("--figure", name, "f.pdf") for name in ("heat-map", "axes", "front", "moae-figure-3", "manifold-figure-3")),
        *(("--table", name, "f.tex") for name in ("comparisons", "axes", "values", "audit")),
        ("--against", "neighbors", "--figure", "curves", "f.pdf"),
    ],
)
def test_what_a_run_cannot_give_is_refused_before_any_fit(cli, table, tmp_path, flags):
    result = cli("evaluate", table, *METHOD, "--dim", 2, 3, *flags[:-1], tmp_path / flags[-1])
    assert (result.code, flags[1] in result.err, cli("runs", "--json").json["runs"]) == (2, True, [])


def test_sensitivity_is_for_the_disease_wherever_its_name_sorts(cli, tmp_path):
    table = make_table(signal=0.7)
    kinds = tuple({"kind 0": "cancer", "kind 1": "healthy"}[kind] for kind in table.columns["kind"])
    save_table(replace(table, columns={"kind": kinds}), tmp_path / "t.csv")
    command = ("evaluate", tmp_path / "t.csv", *METHOD, "--dim", 2, "--classifier", "softmax")
    usual = cli(*command, "--methods-text", tmp_path / "m.txt", "--json").json
    other = cli("runs", "extend", usual["run"], "--positive", "healthy", "--json").json
    assert (usual["positive"], other["positive"], other["fit_seconds"]) == ("cancer", "healthy", usual["fit_seconds"])
    cancer, healthy = usual["overall"], other["overall"]
    assert cancer["sensitivity"] == healthy["specificity"] != cancer["specificity"] == healthy["sensitivity"]
    assert (cancer["threshold"], cancer["brier"]) == pytest.approx((1 - healthy["threshold"], healthy["brier"]))
    assert "specificity for 'cancer'" in (tmp_path / "m.txt").read_text()
    assert "cancer, healthy" in cli(*command, "--positive", "ill").err


def test_the_methods_text_counts_the_gaps_of_every_swept_set_once(cli, tmp_path):
    table = make_table()
    table.values[:3, 1] = np.nan
    save_table(table, tmp_path / "t.csv")
    first, second = table.feature_names[:2]
    sweep = ("--sweep", "set", first, second, f"{first}+{second}", "--classifier", "softmax")
    cli("evaluate", tmp_path / "t.csv", *METHOD, "--dim", 1, *sweep, "--methods-text", tmp_path / "m.txt")
    text = (tmp_path / "m.txt").read_text()
    assert ("Missing values (3)" in text, "penalty: chosen within the training cases" in text) == (True, True)


def test_lda_gets_its_one_dimension_by_default_and_is_never_dropped_in_silence(cli, table):
    assert "lda" in [best["reducer"] for best in cli("evaluate", table, *METHOD, "lda", "--json").json["best"]]
    assert "LDA has no result" in cli("evaluate", table, *METHOD, "lda", "--dim", 2).out


def test_a_pattern_of_columns_matches_as_the_file_spells_them(cli, tmp_path):
    names = tuple(f"wavelet-{band}_Mean{number}" for band in ("LLH", "HHH") for number in range(4))
    save_table(replace(make_table(), feature_names=names), tmp_path / "t.csv")
    sweep = ("--sweep", "set", "wavelet-LLH_*", "*_Mean0")
    results = cli("evaluate", tmp_path / "t.csv", *METHOD[:-1], "none", *sweep, "--json").json["results"]
    assert [result["dim"] for result in results] == [4, 2]


def test_ready_patches_have_no_margin_to_sweep_or_to_describe(cli, tmp_path):
    write_patches(tmp_path / "patches")
    command = ("evaluate", tmp_path / "patches", "--target", "assessment", "--reducer", "none", "--folds", 2)
    assert "ready patches" in cli(*command, "--jobs", 1, "--sweep", "margin", 0.1, 0.5).err
    assert cli(*command, "--jobs", 1, "--sweep", "set", "glcm", "--methods-text", tmp_path / "m.txt").code == 0
    text = (tmp_path / "m.txt").read_text()
    assert ("margin" in text, "taken whole" in text, "] Haralick RM" in text) == (False, True, True)


def test_a_name_to_hide_must_be_in_some_figure(cli, table, tmp_path):
    command = ("evaluate", table, *METHOD, "--dim", 2, 3)
    figures = ("--figure", "curves", tmp_path / "curves.svg", "--figure", "confusion", tmp_path / "confusion.svg")
    refused = cli(*command, *figures, "--hide", "PAC")
    assert (refused.code, "'PCA'" in refused.err, list(tmp_path.glob("*.svg"))) == (2, True, [])
    assert "goes with --figure" in cli(*command, "--hide", "PCA").err
    assert cli(*command, *figures, "--hide", "PCA").code == 0
    assert "PCA</text>" not in (tmp_path / "curves.svg").read_text()


def test_patterns_of_features_are_never_ignored_on_images(cli, tmp_path):
    manifest, reading = write_patches(tmp_path, 24), {"features": ("glcm_*",), "folds": 2}
    assert ", 22 features" in repr(evaluate(manifest, "assessment", **reading))
    result = cli("evaluate", manifest, "--target", "assessment", "--features", "glcm_*", "--sweep", "size", 32, 64)
    assert (result.code, "--features cannot be combined" in result.err) == (2, True)
