"""A model's card in words, for the terminal and the window alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mammoview.features.catalog import FEATURE_SETS
from mammoview.models.model import FeatureModel, Model, ThreeHeadModel
from mammoview.reviews.suspicion import LEVELS, LEVELS_START_AT

SCORE_HEADER = ("", "Measure", "Value (95% interval)", "Cases")


@dataclass(frozen=True)
class CardSection:
    title: str
    lines: tuple[str, ...]


def score_rows(model: Model) -> list[tuple[str, str, str, str]]:
    """Under SCORE_HEADER. A group is named in its first row only."""
    scores = model.card.scores
    return [
        (
            "" if row and scores[row - 1].group == score.group else score.group,
            score.name,
            score.text,
            f"{score.cases:,}",
        )
        for row, score in enumerate(scores)
    ]


def sections(model: Model) -> list[CardSection]:
    """All but the scores."""
    card = model.card
    every = (
        CardSection("What each level of suspicion meant", tuple(_level_lines(model))),
        CardSection("Limits", card.limits),
        CardSection("Trained on", card.data),
        CardSection("Method", (*_method_lines(model), card.made_by)),
        CardSection("Credit and terms", tuple(card.credit.splitlines())),
    )
    return [section for section in every if section.lines]


def _level_lines(model: Model) -> Iterator[str]:
    for level, (start, end) in zip(LEVELS, pairwise((*LEVELS_START_AT, 101)), strict=True):
        if record := model.card.track_record.get(level):
            yield f"{level.capitalize()} ({start} to {end - 1}%): {record.cancers} of {record.masses} were cancer."


def _method_lines(model: Model) -> Iterator[str]:
    if not isinstance(model, FeatureModel):
        yield "A ConvNeXt network rates the ROI and grades the breast. Logistic regressions calibrate its outputs."
        return
    for head in model.heads:
        yield (
            f"{head.target.capitalize()} ({', '.join(head.classes)}): {len(head.feature_names):,} features"
            f"{_set_titles(head.sets)}; {head.pipeline.method.title}."
        )
    if isinstance(model, ThreeHeadModel):
        thresholds = model.malignancy.thresholds
        yield (
            f"`predict` calls an ROI normal with confidence below a {thresholds.normal_below:.1%} chance of a lesion. "
            f"It calls a lesion benign with confidence below a {thresholds.benign_below:.0%} chance of malignancy, and "
            f"malignant above {thresholds.malignant_above:.0%}. It marks every other call as uncertain."
        )
    yield _recipe_line(model)


def _set_titles(sets: Sequence[str]) -> str:
    return f" ({' + '.join(FEATURE_SETS[name].title for name in sets)})" if sets else ""


def _recipe_line(model: FeatureModel) -> str:
    if not (recipe := model.recipe):
        return "It does not know how its features were computed, so it predicts on feature tables only."
    return (
        f"Patches of {recipe.size} × {recipe.size} pixels, with a margin of {recipe.margin:.0%} on each side, at least "
        f"{recipe.minimum_mm:g} mm wide, {'normalised' if recipe.normalise else 'not normalised'}."
    )
