"""The five classifiers of the MOAE paper."""

from mammoview.core.catalog import Catalog, Entry, Parameter

NEIGHBORS = Parameter("neighbors", "Neighbours", "How many of the nearest training rows vote (k).", 15, 1, 1000)
PENALTY = Parameter(
    "penalty", "Penalty", "Strength of the L2 penalty on the weights; higher gives a smoother model.", 1.0, 1e-6, 1e6
)

CLASSIFIERS: Catalog[Entry] = Catalog(
    "classifier",
    [
        Entry(
            name="knn",
            title="k-NN",
            summary="A vote among the nearest training rows.",
            implementation="mammoview.classifiers.knn:NearestNeighbors",
            parameters=(NEIGHBORS,),
        ),
        Entry(
            name="naive-bayes",
            title="Naive Bayes",
            summary="Independent Gaussian features within each class.",
            implementation="mammoview.classifiers.naive_bayes:NaiveBayes",
        ),
        Entry(
            name="bayes-net",
            title="Bayes net",
            summary="Weka's default BayesNet: naive Bayes on features cut into bins by entropy.",
            implementation="mammoview.classifiers.bayes_net:BayesNet",
        ),
        Entry(
            name="j48",
            title="J48",
            summary="A pruned C4.5 decision tree, as Weka builds it.",
            implementation="mammoview.classifiers.j48:J48",
        ),
        Entry(
            name="softmax",
            title="Softmax",
            summary="Multinomial logistic regression with an L2 penalty.",
            implementation="mammoview.classifiers.softmax:Softmax",
            parameters=(PENALTY,),
        ),
    ],
)
