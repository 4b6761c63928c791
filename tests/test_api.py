import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from mammoview.api import (
    Features,
    InputError,
    evaluate,
    load_model,
    load_run,
    make_classifier,
    make_reducer,
    make_table,
    read_patch,
)
from mammoview.imaging.phantom import phantom_film


def test_features_equal_the_command_lines(tmp_path, cli):
    Image.fromarray(phantom_film(1).pixels).save(tmp_path / "film.png")
    (tmp_path / "manifest.csv").write_text("image,x,y,width,height\nfilm.png,60,200,50,40\n")
    assert cli("features", tmp_path / "manifest.csv", "--set", "glcm", "lesion", "-o", tmp_path / "t.csv").code == 0
    table = np.genfromtxt(tmp_path / "t.csv", delimiter=",", names=True, deletechars="", dtype=None)
    features = Features(["glcm", "lesion"])
    (row,) = features.transform([read_patch(tmp_path / "film.png", (60, 200, 50, 40))])
    np.testing.assert_allclose(row, [table[name] for name in features.get_feature_names_out()], rtol=1e-5)


def test_a_pipeline_tells_smooth_patches_from_rough_ones():
    rough = np.arange(40) % 2
    noise = np.random.default_rng(0).random((40, 128, 128))
    patches = np.where(rough[:, None, None], noise, np.linspace(0, 0.9, 128) + 0.1 * noise)
    steps = [
        ("features", Features("glcm")),
        ("scale", StandardScaler()),
        ("reduce", make_reducer("moae-seeded", n_components=2, population=8, generations=2)),
        ("classify", make_classifier("naive-bayes")),
    ]
    pipeline = clone(Pipeline(steps)).fit(patches[:30], rough[:30], reduce__groups=np.arange(30) // 2)
    assert pipeline.score(patches[30:], rough[30:]) == 1


@pytest.mark.parametrize(
    ("sets", "patches", "message"),
    [
        ("moae", np.zeros((1, 64, 64)), "128 × 128"),
        ("moae", np.full((1, 128, 128), 255), "from 0 to 1"),
        ("breast", np.zeros((1, 128, 128)), "whole breast"),
        ("nothing", np.zeros((1, 128, 128)), "Unknown feature set"),
    ],
)
def test_wrong_input_is_named(sets, patches, message):
    with pytest.raises(InputError, match=message):
        Features(sets).transform(patches)


def test_any_estimator_is_evaluated_swept_extended_and_stored(tmp_path):
    values, labels = load_wine(return_X_y=True)
    table = make_table(values, labels, patients=np.arange(len(labels)) // 2)
    settings = {"reducers": PCA(), "classifiers": [RidgeClassifier(), "knn"], "dims": 3, "folds": 3}
    results = evaluate(table, **settings, sweep={"alpha": np.logspace(0, 1, 2)}, path=tmp_path / "a.mvrun")
    predictions = [row for row in results.predictions() if row["classifier"] != "knn"]
    folds = PredefinedSplit([row["fold"] for row in predictions])
    oracle = make_pipeline(StandardScaler(), PCA(3), RidgeClassifier(predictions[0]["alpha"]))
    assert [int(row["predicted"]) for row in predictions] == cross_val_predict(
        oracle, values, labels, cv=folds
    ).tolist()
    assert len(results.extend(sweep={"alpha": [100]}).table("points")) == 4
    assert len(load_run(tmp_path / "a.mvrun").table("points")) == 4
    assert results.table("comparisons")[0]["Verdict"] == "not distinguishable"


def test_the_best_point_becomes_a_model_that_is_saved_and_predicts(tmp_path):
    values, labels = load_wine(return_X_y=True)
    results = evaluate(make_table(values[::2], labels[::2], patients=None), classifiers="naive-bayes", folds=3)
    assert "patient" not in results.methods_text()
    results.model().save(tmp_path / "wine.mvmodel")
    rows = load_model(tmp_path / "wine.mvmodel").predict(make_table(values[1::2], patients=None))
    assert np.mean([int(row["label"]) for row in rows] == labels[1::2]) > 0.9
    assert len(results.table("importance")) == 13
    assert results.figure("correlations").axes
    with pytest.raises(InputError, match="no entry 'Guesing'"):
        results.figure(hide="Guesing")


@pytest.mark.parametrize(
    ("mistake", "message"), [({"classifier": "svm"}, "no keyword 'classifier'"), ({"reducers": PCA}, "object")]
)
def test_a_slip_in_the_call_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        evaluate("sample", **mistake)


def test_objects_of_one_class_get_rows_that_can_be_told_apart():
    table = make_table(*load_wine(return_X_y=True), patients=None)
    results = evaluate(table, classifiers=[RidgeClassifier(1), RidgeClassifier(1e4)], folds=2)
    assert [row["Method"].partition(" + ")[2] for row in results.table("points")] == [
        "RidgeClassifier 1",
        "RidgeClassifier 2",
    ]
