"""Hand-made features of the whole breast, for its density: grey levels and texture, by depth below the skin."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import distance_transform_edt

from mammoview.features.feature_set import FeatureSet
from mammoview.features.scale_space import gaussian

_GRID = 128
_SCALED_SIDE = 256
_SCALES = (1, 2, 4, 8)
_ZONES = {"outer": (0.1, 0.3), "middle": (0.3, 0.6), "inner": (0.6, 1.0)}  # as shares of the greatest depth
_PERCENTILES = (5, 25, 50, 75, 95)
_TINY = 1e-4

Named = Iterator[tuple[str, float]]


def _features(breast: np.ndarray) -> Named:
    """`breast` has the chest wall on its left, and is 0 outside the tissue."""
    unit = len(breast) / _SCALED_SIDE
    inside = (breast > 0).astype(np.float32)
    cells = gaussian(inside, unit, _GRID) > 0.5
    depth = distance_transform_edt(np.pad(cells, ((1, 1), (0, 1))))[1:-1, :-1]
    depth /= max(depth.max(), 1)
    zones = {name: (near < depth) & (depth <= far) for name, (near, far) in _ZONES.items()}
    # Tissue is continued beyond its outline, or the outline would be the strongest texture.
    around = gaussian(breast, 4 * unit, len(breast)) / (gaussian(inside, 4 * unit, len(breast)) + _TINY)
    filled = np.where(inside, breast, around)

    grey = gaussian(filled, 2 * unit, _GRID)
    for zone, mask in {"whole": cells, **zones}.items():
        yield from _distribution(f"grey_{zone}", _within(grey, mask))
    for scale in _SCALES:
        y, x, yy, xy, xx = (gaussian(filled, scale * unit, _GRID, *o) for o in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2)))
        maps = np.stack([grey, np.sqrt(x * x + y * y), xx + yy, np.sqrt((xx - yy) ** 2 + 4 * xy * xy)])
        for zone, mask in zones.items():
            yield from ((f"{name}_s{scale}_{zone}", value) for name, value in _texture(*_within(maps, mask)))


def _within(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return image[..., mask] if mask.any() else np.zeros((*image.shape[:-2], 1))


def _distribution(name: str, greys: np.ndarray) -> Named:
    levels = np.percentile(greys, _PERCENTILES)
    yield from ((f"{name}_p{rank}", level) for rank, level in zip(_PERCENTILES, levels, strict=True))
    yield f"{name}_spread", np.log(greys.std() + 0.01)
    yield f"{name}_skew", np.tanh(_correlation(greys, (greys - greys.mean()) ** 2))
    yield f"{name}_bright_share", np.clip((greys - 0.6) / 0.2, 0, 1).mean()


def _texture(grey: np.ndarray, slope: np.ndarray, curvature: np.ndarray, elongation: np.ndarray) -> Named:
    bending = np.abs(curvature)
    mean_slope, mean_bending = slope.mean() + _TINY, bending.mean() + _TINY
    log_slope, log_bending = np.log(slope + _TINY), np.log(bending + elongation + _TINY)
    yield "slope", np.log(mean_slope)
    yield "slope_spread", log_slope.std()
    yield "roughness", np.log(mean_bending / mean_slope)
    yield "roughness_spread", log_bending.std()
    yield "lines", elongation.mean() / mean_bending
    # Fat shows bright strands on a dark ground, and dense tissue dark gaps in a bright one.
    yield "strands", (curvature < 0).mean()
    yield "strand_contrast", -(curvature * bending).mean() / ((bending**2).mean() + _TINY**2)
    yield "strand_lines", _correlation(elongation, -curvature)
    yield "slope_by_grey", _correlation(grey, log_slope)
    yield "roughness_by_grey", _correlation(grey, log_bending)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(((first - first.mean()) * (second - second.mean())).mean() / (first.std() * second.std() + _TINY**2))


def _compute(breasts: np.ndarray) -> np.ndarray:
    return np.array([[value for _, value in _features(breast)] for breast in breasts], np.float64)


_NAMES = tuple(f"breast_{name}" for name, _ in _features(np.zeros((_GRID, _GRID), np.float32)))
BREAST = FeatureSet(_NAMES, 1, _compute)
