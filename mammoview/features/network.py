"""DINOv2-small (Oquab et al., 2023) as ONNX graphs, built from the publisher's weights.

Each transformer block is a graph of its own. ONNX Runtime holds the GIL while it loads a graph, and one block takes
too short a time for the window to notice.
"""

import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from mammoview.features.weights import checked_weights

WIDTH = 384
TOKEN_PIXELS = 14
BLOCKS = 12
_HEADS = 6
_TRAINED_GRID = 37
_NORM_EPSILON = 1e-6
_COLOUR_MEANS = np.array([0.485, 0.456, 0.406], np.float32)
_COLOUR_DEVIATIONS = np.array([0.229, 0.224, 0.225], np.float32)
_loading = threading.Lock()


def tokens_of(image: np.ndarray, side: int, blocks: int) -> np.ndarray:
    """The grid's tokens after so many blocks, row by row, each with zero mean and unit variance."""
    *_, tokens = block_outputs(image[None], side, blocks)
    grid = tokens[0, 1:]
    return np.asarray((grid - grid.mean(axis=1, keepdims=True)) / grid.std(axis=1, keepdims=True))


def block_outputs(images: np.ndarray, side: int, blocks: int = BLOCKS) -> Iterator[np.ndarray]:
    """The tokens after each block, as (image, token, WIDTH): the class token, then the grid row by row.

    `images` are grey, in 0..1, and are resampled to `side` pixels, a multiple of TOKEN_PIXELS.
    """
    with _loading:
        sessions = [_embedding(side), *map(_block, range(blocks))]
    tokens = sessions[0].run(None, {"input": np.ascontiguousarray(images[:, None], np.float32)})[0]
    for session in sessions[1:]:
        tokens = session.run(None, {"input": tokens})[0]
        yield tokens


class _Graph:
    """Collects nodes. An input is the name of an earlier result, or an array that becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, list(map(self._name, inputs)), [output], **attributes))
        return output

    def session(self, output: str, input_shape: list[int | str]) -> Any:
        graph = helper.make_graph(
            self._nodes,
            "dinov2",
            [helper.make_tensor_value_info("input", TensorProto.FLOAT, input_shape)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["images", "tokens", WIDTH])],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # thirteen arenas would each keep their largest batch
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])

    def _name(self, value: str | np.ndarray) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name


@cache
def _weights_path() -> Path:
    return checked_weights()


def _tensors(prefix: str) -> dict[str, np.ndarray]:
    with safe_open(_weights_path(), "numpy") as stored:
        names = [name for name in stored.keys() if name.startswith(prefix)]  # noqa: SIM118 (not a dict)
        return {name.removeprefix(prefix): stored.get_tensor(name) for name in names}


@cache
def _embedding(side: int) -> Any:
    weights, node, grid = _tensors("embeddings."), _Graph(), side // TOKEN_PIXELS
    # A grey image is three equal channels, so they and their normalisation fold into one kernel.
    colour_kernel = weights["patch_embeddings.projection.weight"] / _COLOUR_DEVIATIONS[:, None, None]
    bias = weights["patch_embeddings.projection.bias"] - colour_kernel.sum(axis=(2, 3)) @ _COLOUR_MEANS
    square = np.array([side, side])
    image = node("Resize", "input", "", "", square, axes=[2, 3], mode="linear", antialias=1, exclude_outside=1)
    tokens = node("Conv", image, colour_kernel.sum(axis=1, keepdims=True), bias, strides=[TOKEN_PIXELS] * 2)

    positions = weights["position_embeddings"][0]
    trained = positions[1:].T.reshape(1, WIDTH, _TRAINED_GRID, _TRAINED_GRID)
    tokens = node("Add", tokens, node("Resize", trained, "", "", np.array([1, WIDTH, grid, grid]), mode="cubic"))
    tokens = node("Transpose", node("Reshape", tokens, np.array([0, WIDTH, -1])), perm=[0, 2, 1])
    first = np.zeros((grid * grid + 1, WIDTH), np.float32)
    first[0] = weights["cls_token"][0, 0] + positions[0]
    tokens = node("Add", node("Pad", tokens, np.array([0, 1, 0, 0, 0, 0])), first)
    return node.session(tokens, ["images", 1, "rows", "columns"])


@cache
def _block(index: int) -> Any:
    weights, node = _tensors(f"encoder.layer.{index}."), _Graph()

    def normalise(tokens: str, name: str) -> str:
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return node("LayerNormalization", tokens, scale, shift, epsilon=_NORM_EPSILON)

    def linear(tokens: str, name: str, gain: float | np.ndarray = 1.0) -> str:
        return node("Add", node("MatMul", tokens, weights[f"{name}.weight"].T * gain), weights[f"{name}.bias"] * gain)

    def by_head(tokens: str, order: list[int]) -> str:
        return node("Transpose", node("Reshape", tokens, np.array([0, 0, _HEADS, WIDTH // _HEADS])), perm=order)

    tokens = normalise("input", "norm1")
    queries = by_head(linear(tokens, "attention.attention.query", (WIDTH // _HEADS) ** -0.5), [0, 2, 1, 3])
    keys = by_head(linear(tokens, "attention.attention.key"), [0, 2, 3, 1])
    values = by_head(linear(tokens, "attention.attention.value"), [0, 2, 1, 3])
    attended = node("MatMul", node("Softmax", node("MatMul", queries, keys)), values)
    attended = node("Reshape", node("Transpose", attended, perm=[0, 2, 1, 3]), np.array([0, 0, WIDTH]))
    middle = node("Add", "input", linear(attended, "attention.output.dense", weights["layer_scale1.lambda1"]))
    hidden = node("Gelu", linear(normalise(middle, "norm2"), "mlp.fc1"))
    output = node("Add", middle, linear(hidden, "mlp.fc2", weights["layer_scale2.lambda1"]))
    return node.session(output, ["images", "tokens", WIDTH])
