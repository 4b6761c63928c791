"""Run by bench_deep.py in another environment, one with PyTorch and transformers. Prints seconds a patch, as JSON."""

import json
import sys
import time

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import Dinov2Config, Dinov2Model

BATCH = 8


def seconds_a_patch(model: Dinov2Model, patches: torch.Tensor, side: int) -> float:
    def embed(batch: torch.Tensor) -> None:
        with torch.inference_mode():
            model(
                pixel_values=torch.nn.functional.interpolate(batch[:, None], side, mode="bilinear").repeat(1, 3, 1, 1)
            )

    embed(patches[:1])
    start = time.perf_counter()
    for batch in patches.split(BATCH):
        embed(batch)
    return (time.perf_counter() - start) / len(patches)


def main(weights: str, patches_file: str, side: str, blocks: str) -> None:
    torch.set_num_threads(1)
    model = Dinov2Model.from_pretrained(
        None,
        config=Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518),
        state_dict=load_file(weights),
    ).eval()
    patches = torch.from_numpy(np.load(patches_file))
    published = seconds_a_patch(model, patches, 224)
    model.encoder.layer = model.encoder.layer[: int(blocks)]
    print(json.dumps({"published": published, "same": seconds_a_patch(model, patches, int(side))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
