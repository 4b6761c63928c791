from dataclasses import replace

import numpy as np
import pytest

from mammoview.core.progress import Progress
from mammoview.experiments.analysis.held_out_predictions import scores_by
from mammoview.experiments.analysis.scores import NOT_DISTINGUISHABLE, summarise
from mammoview.experiments.design.plan import Flaw
from mammoview.experiments.design.settings import METRIC_NAMES
from mammoview.experiments.execution.new_runs import with_audit
from mammoview.experiments.execution.running import resume_run
from mammoview.reduction.catalog import REDUCERS
from tests.support.experiments import SMALL_BUDGET, make_run, make_table


def summary_of(*arguments, **settings):
    return summarise(make_run(*arguments, **settings), Progress())


@pytest.mark.parametrize("reducer", [entry.name for entry in REDUCERS if getattr(entry.load(), "supervised", False)])
def test_noise_with_near_copies_scores_at_chance(reducer):
    """With a patient on both sides, 1-NN would find a near-copy of nearly every row."""
    table = make_table(patients=120, copies=3, features=12, classes=4, signal=0, jitter=0.001)
    parameters = {**SMALL_BUDGET, "neighbors": 1, "epochs": 15}
    summary = summary_of(table, reducers=(reducer,), dims=(3,), folds=2, parameters=parameters)
    accuracy = summary.methods[0].metrics["accuracy"]
    assert accuracy.value == pytest.approx(0.25, abs=0.11)
    assert summary.methods[0].against_baseline.verdict != "better"


def test_the_audit_shows_what_each_leak_would_give_on_noise():
    table = make_table(patients=60, copies=3, features=100, signal=0, jitter=0.001)
    run = make_run(table, reducers=("sr-supervised",), dims=(1,), parameters={"neighbors": 1}, folds=5)
    assert not summarise(run, Progress()).audit
    audited = resume_run(with_audit(run), Progress())
    (score,) = summarise(audited, Progress()).audit
    assert audited.finished
    assert score.honest < 0.65
    assert score.invalid[Flaw.FITTED_BEFORE_SPLIT] > 0.95
    assert score.invalid[Flaw.SPLIT_BY_ROW] > 0.9


def test_shuffled_labels_bring_a_real_signal_down_to_chance():
    (score,) = summary_of(make_table(patients=100, signal=4), audit=True).audit
    assert score.honest > 0.95
    assert score.invalid[Flaw.SHUFFLED_LABELS] == pytest.approx(0.5, abs=0.11)


def test_on_noise_the_best_d_flatters_the_corrected_score_does_not_and_no_method_wins():
    naive, corrected, verdicts = [], [], []
    for seed in range(10):
        table = make_table(patients=60, features=20, signal=0, seed=seed)
        summary = summary_of(table, reducers=("pca", "lpp"), dims=range(1, 11), parameters={"neighbors": 1}, folds=2)
        naive += [summary.points[method.best].score.value for method in summary.methods]
        corrected += [method.metrics["accuracy"].value for method in summary.methods]
        verdicts += [pair.verdict for pair in summary.comparisons]
    assert np.mean(naive) > 0.56
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.03)
    assert set(verdicts) == {NOT_DISTINGUISHABLE}


def test_a_real_difference_is_found_and_equal_methods_are_not_told_apart():
    table = make_table(patients=200, classes=8, signal=5)
    summary = summary_of(table, reducers=("none", "pca", "sr-supervised"), dims=(1,), repeats=2)
    verdicts = {frozenset((pair.first.reducer, pair.second.reducer)): pair.verdict for pair in summary.comparisons}
    assert verdicts[frozenset(("none", "pca"))] == "better"
    assert summary.methods[0].against_baseline.verdict == "better"

    rotated = summary_of(table, reducers=("none", "pca"), dims=(8,))
    assert rotated.comparisons[0].verdict == NOT_DISTINGUISHABLE
    assert [method.full_score for method in rotated.methods] == [rotated.methods[0].metrics["accuracy"].value] * 2


def test_intervals_are_as_wide_as_the_patients_call_for_and_not_the_rows():
    (method,) = summary_of(make_table(patients=100, copies=9, signal=0.8, jitter=0.001), reducers=("none",)).methods
    accuracy = method.metrics["accuracy"]
    by_patient = 2 * 1.96 * np.sqrt(accuracy.value * (1 - accuracy.value) / 100)
    assert accuracy.high - accuracy.low == pytest.approx(by_patient, rel=0.15)


def test_scores_by_a_column_tell_a_good_site_from_a_bad_one():
    good, bad = make_table(patients=80, signal=5), make_table(patients=80, signal=0, seed=1)
    values = np.vstack([good.values[:120], bad.values[120:]])
    run = make_run(replace(good, values=values, columns={**good.columns, "site": ("A",) * 120 + ("B",) * 40}))
    site_a, site_b = scores_by(run, run.points[1], "Site", Progress())
    assert (site_a.value, site_a.rows, site_a.patients) == ("A", 120, 60)
    assert site_a.metrics["accuracy"].low > site_b.metrics["accuracy"].high


def test_two_patients_a_class_are_enough_for_a_summary():
    summary = summary_of(make_table(patients=4), reducers=("pca", "none"), dims=(1, 2), folds=2)
    assert all(0 <= method.metrics["accuracy"].value <= 1 for method in summary.methods)
    assert summary.comparisons[0].verdict == NOT_DISTINGUISHABLE


@pytest.mark.parametrize("metric", METRIC_NAMES)
def test_no_metric_calls_a_method_better_than_guessing_on_noise(metric):
    table = make_table(patients=300, copies=1, classes=3, signal=0)
    run = make_run(table, reducers=("none",), metric=metric)
    (method,) = summarise(run, Progress()).methods
    assert method.metrics[run.metric].value == pytest.approx(run.baseline, abs=0.06)
    assert method.against_baseline.verdict == NOT_DISTINGUISHABLE
