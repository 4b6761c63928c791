"""Runs the bundled network under ONNX Runtime. Any thread may call it, and a run releases the GIL."""

import threading
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mammoview.core.paths import resource
from mammoview.imaging.tones import Floats

_loading = threading.Lock()


class Outputs(NamedTuple):
    """Each has a row for each image."""

    maps: Floats  # by map cell: a mass's logit, its log diameter in mm, and its malignant logit
    features: Floats  # the tokens' means over the two zones
    classes: Floats  # the logits of ROI_OUTPUTS, which mean something for an ROI's zones only
    density: Floats  # from about 0 for a to 3 for d, for a film's zones only


def network_path() -> Path:
    return resource("network", "network.onnx")


def run_network(images: Floats, zones: Floats) -> Outputs:
    """`images` are standardised, with sides that are multiples of TOKEN. `zones` are two rows of weights for each."""
    with _loading:
        session = _session()
    inputs = {"grey": images[:, None], "zones": zones}
    arrays = {name: np.ascontiguousarray(values, np.float32) for name, values in inputs.items()}
    return Outputs(*session.run(Outputs._fields, arrays))


@cache
def _session() -> Any:
    from mammoview.features.deep.onnx_graph import open_session  # slow to import

    return open_session(network_path())
