import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from mammoview.core.progress import Progress
from mammoview.experiments.analysis.held_out_predictions import front_details, point_details
from mammoview.experiments.execution.new_runs import new_run
from mammoview.experiments.execution.single_fit import fit_first_fold, model_of_network, model_of_point
from mammoview.experiments.store import list_runs
from tests.support.experiments import make_experiment, make_run, make_table

SMALL_MOAE = {"reducers": ("moae",), "dims": (2,), "parameters": {"population": 8, "generations": 3}}


def test_the_first_fold_gives_the_front_that_a_run_stored_and_stores_nothing():
    run = new_run(make_table(), make_experiment(**SMALL_MOAE))
    ended = fit_first_fold(run, run.points[0], Progress())
    assert not list_runs()
    stored = make_run(**SMALL_MOAE).marks[run.points[0]].first_fold.generations[-1]
    np.testing.assert_array_equal(ended.pipeline.reducer.front_, stored.front)


@pytest.mark.parametrize("of_network", [False, True])
def test_a_model_never_learns_from_the_test_set(of_network):
    table, models = make_table(), []
    for seed in (1, 2):
        run = new_run(table, make_experiment(**SMALL_MOAE), make_table(patients=10, seed=seed, prefix="q"))
        point, progress = run.points[0], Progress()
        if of_network:
            models.append(model_of_network(run, fit_first_fold(run, point, progress), 0, progress))
        else:
            models.append(model_of_point(run, point, progress))
    np.testing.assert_array_equal(*(model.heads[0].pipeline.probabilities(table.values) for model in models))


def test_a_networks_model_keeps_its_held_out_score():
    run = new_run(make_table(signal=1), make_experiment(**SMALL_MOAE))
    ended = fit_first_fold(run, run.points[0], Progress())
    accuracy, *_ = model_of_network(run, ended, 0, Progress()).card.scores
    assert (accuracy.value, accuracy.cases) == (front_details(run, ended, 0)[0].metrics["accuracy"], 20)


def test_the_precision_recall_curve_encloses_the_average_precision():
    run = make_run()
    details = point_details(run, run.points[0])
    for curve in details.curves:
        number = run.classes.index(curve.label)
        recall, precision = curve.precision_recall
        expected = average_precision_score(details.truth == number, details.probabilities[:, number])
        assert (recall[0], precision[0]) == (0, precision[1])
        assert np.diff(recall) @ precision[1:] == pytest.approx(expected)
    assert details.curves
