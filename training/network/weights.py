"""Weights to start from: ConvNeXt-T's own, or this network's as a training left them or as they ship."""

from pathlib import Path

import onnx
import torch
from safetensors.torch import load_file
from torch import Tensor

from training.network.architecture import Network
from training.network.export import STEPS

_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def load_network(path: Path) -> Network:
    """What the file lacks, such as the heads in ConvNeXt-T's own weights, starts fresh."""
    stored = {name: value.float() for name, value in _stored(path).items()}
    if stored["stem.0.weight"].shape[1] == 3:
        _make_stem_grey(stored)
    network = Network()
    for name, weight in network.state_dict().items():
        if name in stored:
            weight[: len(stored[name])] = stored[name]
    return network.to(memory_format=torch.channels_last)


def _stored(path: Path) -> dict[str, Tensor]:
    if path.suffix != ".onnx":
        return load_file(path)
    tensors = onnx.load(path).graph.initializer
    kept = {item.name.removeprefix("network."): torch.tensor(onnx.numpy_helper.to_array(item)) for item in tensors}
    return {name: (value * kept[name + STEPS]).T if name + STEPS in kept else value for name, value in kept.items()}


def _make_stem_grey(stored: dict[str, Tensor]) -> None:
    """Folds three equal colours and ImageNet's scaling into a stem that takes grey less 0.5."""
    scaled = stored["stem.0.weight"] / torch.tensor(_IMAGENET_DEVIATION)[:, None, None]
    stored["stem.0.bias"] += (scaled * (0.5 - torch.tensor(_IMAGENET_MEAN))[:, None, None]).sum((1, 2, 3))
    stored["stem.0.weight"] = scaled.sum(1, keepdim=True)
