"""Writes the network as the ONNX file that ships. It stores its weights in 8 or 16 bits, and computes in 32."""

import io
import warnings

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from mammoview.features.deep.mammography.layout import ROI_SIZE, roi_zones
from mammoview.features.deep.mammography.session import Outputs
from training.network.architecture import WIDTHS, Network

STEPS = "/steps"  # after the name of a matrix in 8 bits: what one unit is worth in each of its columns


class Shipped(nn.Module):
    """One graph for films and ROIs. Its input `zones` says which tokens the linear heads average."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.grade = nn.Linear(2 * (2 * WIDTHS[1] + 3 * WIDTHS[2]), 1)

    def forward(self, grey: Tensor, zones: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        fine, middle, coarse = self.network.levels(grey)
        features, density = _means(coarse, zones), self.grade(self.texture(fine, middle, coarse, zones))
        return self.network.mapped(fine, coarse), features, self.network.classes(features), density

    @staticmethod
    def texture(fine: Tensor, middle: Tensor, coarse: Tensor, zones: Tensor) -> Tensor:
        """What density is graded from. The earlier levels' means and spreads tell more of it than the last level."""
        parts = [_means(coarse, zones)]
        for level, width, cells in ((fine, WIDTHS[1], 2), (middle, WIDTHS[2], 1)):
            level = functional.layer_norm(level.permute(0, 2, 3, 1), [width]).permute(0, 3, 1, 2)
            mean, square = (_means(functional.avg_pool2d(power, cells), zones) for power in (level, level * level))
            parts += [mean, (square - mean * mean).relu().sqrt()]
        return torch.cat(parts, dim=1)


def _means(tokens: Tensor, zones: Tensor) -> Tensor:
    return (zones @ tokens.flatten(2).transpose(1, 2)).flatten(1)


def as_onnx(shipped: Shipped) -> bytes:
    example = torch.zeros(1, 1, ROI_SIZE, ROI_SIZE), torch.from_numpy(roi_zones())[None]
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The tracing exporter, without folding, keeps every weight's name, so a training can start from the file.
        torch.onnx.export(
            shipped.eval(),
            example,
            stream,
            dynamo=False,
            opset_version=20,
            do_constant_folding=False,
            input_names=["grey", "zones"],
            output_names=list(Outputs._fields),
            dynamic_axes={"grey": {0: "images", 2: "rows", 3: "columns"}, "zones": {0: "images", 2: "tokens"}},
        )
    model = onnx.load_from_string(stream.getvalue())
    _narrow_weights(model.graph)
    onnx.checker.check_model(model)
    return model.SerializeToString()


def _narrow_weights(graph: onnx.GraphProto) -> None:
    """ONNX Runtime widens them again once, when it loads the file.

    Computing in 8 bits would be twice as fast, but its rounding makes a mirrored image score differently.
    """
    node, tensor = onnx.helper.make_node, onnx.numpy_helper.from_array
    transposing = {step.input[0]: step for step in graph.node if step.op_type == "Transpose"}
    wide = {weight.name: f"{weight.name}/32" for weight in graph.initializer}
    for step in graph.node:
        step.input[:] = [wide.get(name, name) for name in step.input]
    for weight in list(graph.initializer):
        name, values = weight.name, onnx.numpy_helper.to_array(weight)
        if name in transposing:  # a linear layer's matrix; these are nearly all of the weights
            steps = np.abs(values).max(axis=1) / 127
            weight.CopyFrom(tensor(np.rint(values.T / steps).astype(np.int8), name))
            graph.initializer.append(tensor(steps, name + STEPS))
            transposing[name].CopyFrom(node("Mul", [wide[name], name + STEPS], transposing[name].output))
        else:
            weight.CopyFrom(tensor(values.astype(np.float16), name))
        graph.node.insert(0, node("Cast", [name], [wide[name]], to=onnx.TensorProto.FLOAT))
