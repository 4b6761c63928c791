import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mammoview.core.errors import Cancelled, InputError
from mammoview.core.progress import Progress
from mammoview.datasets.extraction import film_work
from mammoview.datasets.extraction.collection_features import case_patch, to_table, to_tables
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.loading import load_data
from mammoview.datasets.tables.table_file import recipe_path, save_table
from mammoview.features.texture.moae import MOAE
from mammoview.imaging.recipe import Recipe
from tests.support.collections import noise, write_image, write_patches, write_rows
from tests.support.killing import run_until_killed

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture
def patches(tmp_path):
    return load_data([write_patches(tmp_path / "patches")])


@pytest.fixture
def decoded(monkeypatch):
    """The names of the images that have been decoded."""
    names, read = [], film_work.read_case
    monkeypatch.setattr(film_work, "read_case", lambda case: names.append(case.image.name) or read(case))
    return names


def test_rows_keep_their_order_whatever_the_workers(patches):
    table = to_table(patches, jobs=3)
    expected = MOAE.compute(np.array([case_patch(case, Recipe()) for case in patches.cases]))
    np.testing.assert_array_equal(table.values, expected)
    assert table.ids == tuple(f"{index}.png" for index in range(8))


def test_long_work_moves_to_processes_with_the_same_result(tmp_path, monkeypatch, decoded):
    patches = load_data([write_patches(tmp_path, 24)])
    patches.cases[-1].image.write_bytes(b"")
    monkeypatch.setattr(film_work, "_PACE_IMAGES", 4)
    monkeypatch.setattr(film_work, "_WORTH_PROCESSES_SECONDS", 0)
    table = to_table(patches, ["glcm"], jobs=2)
    assert 0 < len(decoded) < 12
    assert table.image_hashes == tuple(film_work.read_case(case).content_hash for case in patches.cases[:-1])
    assert [skipped.where for skipped in table.skipped] == ["23.png"]


def test_the_cache_follows_content_and_recipe(patches, decoded):
    images = [case.image for case in patches.cases]
    for image in images:
        os.utime(image, (0, 0))
    first = to_table(patches)
    decoded.clear()
    write_image(images[2], noise(99))
    os.utime(images[2], (0, 0))
    moved = replace(patches.cases[0], image=images[0].rename(images[0].with_name("renamed.png")))
    second = to_table(replace(patches, cases=(moved, *patches.cases[1:])))
    assert decoded == ["2.png"]
    assert (first.values != second.values).any(axis=1).tolist() == [row == 2 for row in range(8)]
    raw = to_table(replace(patches, cases=patches.cases[1:]), recipe=Recipe(normalise=False))
    assert (raw.values != second.values[1:]).any(axis=1).all()


def test_several_recipes_share_one_decoding(patches, decoded):
    variants = [(("glcm",), Recipe()), (("moae",), Recipe(size=64)), (("glcm",), Recipe(normalise=False))]
    tables = to_tables(patches, variants)
    assert len(decoded) == 8
    for table, (sets, recipe) in zip(tables, variants, strict=True):
        expected = MOAE.compute(np.array([case_patch(case, recipe) for case in patches.cases]))
        np.testing.assert_array_equal(table.values, expected[:, [MOAE.names.index(n) for n in table.feature_names]])
        assert (table.sets, table.recipe) == (sets, recipe)


def test_a_damaged_cache_is_made_again(patches, home, decoded):
    expected = to_table(patches).values
    (home / "cache" / "features.sqlite").write_bytes(b"no database" * 1000)
    for _ in range(3):
        decoded.clear()
        np.testing.assert_array_equal(to_table(patches).values, expected)
    assert not decoded


def test_a_kill_inside_a_write_leaves_the_cache_as_it_last_was(patches, home, decoded):
    expected = to_table(patches).values
    code = """
from mammoview.datasets.extraction.cache import Cache

class Dying(dict):
    def items(self):
        yield from super().items()  # more than SQLite keeps in memory, so pages are on disk by now
        os.kill(os.getpid(), signal.SIGKILL)

with Cache() as cache:
    cache._unwritten = Dying({os.urandom(16): bytes(4000) for _ in range(2000)})
"""
    run_until_killed(code)
    assert (home / "cache" / "features.sqlite-journal").exists()
    decoded.clear()
    np.testing.assert_array_equal(to_table(patches).values, expected)
    assert not decoded


def test_bad_images_are_skipped_and_the_rest_go_on(tmp_path):
    whole = write_image(tmp_path / "good.png", noise(0)).read_bytes()
    (tmp_path / "cut.png").write_bytes(whole[:500])
    (tmp_path / "empty.png").touch()
    rows = [("good.png", 900), ("cut.png", 5), ("good.png", 5), ("empty.png", 5), ("gone.png", 5)]
    manifest = [("image", "x", "y", "width", "height"), *((*row, 5, 20, 20) for row in rows)]
    collection = load_data([write_rows(tmp_path / "list.csv", manifest)])
    table = to_table(collection)
    assert table.ids == ("good.png#2",)
    assert [skipped.where for skipped in table.skipped] == ["good.png", "cut.png", "empty.png", "gone.png"]
    assert "outside the image" in table.skipped[0].reason
    with pytest.raises(InputError, match=r"no usable case.*good\.png"):
        to_table(replace(collection, cases=collection.cases[:2]))


def test_sets_that_cannot_apply_are_refused_first(patches):
    with pytest.raises(InputError, match="overlap"):
        to_table(patches, ("moae", "glcm"))
    with pytest.raises(InputError, match="needs the whole breast"):
        to_table(patches, ("breast",))


def test_cancelling_stops_and_keeps_what_was_done(patches, decoded):
    progress = Progress(on_report=lambda fraction, _: fraction >= 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        to_table(patches, progress=progress)
    to_table(patches)
    assert len(decoded) == 8


def test_a_saved_table_comes_back_whole_even_when_sorted(patches, tmp_path):
    table = to_table(patches)
    save_table(table, path := tmp_path / "table.csv")
    header, *lines = path.read_text().splitlines()
    assert header.split(",") == ["id", "patient", "density", "assessment", *MOAE.names]
    path.write_text("\n".join([header.upper(), *reversed(lines)]))
    loaded = load_data([path]).take(range(7, -1, -1))
    assert loaded.content_hash() == table.content_hash()
    assert (loaded.recipe, loaded.sets, loaded.image_hashes) == (Recipe(), ("moae",), table.image_hashes)
    assert FeatureTable.from_document(table.to_document()).cases == table.cases
    path.write_text("\n".join([f"{header},age", *(f"{line},50" for line in lines)]))
    assert load_data([path]).recipe is None
    recipe_path(path).write_text("{")
    with pytest.raises(InputError, match=r"table\.recipe\.json: damaged"):
        load_data([path])


@given(
    ids=st.lists(
        st.from_regex(r"[=+\-@'\"]?[a-z0-9][,;\"é0-9]{0,4}", fullmatch=True), min_size=3, max_size=3, unique=True
    ),
    values=arrays(float, (3, 2), elements=st.floats(allow_nan=False, allow_infinity=False)),
)
@example(ids=["0", "a", "0,1"], values=np.zeros((3, 2)))
@example(ids=["0", "1", "0,0"], values=np.zeros((3, 2)))
def test_any_table_round_trips(tmp_path_factory, ids, values):
    table = FeatureTable("t", tuple(ids), ("007",) * 3, values, ("A b", "=c"), {"site": tuple(ids)})
    save_table(table, path := tmp_path_factory.mktemp("table") / "table.csv")
    loaded = load_data([path])
    assert (loaded.ids, loaded.content_hash()) == (table.ids, table.content_hash())


def test_the_stored_table_of_version_1_opens():
    table = load_data([FIXTURES / "table-1.csv"])
    assert (table.values.shape, table.sets, table.recipe.size) == ((4, 22), ("glcm",), 128)
    assert (table.patients, table.columns["site"]) == (("000", "000", "001", "001"), ("A", "B", "A", "B"))


def test_the_sample_table_is_credited_and_has_its_recipe():
    sample = load_data([Path("sample")])
    assert (sample.values.shape, sample.feature_names, sample.recipe) == ((1319, 70), MOAE.names, Recipe())
    assert "CBIS-DDSM" in sample.credit
    assert load_data([Path("masses")]).sets == ("lesion",)


def test_the_sample_table_is_what_the_product_computes(real_data):
    patches = load_data([real_data / "cbis-patches"])
    computed = to_table(replace(patches, cases=patches.cases[::40])).values
    # Another processor may round a pixel to the next grey level.
    assert np.isclose(computed, load_data([Path("sample")]).values[::40], rtol=1e-3).mean() > 0.99


def test_the_features_and_inspect_commands(cli, tmp_path):
    manifest = write_patches(tmp_path / "patches")
    (manifest.parent / "7.png").write_bytes(b"")
    result = cli("features", manifest.parent, "--set", "glcm", "--no-normalise", "-o", tmp_path / "out.csv")
    assert "7 cases, 4 patients, 22 features, 1 skipped" in result.out
    assert "Skipped 7.png" in result.out
    assert json.loads(recipe_path(tmp_path / "out.csv").read_text())["recipe"]["normalise"] is False
    assert cli("inspect", tmp_path / "out.csv", "--target", "site", "--json").json["classes"] == [
        {"label": "A", "cases": 4, "patients": 4},
        {"label": "B", "cases": 3, "patients": 3},
    ]
    assert cli("features", "sample", "--set", "sfta", "-o", tmp_path / "part.csv", "--json").json["features"] == 48
    before = manifest.read_bytes()
    assert cli("features", manifest.parent, "-o", manifest).code == 2
    assert manifest.read_bytes() == before
