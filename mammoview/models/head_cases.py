"""The cases that a three-head model learns from, chosen so that an image's source cannot stand in for its label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from mammoview.core.labels import BENIGN, DENSITIES, MALIGNANT, NORMAL
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Case, Collection
from mammoview.datasets.normals import place_normals
from mammoview.imaging.geometry import Box

ROLE = "role in training"
COPY = "copy"  # a lesion with its box moved a little: trained on, never scored
EXTRA = "extra"  # a normal that balances such a copy
JITTER = 0.1
_WANTED_LESIONS = 400  # a smaller collection gets copies, or a large one beside it would drown it
_MOST_ROUNDS = 4


def breast_cases(collection: Collection) -> Collection:
    """One case for each whole image. Densities on another scale count only where there is no I to IV."""
    whole = [case for case in collection.cases if case.box and case.density]
    graded = [case for case in whole if case.density in DENSITIES] or whole
    return replace(collection, cases=tuple({(case.image, case.frame): case for case in graded}.values()))


def roi_cases(collection: Collection, seed: int, jobs: int, progress: Progress) -> Collection:
    """Every assessed case, and for each source of whole images as many normals as lesions."""
    cases = [replace(case, source=case.source or collection.name) for case in collection.cases]
    sources = list(dict.fromkeys(case.source for case in cases))
    chosen: list[Case] = []
    for index, source in enumerate(sources):
        share = progress.part(index / len(sources), (index + 1) / len(sources))
        chosen += _of_source([case for case in cases if case.source == source], seed, jobs, share)
    return replace(collection, cases=tuple(chosen))


def jittered(box: Box, random: np.random.Generator) -> Box:
    across, down, wider, higher = random.uniform(-JITTER, JITTER, 4).tolist()
    x, y = box.centre
    return Box.centred(
        x + across * box.width, y + down * box.height, box.width * (1 + wider), box.height * (1 + higher)
    )


def _of_source(cases: Sequence[Case], seed: int, jobs: int, progress: Progress) -> Iterator[Case]:
    yield from (case for case in cases if not case.box and case.assessment in (BENIGN, MALIGNANT))
    lesions = [case for case in cases if case.box and case.assessment in (BENIGN, MALIGNANT)]
    if not lesions:
        return
    rounds = min(max(round(_WANTED_LESIONS / len(lesions)), 1), _MOST_ROUNDS)
    random = np.random.default_rng(seed)
    yield from lesions
    for number in range(1, rounds):
        for lesion in lesions:
            assert lesion.box
            box = jittered(lesion.box, random)
            yield replace(lesion, id=f"{lesion.id} copy {number}", box=box, lesion="", carried={ROLE: COPY})

    wanted = rounds * len(lesions)
    given = [case for case in cases if case.box and case.assessment == NORMAL]
    given = [given[index] for index in random.permutation(len(given))[:wanted]]
    hosts = given or lesions
    requests = [
        replace(host, id=f"{host.id} normal {number}", box=None, assessment=NORMAL, lesion="", carried={})
        for number, host in enumerate(islice(cycle(hosts), wanted - len(given)))
    ]
    # Boxes without an assessment are still someone's finding, so normals keep clear of them too.
    marked = [case for case in cases if case.box and case.assessment != NORMAL]
    placed, _ = place_normals(requests, marked, seed + 1, jobs, progress)
    for number, normal in enumerate([*given, *placed]):
        yield normal if number < len(lesions) else replace(normal, carried={ROLE: EXTRA})
