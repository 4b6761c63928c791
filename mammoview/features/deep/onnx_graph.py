"""Builds a graph for ONNX Runtime.

The few protobuf messages are written here, by their field numbers in onnx.proto, because importing the `onnx` package
holds the GIL for most of a second and would freeze the window.
"""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

INPUT = "input"
_IR_VERSION, _OPERATOR_SET = 9, 20
_ELEMENT_TYPES = {"float32": 1, "int64": 7}
_ATTRIBUTE_FIELDS = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}  # where a value goes, and its type's code

Shape = Sequence[int | str]
_Value = int | float | str | bytes


def open_session(model: bytes | Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # or each session would keep the memory of its largest input
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Graph:
    """Collects nodes. An input is INPUT, the name of an earlier result, or an array that becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def __call__(self, operator: str, *inputs: str | np.ndarray, **attributes: float | str | list[int]) -> str:
        output = f"node{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        settings = [_attribute(name, value) for name, value in attributes.items()]
        self._nodes.append(_message({1: names, 2: output, 4: operator, 5: settings}))
        return output

    def session(self, input_shape: Shape, output: str, output_shape: Shape) -> Any:
        ends = {11: _float_tensor(INPUT, input_shape), 12: _float_tensor(output, output_shape)}
        graph = _message({1: self._nodes, 2: "graph", 5: self._constants, **ends})
        return open_session(_message({1: _IR_VERSION, 7: graph, 8: _message({2: _OPERATOR_SET})}))

    def _constant(self, array: np.ndarray) -> str:
        name, content = f"constant{len(self._constants)}", np.ascontiguousarray(array).tobytes()
        self._constants.append(
            _message({1: list(array.shape), 2: _ELEMENT_TYPES[array.dtype.name], 8: name, 9: content})
        )
        return name


def _attribute(name: str, value: float | str | list[int]) -> bytes:
    field, code = _ATTRIBUTE_FIELDS[type(value)]
    return _message({1: name, field: value, 20: code})


def _float_tensor(name: str, shape: Shape) -> bytes:
    sizes = [_message({2 if isinstance(size, str) else 1: size}) for size in shape]
    tensor = _message({1: _ELEMENT_TYPES["float32"], 2: _message({1: sizes})})
    return _message({1: name, 2: _message({1: tensor})})


def _message(fields: dict[int, Any]) -> bytes:
    """A list is a repeated field."""
    repeated = {number: value if isinstance(value, list) else [value] for number, value in fields.items()}
    return b"".join(_field(number, value) for number, values in repeated.items() for value in values)


def _field(number: int, value: _Value) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    """Of a number that is not negative."""
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
