from dataclasses import replace

import pytest

from mammoview.core.errors import InputError
from mammoview.models.library import installed
from mammoview.models.library.model_file import load_model, save_model
from tests.support.models import blobs, link_weights, small_model


def test_the_default_model_needs_no_download_and_deep_does(home):
    assert installed.active_model().name == "MammoView network"
    with pytest.raises(InputError, match="mammoview weights"):
        installed.choose_model("deep")
    link_weights(home)
    installed.choose_model("deep")
    assert installed.active_model().name == "MammoView deep"


def test_bundled_models_stay_small_and_carry_their_credit():
    listed = installed.list_models()
    assert sum(entry.path.stat().st_size for entry in listed) < 10_000_000
    for entry in listed:
        assert len(entry.model.classes) == 12
        assert all(word in entry.model.card.credit for word in ("CBIS-DDSM", "mini-MIAS"))
    assert all("research use only" in installed.find_model(key).card.credit for key in ("deep", "light"))


def test_a_model_of_the_same_name_never_replaces_another(home):
    name = "../../Léa's <b>model</b>"
    first, second = (installed.install_model(small_model(classifier=kind, name=name)) for kind in ("softmax", "knn"))
    assert first != second
    assert first.parent == second.parent == home / "data" / "models"
    assert installed.active_model().heads[0].pipeline.method.classifier == "knn"
    assert load_model(first).name == name


def test_a_model_without_a_recipe_is_not_put_in_use():
    with pytest.raises(InputError, match="tables only"):
        installed.install_model(small_model(table=replace(blobs(), recipe=None)))
    assert installed.active_key() == "network"


def test_a_damaged_model_is_reported_and_never_swapped_for_another():
    installed.install_model(small_model()).write_bytes(b"PK")
    with pytest.raises(InputError, match="damaged"):
        installed.active_model()
    assert ["damaged" in entry.problem for entry in installed.list_models()] == [False, False, False, True]


def test_import_switch_export_and_remove_on_the_command_line(cli, tmp_path):
    save_model(small_model(), tmp_path / "mine.mvmodel")
    key = cli("models", "--import", tmp_path / "mine.mvmodel", "--json").json["models"][-1]["key"]
    assert [model["active"] for model in cli("models", "--use", key, "--json").json["models"]] == [
        False,
        False,
        False,
        True,
    ]
    assert cli("models", "--card", "--json").json["name"] == "Small"
    assert cli("models", "--export", key, tmp_path / "out.mvmodel").code == 0
    assert (tmp_path / "out.mvmodel").read_bytes() == (tmp_path / "mine.mvmodel").read_bytes()
    assert [model["active"] for model in cli("models", "--remove", key, "--json").json["models"]] == [
        True,
        False,
        False,
    ]
    assert cli("models", "--remove", "light").code == cli("models", "--use", "nothing").code == 2
    assert "Cancers called normal with confidence" in cli("models", "--card", "light").out
