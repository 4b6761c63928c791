"""Whole scikit-learn estimators as bytes, through skops, which rebuilds listed types only and runs no stored code."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from mammoview.core.formats import MAX_UNPACKED_BYTES, unpacked_bytes

# skops itself accepts scikit-learn's estimators, arrays and plain containers. These are added to them.
_TREE = "sklearn.tree._tree.Tree"
_BOOSTED_TREE = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"
_ADDED_TYPES = (
    _TREE,
    _BOOSTED_TREE,
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "mammoview.classifiers.softmax.Softmax",
    "mammoview.classifiers.svm.SVM",
)


def as_bytes(estimator: Any) -> np.ndarray:
    """Raises ValueError or TypeError for an estimator that `from_bytes` would refuse."""
    from skops import io as skops

    content = np.frombuffer(skops.dumps(estimator, compression=zipfile.ZIP_DEFLATED), np.uint8)
    from_bytes(content)
    return content


def from_bytes(content: np.ndarray) -> Any:
    from skops import io as skops

    data = content.tobytes()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if unpacked_bytes(archive) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it takes over {MAX_UNPACKED_BYTES >> 20:,} MB")
    if foreign := sorted(set(skops.get_untrusted_types(data=data)) - set(_ADDED_TYPES)):
        raise ValueError(f"it holds {', '.join(foreign)}, which a model file may not")
    estimator = skops.loads(data, trusted=list(_ADDED_TYPES))
    for part, features in _parts(estimator, 0, set()):
        if not _is_sound(part, features):
            raise ValueError(f"the arrays of its {type(part).__name__} do not fit each other")
    return estimator


def _parts(value: Any, features: int, seen: set[int]) -> Iterator[tuple[Any, int]]:
    """Each object within the value, with the number of features that the estimator round it takes."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        inner = list(value.flat) if value.dtype == object else []
    elif isinstance(value, list | tuple | dict):
        inner = list(value.values() if isinstance(value, dict) else value)
    else:
        attributes = getattr(value, "__dict__", {})
        own = attributes.get("n_features_in_", features)
        # A forest checks the width of new rows once, for all its trees.
        features = min(own, features) if features and hasattr(value, "tree_") else own
        inner = list(attributes.values())
        yield value, features
    for part in inner:
        yield from _parts(part, features, seen)


def _is_sound(part: Any, features: int) -> bool:
    """Whether the indices that scikit-learn's compiled code follows without a check stay inside their arrays."""
    kind = f"{type(part).__module__}.{type(part).__name__}"
    if kind == _TREE:
        if not 0 < part.node_count <= part.capacity:
            return False
        return _leads_down(part.children_left == -1, part.children_left, part.children_right, part.feature, features)
    if kind == _BOOSTED_TREE:
        nodes = part.nodes
        links = nodes["left"], nodes["right"], nodes["feature_idx"]
        return len(nodes) > 0 and not nodes["is_categorical"].any() and _leads_down(nodes["is_leaf"], *links, features)
    if kind.startswith("sklearn.svm") and hasattr(part, "_dual_coef_"):
        counts, vectors = part._n_support, len(part.support_)
        shapes = part.support_vectors_.shape, part._dual_coef_.shape, part._intercept_.shape
        pairs = len(counts) * (len(counts) - 1) // 2
        return shapes == ((vectors, features), (len(counts) - 1, vectors), (pairs,)) and bool(counts.min() >= 0)
    return True


def _leads_down(is_leaf: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, features: int) -> bool:
    children_follow = (np.minimum(left, right) > np.arange(len(left))) & (np.maximum(left, right) < len(left))
    return bool((is_leaf.astype(bool) | (children_follow & (feature >= 0) & (feature < features))).all())
