"""How long a run will take, roughly, from what each method costs on one core of a 2020s desktop."""

from collections.abc import Sequence

from mammoview.experiments.plan import Flaw, Point, method_at, share_fits
from mammoview.experiments.settings import Experiment
from mammoview.models.method import settings_of
from mammoview.reduction.catalog import REDUCERS

# All costs are seconds for 1,000 training rows of 70 features.
_REDUCER = {"none": 0.001, "pca": 0.003, "lpp": 0.05, "sr": 0.2, "sr-supervised": 0.003, "lle": 0.3, "isomap": 0.4}
_CLASSIFIER = {"knn": 0.001, "naive-bayes": 0.001, "bayes-net": 0.003, "j48": 0.02, "softmax": 0.02}
_CLASSIFIER_IN_LOOP = {"knn": 0.001, "naive-bayes": 0.0002, "bayes-net": 0.001, "j48": 0.008, "softmax": 0.005}
_NETWORK = 0.0008
_EPOCH = 0.004
_SEEDING = 2.0
_WIDEST_NETWORK = 128


def estimate_seconds(experiment: Experiment, rows: int, features: int, jobs: int = 1) -> float:
    """For a run with a test set, pass the experiment with `fixed_split`."""
    folds, repeats = (1, 1) if experiment.fixed_split else (experiment.folds, experiment.repeats)
    training = rows - rows // (4 if folds == 1 else folds)
    groups = share_fits(experiment, features)
    total = folds * repeats * sum(fit_seconds(experiment, points, training, features) for points in groups)
    if experiment.audit:
        methods = {point[:2]: point for points in groups for point in points}.values()
        total += len(Flaw) * folds * sum(fit_seconds(experiment, [point], training, features) for point in methods)
    return total / max(jobs, 1)


def fit_seconds(experiment: Experiment, points: Sequence[Point], rows: int, features: int) -> float:
    size = rows / 1000
    classifying = sum(_CLASSIFIER[point.classifier] * _growth(point, size) for point in points)
    first = points[0]
    entry = REDUCERS[first.reducer]
    if entry.name in _REDUCER:
        return classifying + _REDUCER[entry.name] * size ** (2 if entry.quadratic else 1)

    settings = settings_of(entry, method_at(experiment, first).parameters)
    width = (70 if features > _WIDEST_NETWORK else features) / 70
    network = size * (0.3 + 0.7 * width**2)
    each = _NETWORK * network + entry.uses_classifier * _CLASSIFIER_IN_LOOP[first.classifier] * _growth(first, size)
    evolving = int(settings.get("population", 0)) * (int(settings.get("generations", 0)) + 1) * each
    descending = (int(settings.get("epochs", 0)) * _EPOCH + (entry.name == "moae-seeded") * _SEEDING) * network
    return classifying + evolving + descending


def _growth(point: Point, size: float) -> float:
    return (size**2 if point.classifier == "knn" else size) * (0.4 + 0.6 * point.dim / 21)
