"""One look for each method and each class, wherever it is drawn."""

from collections.abc import Sequence

from mammoview.core.labels import ASSESSMENT_COLOURS, ASSESSMENTS, split_class
from mammoview.figures.figure import SOLID, Style
from mammoview.reduction.catalog import NO_REDUCTION, REDUCERS

# From the colour-blind-safe palettes of Okabe and Ito and of Paul Tol: those that show on both dark and white.
# No palette keeps so many colours apart for everyone, so colours that may be confused get different symbols.
_COLOURS = (
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#0077bb", "#ccbb44", "#aa4499",
    "#44aa99", "#ee6677", "#999933", "#77aadd", "#ee3377", "#228833", "#ee8866", "#33bbee",
)  # fmt: skip
_GREY = "#8c939e"
_SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star", "+", "x")
_DASHES = (SOLID, (4.0, 2.0), (1.3, 1.5), (5.0, 1.5, 1.3, 1.5), (8.0, 2.5))
# These get the most distinct colours.
_MOST_COMPARED = ("moae-seeded", "moae", "pca", "isomap", "lle", "lpp", "sr", "sr-supervised")


def nth_style(number: int) -> Style:
    return Style(_COLOURS[number % len(_COLOURS)], _SYMBOLS[number % len(_SYMBOLS)])


def reducer_style(reducer: str) -> Style:
    order = list(dict.fromkeys((*_MOST_COMPARED, *REDUCERS.names, reducer)))
    return Style(_GREY, "h") if reducer == NO_REDUCTION else nth_style(order.index(reducer))


def nth_dashes(number: int) -> tuple[float, ...]:
    return _DASHES[number % len(_DASHES)]


def class_styles(classes: Sequence[str]) -> list[Style]:
    """A style for each class: the colour that Review gives its assessment, and a symbol for its density."""
    if all(label in ASSESSMENT_COLOURS for label in classes):
        return [Style(ASSESSMENT_COLOURS[label], nth_style(number).symbol) for number, label in enumerate(classes)]
    pairs = [split_class(label) for label in classes]
    if not all(assessment in ASSESSMENTS for _, assessment in pairs):
        return [nth_style(number) for number in range(len(classes))]
    densities = {density: number for number, density in enumerate(dict(pairs))}
    return [
        Style(ASSESSMENT_COLOURS[assessment], nth_style(densities[density]).symbol, nth_dashes(densities[density]))
        for density, assessment in pairs
    ]
