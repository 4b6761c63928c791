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
LIGHT_SETS = ("breast", "lesion-crops")
DEEP_SETS = ("breast-deep", "lesion-crops", "deep-turns")
_PENALTY_FOR_EACH_FEATURE = {DENSITY: 0.25, ABNORMAL: 0.08, MALIGNANT: 0.3}
_MOST_KERNEL_FEATURES = 500
# The codes of the training rows are all but separable, and the penalty keeps the softmax from believing that.
_KERNELS = {
    DENSITY: Method("sr-kernel", 3, "softmax", {"locality": 0.3, "kernel_ridge": 0.3, "penalty": 300}),
    ABNORMAL: Method("sr-kernel", 1, "softmax", {"locality": 0.5, "kernel_ridge": 0.5, "penalty": 1000}),
}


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
    """Few features gain from a curved border. Many need none, and a kernel would fill the model's file with them."""
    features = sum(len(FEATURE_SETS[name].load().names) for name in sets)
    if target in _KERNELS and features <= _MOST_KERNEL_FEATURES:
        return _KERNELS[target]
    return Method(NO_REDUCTION, None, "softmax", {"penalty": round(_PENALTY_FOR_EACH_FEATURE[target] * features, 1)})
