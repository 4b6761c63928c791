"""The five classifiers of the MOAE paper."""

from dataclasses import dataclass

from mammoview.core.catalog import Catalog, Entry, Parameter


@dataclass(frozen=True, kw_only=True)
class ClassifierEntry(Entry):
    """For estimates: the cost of 1,000 rows at d = 21, as an estimator and inside MOAE's loop."""

    seconds: float
    seconds_in_loop: float


NEIGHBORS = Parameter("neighbors", "Neighbours", "How many of the nearest training rows vote (k).", 15, 1, 1000)
PENALTY = Parameter(
    "penalty", "Penalty", "Strength of the L2 penalty on the weights; higher gives a smoother model.", 1.0, 1e-6, 1e6
)

CLASSIFIERS = Catalog(
    "classifier",
    [
        ClassifierEntry(
            name="knn",
            title="k-NN",
            summary="A vote among the nearest training rows.",
            implementation="mammoview.classifiers.knn:NearestNeighbors",
            parameters=(NEIGHBORS,),
            seconds=0.0015,
            seconds_in_loop=0.0012,
        ),
        ClassifierEntry(
            name="naive-bayes",
            title="Naive Bayes",
            summary="Independent Gaussian features within each class.",
            implementation="mammoview.classifiers.naive_bayes:NaiveBayes",
            seconds=0.001,
            seconds_in_loop=0.0004,
        ),
        ClassifierEntry(
            name="bayes-net",
            title="Bayes net",
            summary="Weka's default BayesNet: naive Bayes on features cut into bins by entropy.",
            implementation="mammoview.classifiers.bayes_net:BayesNet",
            seconds=0.0015,
            seconds_in_loop=0.0009,
        ),
        ClassifierEntry(
            name="j48",
            title="J48",
            summary="A pruned C4.5 decision tree, as Weka builds it.",
            implementation="mammoview.classifiers.j48:J48",
            seconds=0.006,
            seconds_in_loop=0.0036,
        ),
        ClassifierEntry(
            name="softmax",
            title="Softmax",
            summary="Multinomial logistic regression with an L2 penalty.",
            implementation="mammoview.classifiers.softmax:Softmax",
            parameters=(PENALTY,),
            seconds=0.005,
            seconds_in_loop=0.0014,
        ),
    ],
)
