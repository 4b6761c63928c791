"""Gathers possible specks into clusters, and scores those. Places are in millimetres."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import expit

from mammoview.imaging.tones import Floats, Mask

_REACH_MM = 3.5  # over which specks speak for each other
_LINK_MM = 5.0  # the widest gap within a cluster
_APART_MM = 8.0  # the narrowest between two
_COUNTED_LOGIT, _SURE_LOGIT = -1.0, 2.5
_FRINGE = 0.3  # of the evidence at a cluster's heart
# Fitted to normal films, so that about 0.3 (1 / score - 1) false marks a film score higher.
_FILM_EVIDENCE, _STEEPNESS = 6.0, 2.7
_LEAST_SCORE = 0.06
_HEART_MM, _HEART_EDGE_MM, _CENTRING_STEPS = 7.5, 1.3, 10
_MARGIN_MM = 1.0


class Group(NamedTuple):
    members: NDArray[np.intp]  # its specks, by index
    score: float
    corners: NDArray[np.float64]  # of its box: the top left, and the bottom right


def best_score(millimetres: NDArray[np.float64], logits: Floats) -> float:
    """The score of the likeliest cluster, however low."""
    return _score(_evidence(millimetres, logits).max(initial=0))


def _evidence(millimetres: NDArray[np.float64], logits: Floats) -> NDArray[np.float64]:
    """For each speck, how much it and its neighbours speak for a cluster."""
    tree = KDTree(millimetres)
    pairs = tree.sparse_distance_matrix(tree, 2.5 * _REACH_MM, output_type="ndarray")
    weights = _weights(logits)[pairs["j"]] * np.exp(-0.5 * (pairs["v"] / _REACH_MM) ** 2)
    return np.asarray(np.bincount(pairs["i"], weights, len(logits)), np.float64)


def _weights(logits: Floats) -> Floats:
    """No speck counts for more than a sure one."""
    return np.asarray(np.logaddexp(0, np.minimum(logits, _SURE_LOGIT)))


def group_specks(millimetres: NDArray[np.float64], logits: Floats) -> list[Group]:
    """The clusters, the likeliest first."""
    evidence = _evidence(millimetres, logits)
    tree, free, groups = KDTree(millimetres), np.ones(len(logits), bool), []
    for seed in np.argsort(-evidence, kind="stable"):
        if (score := _score(evidence[seed])) < _LEAST_SCORE:
            break
        if not free[seed]:
            continue
        eligible = free & (logits > _COUNTED_LOGIT) & (evidence >= _FRINGE * evidence[seed])
        members, reached = np.zeros_like(free), np.array([seed])
        while len(reached := _near(tree, reached, _LINK_MM, eligible & ~members)):
            members[reached] = True
        indices = np.flatnonzero(members) if members.any() else np.array([seed])
        free[_near(tree, indices, _APART_MM, free)] = False
        support = np.minimum(evidence / evidence[seed], 1)
        groups.append(Group(indices, score, _corners(millimetres, indices, _weights(logits), support)))
    return groups


def _corners(
    millimetres: NDArray[np.float64], members: NDArray[np.intp], weights: Floats, support: NDArray[np.float64]
) -> NDArray[np.float64]:
    """A box from the specks' weighted mean and spread. One round the outermost would jump as faint ones come and go.

    Specks just beyond the cluster count too, so it matters little whether they were linked to it.
    """
    gaps = cdist(millimetres, millimetres[members]).min(axis=1)
    shares = weights * support * np.interp(gaps, (_LINK_MM, _APART_MM), (1, 0))
    pulls = weights * np.interp(gaps, (_APART_MM, 1.5 * _APART_MM), (1, 0))
    centre = np.average(millimetres, axis=0, weights=shares)
    for _ in range(_CENTRING_STEPS):
        central = expit((_HEART_MM - np.hypot(*(millimetres - centre).T)) / _HEART_EDGE_MM)
        centre = np.average(millimetres, axis=0, weights=pulls * central)
    half = 2 * np.sqrt(np.average((millimetres - centre) ** 2, axis=0, weights=shares)) + _MARGIN_MM
    return np.array([centre - half, centre + half])


def _near(tree: KDTree, indices: NDArray[np.intp], distance_mm: float, among: Mask) -> NDArray[np.intp]:
    near = np.unique(np.concatenate(tree.query_ball_point(tree.data[indices], distance_mm)))
    return np.asarray(near[among[near]])


def _score(evidence: float) -> float:
    return float(expit(_STEEPNESS * math.log(evidence / _FILM_EVIDENCE))) if evidence else 0.0
