"""k nearest neighbours by Euclidean distance, each with one vote; 7 times as fast as scikit-learn's."""

import numpy as np

from mammoview.classifiers.base import Classifier, State
from mammoview.classifiers.catalog import NEIGHBORS
from mammoview.classifiers.inner_error import ErrorRate
from mammoview.core.errors import InputError
from mammoview.core.kernels import kernel
from mammoview.core.simd import (
    WIDTH,
    aligned_empty,
    any_lane,
    in_lanes,
    least_lane,
    load,
    maximum,
    minimum,
    padded,
    spread,
    store,
    where,
    with_bits,
)

MAX_INNER_ROWS = 20_000  # scoring one network takes time in their square, and cannot be stopped midway
_BLOCK = 4  # training rows compared at once with a lane of queries
_CHUNK = 64  # training rows whose distances wait in the nearest cache to be ranked
_NEVER = 2.0**126  # the distance of a row that may not vote
_FURTHEST = 1e12  # in units of the training rows' range; keeps squared distances finite in float32


class NearestNeighbors(Classifier):
    """A vote among the nearest training rows. Ties, of distance or of votes, go to the class that sorts first."""

    def __init__(self, neighbors: int = 15, class_weight: str | None = None) -> None:
        super().__init__(class_weight)
        self.neighbors = neighbors

    def _learn(self, columns: np.ndarray, labels: np.ndarray, classes: int) -> State:
        NEIGHBORS.parse(self.neighbors)
        centre = columns.mean(axis=1, keepdims=True)
        unit = np.array(2.0 ** np.frexp(np.abs(columns - centre).max())[1])
        return [centre, unit, ((columns - centre) / unit).astype(np.float32), labels]

    def _probabilities(self, state: State, columns: np.ndarray) -> np.ndarray:
        centre, unit, known, labels = state
        if known.shape != (len(columns), len(labels)) or not 0 <= labels.min() <= labels.max() < len(labels):
            raise ValueError("the training rows do not fit their labels or the features")
        queries = np.clip((columns - centre) / unit, -_FURTHEST, _FURTHEST)
        search = _Search(labels, np.zeros(len(labels)), self.neighbors)
        votes, _ = search.votes(in_lanes(known), in_lanes(queries), _one_row(np.ones(queries.shape[1])))
        return np.asarray(votes[: queries.shape[1]] / search.neighbors)

    def error_by_other_patients(self, labels: np.ndarray, patients: np.ndarray) -> ErrorRate:
        """A function from columns `in_lanes` to the error when each row's neighbours are all the other patients'."""
        if len(labels) > MAX_INNER_ROWS:
            raise InputError(
                f"With knn inside, an auto-encoder trains on at most {MAX_INNER_ROWS:,} rows, and there are "
                f"{len(labels):,}. Choose another classifier or reducer."
            )
        search = _Search(labels, patients, self.neighbors)

        def error_rate(columns: np.ndarray) -> float:
            if columns.shape[1] != padded(len(labels)):
                raise ValueError("the columns do not fit the labels")
            _, winners = search.votes(columns, columns, search.patients)
            return int(np.count_nonzero(winners[: len(labels)] != labels)) / len(labels)

        return error_rate


def _one_row(values: np.ndarray) -> np.ndarray:
    return in_lanes(values[np.newaxis])


class _Search:
    """A neighbour is one float32, its *key*: the squared distance, with the class in place of the lowest bits.

    The nearest neighbours are then found by minima alone, with no indices to carry along.
    """

    def __init__(self, labels: np.ndarray, patients: np.ndarray, neighbors: int) -> None:
        self.rows, self.classes = len(labels), int(labels.max()) + 1
        self.neighbors = min(int(NEIGHBORS.parse(neighbors)), self.rows)
        self.patients = _one_row(patients)
        self.class_mask = np.array([2 ** self.classes.bit_length() - 1], np.int32)
        self.class_bits = np.pad(labels.astype(np.int32), (0, padded(self.rows) - self.rows)).view(np.float32)
        self.floors = np.full(padded(self.rows), _NEVER, np.float32)
        self.floors[: self.rows] = np.finfo(np.float32).tiny

    def votes(
        self, known: np.ndarray, queries: np.ndarray, query_patients: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's votes for each class, and the class that wins."""
        keys = aligned_empty(self.neighbors, queries.shape[1])
        # Between the same rows each distance serves both ends, if only the nearest is wanted.
        mirror = queries is known and self.neighbors == 1
        class_mask, work = self.class_mask.view(np.float32), aligned_empty(_CHUNK + mirror * known.shape[1], WIDTH)
        _nearest_keys(
            known, self.patients, self.floors, self.class_bits, class_mask, queries, query_patients, keys, work
        )
        votes = np.zeros((queries.shape[1], self.classes), np.int16)
        winners = np.zeros(queries.shape[1], np.int64)
        _count_votes(keys, keys.view(np.int32), self.class_mask[0], votes, winners)
        return votes, winners


@kernel
def _nearest_keys(
    known: np.ndarray,
    patients: np.ndarray,
    floors: np.ndarray,
    class_bits: np.ndarray,
    class_mask: np.ndarray,
    queries: np.ndarray,
    query_patients: np.ndarray,
    keys: np.ndarray,
    work: np.ndarray,
) -> None:
    """`work` holds a chunk of distances, and then, if it has room, each known row's nearest among earlier queries."""
    features, rows = known.shape
    neighbors, query_count = keys.shape
    mirror = len(work) > _CHUNK
    for index in range(0, keys.size, WIDTH):
        store(keys, index, np.inf)
    for index in range(0, work.size, WIDTH):
        store(work, index, np.inf)
    for start in range(0, query_count, WIDTH):
        for first in range(start if mirror else 0, rows, _CHUNK):
            count = min(_CHUNK, rows - first)
            for offset in range(0, count, _BLOCK):
                row = first + offset
                a, b = spread(floors, row), spread(floors, row + 1)
                c, d = spread(floors, row + 2), spread(floors, row + 3)
                for feature in range(features):
                    query, at = load(queries, feature * query_count + start), feature * rows + row
                    gap = query - spread(known, at)
                    a += gap * gap
                    gap = query - spread(known, at + 1)
                    b += gap * gap
                    gap = query - spread(known, at + 2)
                    c += gap * gap
                    gap = query - spread(known, at + 3)
                    d += gap * gap
                store(work, offset * WIDTH, a)
                store(work, (offset + 1) * WIDTH, b)
                store(work, (offset + 2) * WIDTH, c)
                store(work, (offset + 3) * WIDTH, d)
            own_patients, mask = load(query_patients, start), spread(class_mask, 0)
            worst = load(keys, (neighbors - 1) * query_count + start)
            for offset in range(count):
                row = first + offset
                distance = where(own_patients == spread(patients, row), _NEVER, load(work, offset * WIDTH))
                key = with_bits(distance, mask, spread(class_bits, row))
                if mirror:
                    worst, at = minimum(worst, key), (_CHUNK + row) * WIDTH
                    if row >= start + WIDTH:  # so padding queries are offered to padding rows only
                        store(work, at, minimum(load(work, at), with_bits(distance, mask, load(class_bits, start))))
                elif any_lane(key < worst):
                    for rank in range(neighbors):
                        held = load(keys, rank * query_count + start)
                        worst, key = minimum(held, key), maximum(held, key)
                        store(keys, rank * query_count + start, worst)
            store(keys, (neighbors - 1) * query_count + start, worst)
        if mirror:
            for row in range(start, start + WIDTH):
                keys[0, row] = min(keys[0, row], least_lane(load(work, (_CHUNK + row) * WIDTH)))


@kernel(boundscheck=True)
def _count_votes(keys: np.ndarray, bits: np.ndarray, class_mask: int, votes: np.ndarray, winners: np.ndarray) -> None:
    for query in range(len(votes)):
        best = 0  # votes in the high bits and the class's complement in the low ones, so that a tie goes to the first
        for rank in range(len(keys)):
            if keys[rank, query] < _NEVER:
                label = bits[rank, query] & class_mask
                votes[query, label] += 1
                best = max(best, votes[query, label] * (class_mask + 1) + class_mask - label)
        winners[query] = class_mask - (best & class_mask)
