"""One look for each method and each class, wherever it is drawn."""

from collections.abc import Sequence

from mammoview.classifiers.catalog import CLASSIFIERS
from mammoview.core.labels import ASSESSMENTS, split_class
from mammoview.gui.plots.figure import SOLID, Style
from mammoview.gui.theme import ASSESSMENT_COLOURS
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS

# From the colour-blind-safe palettes of Okabe and Ito and of Paul Tol: those that show on both dark and white.
# No palette keeps sixteen colours apart for everyone, so colours that may be confused get different symbols.
_COLOURS = (
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#0077bb", "#c9b83a",
    "#aa4499", "#44aa99", "#ee6677", "#999933", "#8f7fe0", "#ee3377", "#77aadd", "#ee8866", "#66a61e", "#99b866",
)  # fmt: skip
_GREY = "#8c939e"
_SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star", "+", "x")
_DASHES = (SOLID, (5.0, 2.0), (1.5, 1.5), (6.0, 2.0, 1.5, 2.0), (10.0, 3.0))
_MOST_COMPARED = ("moae-seeded", "moae", "pca", "isomap", "lle", "lpp", "sr")  # they get the most distinct colours
_REDUCER_ORDER = tuple(dict.fromkeys((*_MOST_COMPARED, *REDUCERS.names)))


def nth_style(number: int) -> Style:
    return Style(_COLOURS[number % len(_COLOURS)], _SYMBOLS[number % len(_SYMBOLS)])


def reducer_style(reducer: str) -> Style:
    return Style(_GREY, "h") if reducer == NO_REDUCTION else nth_style(_REDUCER_ORDER.index(reducer))


def classifier_dashes(classifier: str) -> tuple[float, ...]:
    return _DASHES[CLASSIFIERS.names.index(classifier) % len(_DASHES)]


def class_styles(classes: Sequence[str]) -> list[Style]:
    """Assessments keep the colours that Review gives them; a class's density then shows in symbol and dashes."""
    if all(label in ASSESSMENT_COLOURS for label in classes):
        return [Style(ASSESSMENT_COLOURS[label], nth_style(number).symbol) for number, label in enumerate(classes)]
    pairs = [split_class(label) for label in classes]
    if not all(assessment in ASSESSMENTS for _, assessment in pairs):
        return [nth_style(number) for number in range(len(classes))]
    densities = {density: number for number, density in enumerate(dict(pairs))}
    return [
        Style(ASSESSMENT_COLOURS[assessment], nth_style(densities[density]).symbol, _DASHES[densities[density] % 5])
        for density, assessment in pairs
    ]
