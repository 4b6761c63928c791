"""The one scale on which a model's answer is put into words. The words follow from the chance of malignancy alone."""

from bisect import bisect_right

LEVELS = VERY_LOW, LOW, INTERMEDIATE, HIGH, VERY_HIGH = ("very low", "low", "intermediate", "high", "very high")
LEVELS_START_AT = (0, 10, 20, 50, 80)  # per cent


def level_of(chance: float) -> str:
    """The level of the chance as it is shown, in whole per cent, so that equal numbers never get different words."""
    return LEVELS[bisect_right(LEVELS_START_AT, round(100 * chance)) - 1]


def percent(chance: float) -> str:
    """Never 0% or 100%, since no model is certain."""
    whole = round(100 * chance)
    return "<1%" if whole < 1 else ">99%" if whole > 99 else f"{whole}%"
