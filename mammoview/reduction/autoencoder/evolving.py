"""The settings that the evolved auto-encoders share."""

from dataclasses import dataclass

from mammoview.classifiers.base import Classifier, ErrorRate
from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.reduction.autoencoder.base import AutoEncoder
from mammoview.reduction.autoencoder.problem import Problem


@dataclass(kw_only=True, eq=False, repr=False)
class Evolving(AutoEncoder):
    population: int = 200
    generations: int = 500
    n_jobs: int = 1


@dataclass(kw_only=True, eq=False, repr=False)
class EvolvingWithClassifier(Evolving):
    """`neighbors` and `penalty` are for the classifier that takes them."""

    supervised = True

    classifier: str = "knn"
    neighbors: int = 15
    penalty: float = 1.0

    def _error_rate(self, problem: Problem, *, only_held_out: bool = False) -> ErrorRate:
        entry = CLASSIFIERS[self.classifier]
        classifier: Classifier = entry.load()(**{one.name: getattr(self, one.name) for one in entry.parameters})
        return classifier.inner_error(problem.labels, problem.patients, problem.held_out, only=only_held_out)
