"""The reducers by name."""

from dataclasses import dataclass, replace
from importlib.util import find_spec

from mammoview.core.catalog import Catalog, Parameter
from mammoview.core.estimators import SCIKIT_LEARN, EstimatorEntry
from mammoview.core.literature import MOAE_PAPER

NO_REDUCTION = "none"
DEFAULT_REDUCER = "moae-seeded"


@dataclass(frozen=True, kw_only=True)
class ReducerEntry(EstimatorEntry):
    """Names a scikit-learn transformer, whose `n_components` (or `k`) is set to d."""

    uses_classifier: bool = False  # so it is fitted anew for each classifier
    nested: bool = False  # the first d columns of a larger fit equal a fit at d, so one fit serves every d
    has_front: bool = False
    quadratic: bool = False  # it holds a number for each pair of rows
    seconds: float = 0  # a fit on 1,000 rows of 70 features, for estimates; a network's cost follows from its budget


POPULATION = Parameter("population", "Population", "Networks in each generation.", 200, 4, 5000)
GENERATIONS = Parameter("generations", "Generations", "Rounds of selection and variation.", 500, 0, 100_000)
EPOCHS = Parameter("epochs", "Epochs", "Passes of gradient descent over the training rows.", 200, 1, 100_000)
ALPHA = Parameter("alpha", "Alpha", "The weight of MRE in the summed error; MCE gets the rest.", 0.5, 0, 1)
BOUND = Parameter("bound", "Weight bound", "Every weight and bias stays between plus and minus this.", 1.0, 0.01, 100)
STEPS = Parameter("steps", "Gradient steps", "Steps along a line of descent, over all generations.", 30, 0, 100_000)
CROSSOVER_RATE = Parameter("crossover_rate", "Crossover rate", "The chance that parents' genes are mixed.", 0.9, 0, 1)
MUTATED_GENES = Parameter("mutated_genes", "Mutated genes", "How many of a child's genes, on average.", 1.0, 0, 10_000)
_INDEX_HELP = "The distribution index: the higher, the nearer a child stays to its parents."
CROSSOVER = CROSSOVER_RATE, Parameter("crossover_index", "Crossover index", _INDEX_HELP, 20.0, 0, 1000)
MUTATION = MUTATED_GENES, Parameter("mutation_index", "Mutation index", _INDEX_HELP, 20.0, 0, 1000)
LAYERS = tuple(
    Parameter(f"layer_{number}", f"Layer {number}", "Units of this hidden layer; 0 gives the paper's.", 0, 0, 1000)
    for number in (1, 2, 3)
)
DECODER_UNITS = Parameter("decoder_units", "Decoder units", "Its Gaussian units; 0 suits them to d.", 0, 0, 1000)
GRAPH_NEIGHBORS = Parameter(
    "graph_neighbors", "Graph neighbours", "Nearest rows that each row is joined to.", 5, 1, 500
)
RIDGE = Parameter("ridge", "Ridge", "The penalty on the size of the regression's coefficients.", 0.1, 1e-9, 1e9)
LOCALITY = Parameter("locality", "Locality", "How fast the likeness of two rows falls with distance.", 0.5, 1e-3, 1e3)
KERNEL_RIDGE = Parameter("kernel_ridge", "Kernel ridge", "The penalty on the kernel regression.", 0.5, 1e-3, 1e6)
SHRINKAGE = Parameter(
    "shrinkage", "Shrinkage", "How far the features are taken as uncorrelated.", "auto", 1e-6, 1, ("auto",)
)
GAMMA = Parameter(
    "gamma",
    "Gamma",
    "How fast likeness falls with distance; auto is 1 / features.",
    "auto",
    1e-9,
    1e3,
    ("auto",),
    "auto",
)
_UMAP = ReducerEntry(
    name="umap",
    title="UMAP",
    summary="Uniform manifold approximation and projection: lays out the graph of nearest neighbours.",
    implementation="mammoview.reduction.manifold.optional_umap:UMAP",
    parameters=(
        replace(GRAPH_NEIGHBORS, default=15, minimum=2),
        Parameter("min_dist", "Least distance", "How closely rows may be packed in the code.", 0.1, 0, 1),
    ),
    seconds=4,
)

_CAI = "Cai D, He X, Han J (2007). Spectral regression for dimensionality reduction. Report UIUCDCS-R-2007-2856."
_ROWEIS = "Roweis S, Saul L (2000). Nonlinear dimensionality reduction by locally linear embedding. Science 290:2323-6."
_TENENBAUM = (
    "Tenenbaum JB, de Silva V, Langford JC (2000). A global geometric framework for nonlinear dimensionality "
    "reduction. Science 290:2319-23."
)
_AUTOENCODER = "mammoview.reduction.autoencoder"
_MANIFOLD = "mammoview.reduction.manifold"

REDUCERS = Catalog(
    "reducer",
    [
        ReducerEntry(
            name="moae-seeded",
            title="MOAE, seeded",
            summary="NSGA-II on reconstruction and classification error, started from PCA and a shrunk discriminant.",
            implementation=f"{_AUTOENCODER}.seeded.estimator:SeededMOAE",
            source=MOAE_PAPER,
            parameters=(
                replace(POPULATION, default=24),
                replace(GENERATIONS, default=15),
                STEPS,
                replace(CROSSOVER_RATE, default=0.5),
                replace(MUTATED_GENES, default=2.5),
                DECODER_UNITS,
            ),
            uses_classifier=True,
            has_front=True,
        ),
        ReducerEntry(
            name="moae",
            title="MOAE",
            summary="The paper's method: NSGA-II on reconstruction and classification error, from random weights.",
            implementation=f"{_AUTOENCODER}.moae:MOAE",
            source=MOAE_PAPER,
            parameters=(POPULATION, GENERATIONS, BOUND, *CROSSOVER, *MUTATION, *LAYERS),
            uses_classifier=True,
            has_front=True,
        ),
        ReducerEntry(
            name="aebp-1c",
            title="AEBP-1c",
            summary="An auto-encoder trained by back-propagation on reconstruction error.",
            implementation=f"{_AUTOENCODER}.backpropagation:AEBP1c",
            source=MOAE_PAPER,
            parameters=(EPOCHS, *LAYERS),
        ),
        ReducerEntry(
            name="aebp-2c",
            title="AEBP-2c",
            summary="An auto-encoder trained by back-propagation on the sum of both errors.",
            implementation=f"{_AUTOENCODER}.backpropagation:AEBP2c",
            source=MOAE_PAPER,
            parameters=(EPOCHS, ALPHA, *LAYERS),
        ),
        ReducerEntry(
            name="aeea-1c",
            title="AEEA-1c",
            summary="An auto-encoder evolved on reconstruction error.",
            implementation=f"{_AUTOENCODER}.aeea:AEEA1c",
            source=MOAE_PAPER,
            parameters=(POPULATION, GENERATIONS, BOUND, *CROSSOVER, *LAYERS),
        ),
        ReducerEntry(
            name="aeea-2c",
            title="AEEA-2c",
            summary="An auto-encoder evolved on the sum of both errors.",
            implementation=f"{_AUTOENCODER}.aeea:AEEA2c",
            source=MOAE_PAPER,
            parameters=(POPULATION, GENERATIONS, BOUND, ALPHA, *CROSSOVER, *LAYERS),
            uses_classifier=True,
        ),
        ReducerEntry(
            name="aerbm-1c",
            title="AERBM-1c",
            summary="An auto-encoder pre-trained as a stack of restricted Boltzmann machines.",
            implementation=f"{_AUTOENCODER}.pretraining:AERBM1c",
            source=MOAE_PAPER,
            parameters=(EPOCHS, *LAYERS),
        ),
        ReducerEntry(
            name="sdae-2c",
            title="SdAE-2c",
            summary="A stacked denoising auto-encoder: first reconstruction error, then classification error.",
            implementation=f"{_AUTOENCODER}.pretraining:SdAE2c",
            source=MOAE_PAPER,
            parameters=(EPOCHS, *LAYERS),
        ),
        ReducerEntry(
            name="pca",
            title="PCA",
            summary="Principal components: the directions of greatest variance.",
            implementation=f"{_MANIFOLD}.linear:PCA",
            nested=True,
            seconds=0.004,
        ),
        ReducerEntry(
            name="lpp",
            title="LPP",
            summary="Locality preserving projections: the directions along which neighbours stay close.",
            implementation=f"{_MANIFOLD}.linear:LPP",
            source="He X, Niyogi P (2003). Locality preserving projections. NIPS 16.",
            parameters=(GRAPH_NEIGHBORS,),
            nested=True,
            seconds=0.05,
        ),
        ReducerEntry(
            name="lle",
            title="LLE",
            summary="Locally linear embedding: each row stays the same blend of its neighbours.",
            implementation=f"{_MANIFOLD}.lle:LLE",
            source=_ROWEIS,
            parameters=(replace(GRAPH_NEIGHBORS, default=12),),
            nested=True,
            quadratic=True,
            seconds=0.3,
        ),
        ReducerEntry(
            name="isomap",
            title="Isomap",
            summary="Keeps the distances measured along the graph of nearest neighbours.",
            implementation=f"{_MANIFOLD}.isomap:Isomap",
            source=_TENENBAUM,
            parameters=(replace(GRAPH_NEIGHBORS, default=12),),
            nested=True,
            quadratic=True,
            seconds=0.4,
        ),
        ReducerEntry(
            name="sr",
            title="SR",
            summary="Spectral regression: a linear fit to the smoothest functions on the graph of neighbours.",
            implementation=f"{_MANIFOLD}.linear:SpectralRegression",
            source=_CAI,
            parameters=(GRAPH_NEIGHBORS, RIDGE),
            nested=True,
            seconds=0.25,
        ),
        ReducerEntry(
            name="sr-supervised",
            title="SR, supervised",
            summary="Spectral regression on the classes. It gives at most one dimension fewer than there are classes.",
            implementation=f"{_MANIFOLD}.linear:SupervisedSpectralRegression",
            source=_CAI,
            parameters=(RIDGE,),
            nested=True,
            seconds=0.004,
        ),
        ReducerEntry(
            name="sr-kernel",
            title="SR, kernel",
            summary="Supervised spectral regression with a Gaussian kernel, which can follow a curved border.",
            implementation=f"{_MANIFOLD}.kernel:KernelSpectralRegression",
            parameters=(LOCALITY, KERNEL_RIDGE),
            nested=True,
            quadratic=True,
            seconds=0.04,
        ),
        ReducerEntry(
            name="pls",
            title="PLS",
            summary="Partial least squares: the directions that vary most with the classes.",
            implementation=f"{_MANIFOLD}.supervised:PLS",
            source=SCIKIT_LEARN,
            nested=True,
            seconds=0.02,
        ),
        ReducerEntry(
            name="lda",
            title="LDA",
            summary="Shrunk linear discriminants. It gives at most one dimension fewer than there are classes.",
            implementation=f"{_MANIFOLD}.supervised:LDA",
            source=SCIKIT_LEARN,
            parameters=(SHRINKAGE,),
            nested=True,
            seconds=0.02,
        ),
        ReducerEntry(
            name="select",
            title="Best features",
            summary="The d features that part the classes best, each taken alone (ANOVA's F).",
            implementation=f"{_MANIFOLD}.supervised:BestFeatures",
            source=SCIKIT_LEARN,
            nested=True,
            seconds=0.003,
        ),
        ReducerEntry(
            name="kernel-pca",
            title="Kernel PCA",
            summary="Principal components of the rows' likenesses under a Gaussian kernel.",
            implementation="sklearn.decomposition:KernelPCA",
            source=SCIKIT_LEARN,
            parameters=(GAMMA,),
            fixed={"kernel": "rbf", "remove_zero_eig": True},
            nested=True,
            quadratic=True,
            seconds=0.15,
        ),
        *([_UMAP] if find_spec("umap") else []),
        ReducerEntry(
            name=NO_REDUCTION,
            title="No reduction",
            summary="All the features, standardised.",
            implementation=f"{_MANIFOLD}.linear:Identity",
            seconds=0.003,
        ),
    ],
    ReducerEntry.of_object,
)
