"""What a three-head model is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mammoview.core.errors import InputError
from mammoview.core.labels import ABNORMAL, MALIGNANT
from mammoview.features.catalog import FEATURE_SETS
from mammoview.features.weights import find_weights
from mammoview.imaging.recipe import Recipe
from mammoview.models.method import Method
from mammoview.models.model import DENSITY
from mammoview.reduction.catalog import NO_REDUCTION

MIN_FOLDS = 3  # a calibration is fitted on folds that are themselves held out
RECIPE = Recipe(margin=0.5, minimum_mm=16)
LIGHT_SETS = ("breast", "lesion")
DEEP_SETS = ("breast-deep", "lesion", "deep-turns")


@dataclass(frozen=True)
class Plan:
    breast_sets: tuple[str, ...]
    roi_sets: tuple[str, ...]
    methods: Mapping[str, Method]  # by target
    recipe: Recipe = RECIPE
    folds: int = 5

    def __post_init__(self) -> None:
        if self.folds < MIN_FOLDS:
            raise InputError(f"A three-head model needs at least {MIN_FOLDS} folds, not {self.folds}.")


def usual_plan(sets: Sequence[str] | None = None) -> Plan:
    """That of the bundled models, with these feature sets in place of its own."""
    sets = sets or (DEEP_SETS if find_weights() else LIGHT_SETS)
    usual = DEEP_SETS if any(FEATURE_SETS[name].needs_weights for name in sets) else LIGHT_SETS
    breast_sets, roi_sets = (_taking(kind, sets) or _taking(kind, usual) for kind in ("breast", "roi"))
    inputs = {DENSITY: breast_sets, ABNORMAL: roi_sets, MALIGNANT: roi_sets}
    return Plan(breast_sets, roi_sets, {target: _method(target, its_sets) for target, its_sets in inputs.items()})


def _taking(kind: str, sets: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in sets if FEATURE_SETS[name].input == kind)


def _method(target: str, sets: Sequence[str]) -> Method:
    features = sum(len(FEATURE_SETS[name].load().names) for name in sets)
    return Method(NO_REDUCTION, None, "softmax", {"penalty": _PENALTY_A_FEATURE[target] * features})


_PENALTY_A_FEATURE = {DENSITY: 0.2, ABNORMAL: 0.1, MALIGNANT: 0.2}
