"""The MOAE paper's network: four layers down to the code, and the same weights, transposed, back up."""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from mammoview.classifiers.lanes import WIDTH, aligned_zeros, exp2, filled, in_lanes, load, padded, spread, store
from mammoview.core.kernels import kernel

_BLOCK = 5  # units summed at once: their lanes fill the registers of an AVX2 processor
_LOG2_E = math.log2(math.e)


@dataclass(frozen=True)
class Layer:
    """Where a layer's weights and biases lie in a genome, and its input and output among the activations."""

    weight_genes: slice
    bias_genes: slice
    source: slice
    target: slice
    transposed: bool
    linear: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.target.stop - self.target.start, self.source.stop - self.source.start

    def weights(self, genome: np.ndarray) -> np.ndarray:
        """A view, (outputs, inputs)."""
        return genome[self.weight_genes].reshape(self.shape, order="F" if self.transposed else "C")


class Network:
    """The shape of a network. Its weights and biases are a *genome*: one flat float32 array of `genes` numbers.

    Data lies as `columns`, one row for each feature or unit.
    """

    def __init__(self, sizes: tuple[int, ...], *, linear_code: bool = True) -> None:
        """`sizes` are the widths from the input down to the code."""
        widths = (*sizes, *sizes[-2::-1])
        depth = len(sizes) - 1
        units = _consecutive(widths)
        genes = _consecutive((*(a * b for a, b in pairwise(sizes)), *widths[1:]))
        tied = genes[:depth] + genes[:depth][::-1]
        self.layers = [
            Layer(
                tied[i],
                genes[depth + i],
                units[i],
                units[i + 1],
                transposed=i >= depth,
                linear=linear_code and i == depth - 1,
            )
            for i in range(2 * depth)
        ]
        self.encoder, self.decoder = self.layers[:depth], self.layers[depth:]
        self.sizes, self.genes, self.units = sizes, genes[-1].stop, units[-1].stop
        self.code, self.output = units[depth], units[-1]
        self._plan = np.array([_kernel_row(layer) for layer in self.layers], np.int64)

    @classmethod
    def of_paper(cls, features: int, dim: int) -> "Network":
        return cls(
            (features, math.ceil(features * 6 / 5) + 15, math.ceil(features / 2) + 10, math.ceil(features / 4) + 5, dim)
        )

    def run(self, genome: np.ndarray, lanes: np.ndarray, rows: int) -> tuple[np.ndarray, float]:
        """From columns `in_lanes`, the codes, also in lanes, and the MRE (equation 1) of the `rows` real cases."""
        codes, errors = self._run(genome, lanes, aligned_zeros(self.units, WIDTH))
        return codes, float(errors[:rows].sum(dtype=np.float64)) / rows

    def activations(self, genome: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The value of every unit for every case."""
        activations = aligned_zeros(self.units, columns.shape[1])
        self._run(genome, in_lanes(columns), activations)
        return activations[:, : columns.shape[1]]

    def _run(self, genome: np.ndarray, lanes: np.ndarray, activations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if genome.shape != (self.genes,) or lanes.shape != (self.sizes[0], padded(lanes.shape[1])):
            raise ValueError("the weights or the data do not fit the network")
        results = aligned_zeros(self.sizes[-1] + 1, lanes.shape[1])
        _forward(self._plan, genome, lanes, activations, results)
        return results[:-1], results[-1]


def _consecutive(lengths: tuple[int, ...]) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(accumulate(lengths, initial=0))]


def _kernel_row(layer: Layer) -> tuple[int, ...]:
    outputs, inputs = layer.shape
    steps = (1, outputs) if layer.transposed else (inputs, 1)
    starts = (part.start for part in (layer.weight_genes, layer.bias_genes, layer.source, layer.target))
    return outputs, inputs, *steps, *starts, layer.linear


@kernel
def _forward(
    plan: np.ndarray, genome: np.ndarray, lanes: np.ndarray, activations: np.ndarray, results: np.ndarray
) -> None:
    """Fills `results` with each case's code and then its squared error.

    Sixteen cases at a time go through all the layers, so nothing leaves the cache. `activations` is used over and
    over if it is narrower than the data.
    """
    features, cases = lanes.shape
    units, stride = activations.shape
    dim = len(results) - 1
    for start in range(0, cases, WIDTH):
        column = start % stride
        for unit in range(features):
            store(activations, unit * stride + column, load(lanes, unit * cases + start))
        for layer in range(len(plan)):
            outputs, inputs, output_step, input_step = plan[layer, 0], plan[layer, 1], plan[layer, 2], plan[layer, 3]
            weights, biases, source, target = plan[layer, 4], plan[layer, 5], plan[layer, 6], plan[layer, 7]
            last = outputs - 1
            for i in range(0, outputs, _BLOCK):
                # A last block that is not full repeats the last unit.
                j, k, m, n = min(i + 1, last), min(i + 2, last), min(i + 3, last), min(i + 4, last)
                a, b, c = spread(genome, biases + i), spread(genome, biases + j), spread(genome, biases + k)
                d, e = spread(genome, biases + m), spread(genome, biases + n)
                for unit in range(inputs):
                    value, at = load(activations, (source + unit) * stride + column), weights + unit * input_step
                    a += value * spread(genome, at + i * output_step)
                    b += value * spread(genome, at + j * output_step)
                    c += value * spread(genome, at + k * output_step)
                    d += value * spread(genome, at + m * output_step)
                    e += value * spread(genome, at + n * output_step)
                store(activations, (target + i) * stride + column, a)
                store(activations, (target + j) * stride + column, b)
                store(activations, (target + k) * stride + column, c)
                store(activations, (target + m) * stride + column, d)
                store(activations, (target + n) * stride + column, e)
            for unit in range(outputs):
                at = (target + unit) * stride + column
                if plan[layer, 8]:
                    store(results, unit * cases + start, load(activations, at))
                else:
                    store(activations, at, 1.0 / (1.0 + exp2(load(activations, at) * -_LOG2_E)))
        error = filled(0.0)
        for unit in range(features):
            gap = load(activations, (units - features + unit) * stride + column) - load(lanes, unit * cases + start)
            error += gap * gap
        store(results, dim * cases + start, error)
