import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammoview.core.errors import InputError
from mammoview.validation.folds import patient_folds


@given(st.integers(0, 1000), st.integers(2, 10), st.integers(1, 12))
def test_folds_never_share_a_patient_and_none_is_empty(seed, folds, classes):
    generator = np.random.default_rng(seed)
    patients = generator.permutation(np.repeat(np.arange(folds + seed % 7), generator.integers(1, 6, folds + seed % 7)))
    assigned = patient_folds(generator.integers(classes, size=len(patients)), patients, folds, seed)
    assert set(assigned) == set(range(folds))
    assert all(len(set(assigned[patients == patient])) == 1 for patient in patients)


def test_each_class_is_spread_evenly():
    labels = np.repeat(["a", "b", "c"], [200, 60, 20])
    assigned = patient_folds(labels, np.arange(280) // 2, 10, 0)
    for label, each in (("a", 20), ("b", 6), ("c", 2)):
        assert np.bincount(assigned[labels == label]).tolist() == [each] * 10


def test_folds_depend_on_the_seed_and_not_on_names():
    labels, patients = np.arange(60) % 3, np.arange(60) // 2
    folds = patient_folds(labels, patients, 5, 1)
    assert np.array_equal(
        folds, patient_folds([f"c{2 - label}" for label in labels], [f"p{-p}" for p in patients], 5, 1)
    )
    assert not np.array_equal(folds, patient_folds(labels, patients, 5, 2))


def test_too_few_patients_are_refused():
    with pytest.raises(InputError, match="10 folds need at least 10 patients, and the data has 3"):
        patient_folds([0, 1] * 15, [0, 1, 2] * 10, 10, 0)
