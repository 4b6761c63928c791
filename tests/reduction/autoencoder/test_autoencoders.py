"""What holds for all eight."""

import subprocess
import sys

import numpy as np
import pytest

from mammoview.classifiers.catalog import PAPERS_CLASSIFIERS
from mammoview.classifiers.knn import NearestNeighbors
from mammoview.core.errors import Cancelled, InputError
from mammoview.core.progress import Progress
from mammoview.reduction.autoencoder.network import Architecture
from mammoview.reduction.catalog import REDUCERS
from mammoview.reduction.errors import DimensionUnavailable
from mammoview.reduction.warm_up import warm_up
from tests.support.estimators import blobs, failed_checks, reconstruction_error

NAMES = [entry.name for entry in REDUCERS if ".autoencoder." in entry.implementation]
BRIEF = {"population": 4, "generations": 1, "epochs": 2, "steps": 2}


def build(name, dim=2, **settings):
    reducer = REDUCERS[name].load()(dim)
    return reducer.set_params(**{key: value for key, value in settings.items() if key in reducer.get_params()})


@pytest.mark.parametrize("name", NAMES)
def test_scikit_learns_checks(name):
    assert failed_checks(build(name, **BRIEF)) == {}


def test_the_catalog_tells_the_truth():
    warm_up()
    assert len(NAMES) == 8
    for name in NAMES:
        entry, reducer = REDUCERS[name], build(name)
        for parameter in entry.parameters:
            assert reducer.get_params()[parameter.name] == parameter.default
        facts = "classifier" in reducer.get_params(), hasattr(reducer, "choose")
        assert facts == (entry.uses_classifier, entry.has_front)


@pytest.mark.parametrize(
    ("name", "features"),
    [("aebp-1c", 8), ("aebp-2c", 8), ("aerbm-1c", 8), ("moae-seeded", 8), ("aebp-1c", 200), ("moae-seeded", 200)],
)
def test_gradient_methods_reconstruct_new_rows_far_better_than_the_mean(name, features):
    values, labels, _ = blobs(rows=300, features=features)
    values, epochs = values * np.geomspace(0.01, 100, features) + 50, 120 if features == 8 else 400
    fitted = build(name, 3, epochs=epochs, generations=0).fit(values[:240], labels[:240])
    mean_mre = np.square((values[240:] - values[:240].mean(axis=0)) / np.ptp(values, axis=0)).sum(axis=1).mean()
    assert reconstruction_error(fitted, values[240:], np.ptp(values, axis=0)) < mean_mre / 3


@pytest.mark.parametrize("name", ["aerbm-1c", "sdae-2c"])
def test_pretraining_a_layer_learns_to_reconstruct(name):
    rng, pair = np.random.default_rng(0), Architecture((12, 10), linear_code=False)
    columns = (rng.random((12, 3)) < 0.5)[:, np.arange(150) % 3].astype(np.float32)
    genome = build(name)._pretrain(pair, columns, 400, rng, Progress())
    mre = np.square(pair.activations(genome, columns)[pair.output] - columns).sum(axis=0).mean()
    assert mre < columns.var(axis=1).sum() / 10


@pytest.mark.parametrize(
    ("blind", "supervised"), [("aebp-1c", "aebp-2c"), ("aebp-1c", "sdae-2c"), ("aeea-1c", "aeea-2c")]
)
def test_the_second_criterion_keeps_the_classes(blind, supervised):
    rng = np.random.default_rng(0)
    labels = np.arange(240) % 2
    values = np.column_stack([rng.normal(size=(240, 1)) * np.ones(5), labels + rng.normal(0, 0.3, 240)])

    def accuracy(name):
        reducer = build(name, 1, epochs=100, population=30, generations=20).fit(values[:160], labels[:160])
        codes = reducer.transform(values)
        return NearestNeighbors().fit(codes[:160], labels[:160]).score(codes[160:], labels[160:])

    assert accuracy(supervised) > max(0.85, accuracy(blind))


def test_evolution_on_mre_beats_as_many_random_networks():
    values = blobs(features=30)[0]
    evolved = build("aeea-1c", population=30, generations=29).fit(values)
    random = build("aeea-1c", population=900, generations=0).fit(values)
    assert reconstruction_error(evolved, values) < 0.9 * reconstruction_error(random, values)


def awkward_cases():
    values, labels, patients = blobs(rows=24)
    yield np.ones((24, 8)), labels, patients
    yield np.ones((24, 200)), labels, patients
    yield np.tile(values[:3], (8, 1)), labels, patients
    yield np.column_stack([values, np.full(24, 0.1), values[:, 0]]), labels, patients
    yield values * 1e40, labels, patients
    yield values, np.append(labels[:-2], [3, 4]), patients
    yield values[:2], np.arange(2), np.arange(2)


@pytest.mark.parametrize("name", NAMES)
def test_awkward_data_gives_finite_codes(name):
    for values, labels, patients in awkward_cases():
        for classifier in PAPERS_CLASSIFIERS if name == "moae-seeded" else ["knn"]:
            fitted = build(name, classifier=classifier, **BRIEF).fit(values, labels, patients)
            assert np.isfinite(fitted.transform(np.vstack([values, values[:1] + 1e100]))).all()


def test_a_constant_column_stays_without_effect_in_new_rows():
    values = np.column_stack([blobs()[0], np.full(120, 0.1)])
    fitted = build("aebp-1c", **BRIEF).fit(values)
    assert np.array_equal(fitted.transform(values), fitted.transform(values + np.eye(9)[8]))


def test_one_patient_is_refused_by_name():
    values, labels, _ = blobs()
    with pytest.raises(InputError, match="at least 2 patients"):
        build("moae").fit(values, labels, np.zeros(len(labels)))


@pytest.mark.parametrize(("features", "dim", "available"), [(8, 9, 8), (129, 71, 70)])
def test_a_d_that_cannot_be_given_is_refused(features, dim, available):
    with pytest.raises(DimensionUnavailable) as refusal:
        build("moae", dim).fit(*blobs(features=features))
    assert refusal.value.available == available


def test_wide_data_first_goes_through_a_pca_to_70():
    values, labels, patients = blobs(rows=200, features=768, separation=4)
    fitted = build("aebp-2c", 3, epochs=40).fit(values[:150], labels[:150], patients[:150])
    assert fitted.projection_.shape == (768, 70)
    codes = fitted.transform(values)
    assert NearestNeighbors().fit(codes[:150], labels[:150]).score(codes[150:], labels[150:]) > 0.9
    assert build("aebp-1c", **BRIEF).fit(values[:, :128]).projection_ is None


@pytest.mark.parametrize("name", [name for name in NAMES if not REDUCERS[name].has_front])
def test_a_stop_cancels_a_method_without_a_front(name):
    progress = Progress(on_report=lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        build(name, population=4, generations=100_000, epochs=100_000).fit(*blobs(), progress)


@pytest.mark.release
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_ten_thousand_rows_stay_far_under_two_gigabytes():
    code = f"""
from tests.reduction.autoencoder.test_autoencoders import *
data = blobs(rows=10_000, features=70, classes=12)
for name in {NAMES}:
    for classifier in PAPERS_CLASSIFIERS if name == "moae" else ["knn"]:
        build(name, 21, classifier=classifier, n_jobs=2, **BRIEF).fit(*data).transform(data[0])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 2**20
