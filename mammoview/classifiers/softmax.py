"""Multinomial logistic regression with an L2 penalty, solved by preconditioned L-BFGS.

Inside an auto-encoder's search it is 16 times as fast as scikit-learn's.
"""

from typing import Any

import numpy as np

from mammoview.classifiers.base import Classifier, State, from_logarithms
from mammoview.classifiers.catalog import AUTO, PENALTY
from mammoview.core.kernels import kernel
from mammoview.validation.folds import numbered, patient_folds

_MEMORY = 10
_MAX_STEPS = 500
_TOLERANCE = 1e-8  # of the loss for each row that one more step is expected to remove
_TYPICAL_CURVATURE = 0.1  # p(1 - p), which the preconditioner must guess
_UNTUNED_PENALTY = 1.0
_TUNING_FOLDS = 4
_TUNING_TOLERANCE = 1e-5
_PENALTY_STEP, _PENALTY_STEPS = 4.0, range(-7, 4)  # powers of the step, times the features' total variance
_LEAST_GAIN = 2e-4


class Softmax(Classifier):
    """The model of scikit-learn's `LogisticRegression(C=1 / penalty)`. The intercepts are not penalised.

    With `penalty="auto"`, inner folds by patient choose it, and `penalty_` tells their choice.
    """

    def __init__(self, penalty: float | str = 1.0, class_weight: str | None = None) -> None:
        super().__init__(class_weight)
        self.penalty = penalty

    @property
    def coef_(self) -> np.ndarray:
        """One row for each class, also where there are two."""
        return self.state_[0]

    @property
    def intercept_(self) -> np.ndarray:
        return self.state_[1]

    def _fit(self, columns: np.ndarray, labels: np.ndarray, patients: Any) -> State:
        penalty = PENALTY.parse(self.penalty)
        self.penalty_ = _tuned_penalty(columns, labels, patients) if penalty == AUTO else float(penalty)
        return _solve(columns, labels, len(self.classes_), self.penalty_)

    def _learn(self, columns: np.ndarray, labels: np.ndarray, classes: int) -> State:
        penalty = PENALTY.parse(self.penalty)
        return _solve(columns, labels, classes, _UNTUNED_PENALTY if penalty == AUTO else float(penalty))

    def _probabilities(self, state: State, columns: np.ndarray) -> np.ndarray:
        weights, intercepts = state
        return from_logarithms(weights @ columns + intercepts[:, np.newaxis])


def _solve(columns: np.ndarray, labels: np.ndarray, classes: int, penalty: float) -> State:
    penalty *= 2 if classes == 2 else 1  # each of the two weight vectors is then half of the usual single one
    centre = columns.mean(axis=1)
    centred, basis = columns - centre[:, np.newaxis], None
    if len(columns) > 2 * len(labels):  # the best weights are a blend of the rows, so fewer unknowns will do
        basis, centred = np.linalg.qr(centred)
    design = np.vstack([centred, np.ones(len(labels))])
    curvature = _TYPICAL_CURVATURE * (design @ design.T)
    np.fill_diagonal(curvature, curvature.diagonal() * (1 + 1e-9) + penalty)  # invertible despite equal columns
    solution = np.zeros((classes, len(design)))
    _minimise(design, labels, penalty, np.linalg.inv(curvature), _TOLERANCE, solution)
    weights = solution[:, :-1].copy() if basis is None else solution[:, :-1] @ basis.T
    return [weights, solution[:, -1] - weights @ centre]


def _tuned_penalty(columns: np.ndarray, labels: np.ndarray, patients: Any) -> float:
    """The penalty with the least cross-entropy on inner folds, found by walking downhill from a usual one."""
    owners, classes = numbered(patients), int(labels.max()) + 1
    centred = columns - columns.mean(axis=1, keepdims=True)
    variance = float(np.square(centred).sum()) / len(labels)
    if owners.max() < _TUNING_FOLDS or not 0 < variance < np.inf:
        return _UNTUNED_PENALTY
    # Along the principal axes, a diagonal serves as the preconditioner of every fold and penalty.
    if len(centred) > len(labels):
        centred = np.linalg.qr(centred, mode="r")
    design = np.vstack([np.linalg.eigh(centred @ centred.T)[1].T @ centred / variance**0.5, np.ones(len(labels))])
    curvature = _TYPICAL_CURVATURE * np.square(design).sum(axis=1)
    folds = patient_folds(labels, owners, _TUNING_FOLDS, 0)
    parts = [(design.compress(folds != fold, axis=1), folds == fold) for fold in range(_TUNING_FOLDS)]
    solutions, losses = np.zeros((_TUNING_FOLDS, classes, len(design))), {}

    def loss(step: int) -> float:
        if step not in losses:
            penalty, scores = _PENALTY_STEP**step * (2 if classes == 2 else 1), np.empty((classes, len(labels)))
            preconditioner = np.diag(1 / (curvature + penalty))
            for (known, tested), solution in zip(parts, solutions, strict=True):  # each starts from its last solution
                _minimise(known, labels[~tested], penalty, preconditioner, _TUNING_TOLERANCE, solution)
                scores[:, tested] = solution @ design[:, tested]
            losses[step] = -np.log(from_logarithms(scores)[np.arange(len(labels)), labels] + 1e-6).mean()
        return float(losses[step])

    best = -1
    for direction in (1, -1):
        while best + direction in _PENALTY_STEPS and loss(best + direction) < loss(best) - _LEAST_GAIN:
            best += direction
    below, here, above = loss(best - 1), loss(best), loss(best + 1)
    shift = (below - above) / (2 * (below - 2 * here + above)) if here < min(below, above) else 0  # a parabola's foot
    return float(variance * _PENALTY_STEP ** (best + shift))


@kernel
def _loss(design: np.ndarray, labels: np.ndarray, penalty: float, weights: np.ndarray, gradient: np.ndarray) -> float:
    """The penalised cross-entropy. Fills in its gradient."""
    classes, features = weights.shape
    scores = np.dot(weights, design)
    loss = 0.0
    for row in range(len(labels)):
        highest, total = -np.inf, 0.0
        for label in range(classes):
            highest = max(highest, scores[label, row])
        loss += highest - scores[labels[row], row]
        for label in range(classes):
            scores[label, row] = np.exp(scores[label, row] - highest)
            total += scores[label, row]
        loss += np.log(total)
        share = 1 / total
        for label in range(classes):
            scores[label, row] *= share
        scores[labels[row], row] -= 1
    np.dot(scores, design.T, gradient)
    for label in range(classes):
        for feature in range(features - 1):
            loss += 0.5 * penalty * weights[label, feature] ** 2
            gradient[label, feature] += penalty * weights[label, feature]
    return loss


@kernel(fastmath=True)
def _inner(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            total += a[i, j] * b[i, j]
    return total


@kernel
def _combine(result: np.ndarray, a: np.ndarray, factor: float, b: np.ndarray) -> None:
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            result[i, j] = a[i, j] + factor * b[i, j]


@kernel
def _minimise(
    design: np.ndarray,
    labels: np.ndarray,
    penalty: float,
    preconditioner: np.ndarray,
    tolerance: float,
    weights: np.ndarray,
) -> None:
    """L-BFGS (Nocedal and Wright, algorithms 7.4 and 7.5) with a backtracking search."""
    memory = np.zeros((2, _MEMORY, weights.shape[0], weights.shape[1]))
    moves, changes = memory[0], memory[1]
    work = np.zeros((4, weights.shape[0], weights.shape[1]))
    gradient, trial, trial_gradient, rest = work[0], work[1], work[2], work[3]
    factors = np.zeros(_MEMORY)
    loss, scale = _loss(design, labels, penalty, weights, gradient), 1.0
    for step in range(_MAX_STEPS):
        oldest = max(step - _MEMORY, 0)
        _combine(rest, gradient, 0.0, gradient)
        for past in range(step - 1, oldest - 1, -1):
            slot = past % _MEMORY
            factors[slot] = _inner(moves[slot], rest) / _inner(moves[slot], changes[slot])
            _combine(rest, rest, -factors[slot], changes[slot])
        uphill = np.dot(rest, preconditioner)
        _combine(uphill, uphill, scale - 1, uphill)
        for past in range(oldest, step):
            slot = past % _MEMORY
            factor = factors[slot] - _inner(changes[slot], uphill) / _inner(moves[slot], changes[slot])
            _combine(uphill, uphill, factor, moves[slot])
        slope, length = _inner(gradient, uphill), 1.0
        while True:
            if not length * slope > tolerance * len(labels):
                return
            _combine(trial, weights, -length, uphill)
            trial_loss = _loss(design, labels, penalty, trial, trial_gradient)
            if trial_loss <= loss - 1e-4 * length * slope:
                break
            length /= 2
        move, change = moves[step % _MEMORY], changes[step % _MEMORY]
        _combine(move, trial, -1.0, weights)
        _combine(change, trial_gradient, -1.0, gradient)
        _combine(weights, trial, 0.0, trial)
        gradient, trial_gradient, loss = trial_gradient, gradient, trial_loss
        scale = _inner(move, change) / _inner(change, np.dot(change, preconditioner))
