"""A review's findings as a manifest, from which Research makes a feature table."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.core.parallel import default_jobs
from mammoview.core.progress import Progress
from mammoview.reviews.document import Review
from mammoview.reviews.exports.kinds import MANIFEST
from mammoview.reviews.exports.labelling import BY_CATEGORY, BY_PATHOLOGY, labelled_rois, unreadable_images
from mammoview.reviews.exports.tables import write_rows
from mammoview.reviews.wording import counted

_BOX = ("x", "y", "width", "height")


def write_manifest(review: Review, path: Path, mapping: Mapping[str, str] | None, progress: Progress) -> str:
    """Writes a row for each ROI, once its image is known to be the one that was marked. Gives a line that counts them.

    A row's `labelled_by` records whether pathology or `mapping` gave the assessment.
    """
    rois = list(labelled_rois(review, mapping))
    if not rois:
        raise InputError("The review has no findings yet. Draw round a lesion first.")
    if problems := unreadable_images(rois, progress, default_jobs()):
        raise InputError(next(iter(problems.values())))
    rows: list[dict[str, object]] = [
        {
            "id": roi.id,
            "image": _relative(roi.image.path, path.parent),
            "patient": roi.patient,
            **dict(zip(_BOX, astuple(roi.box), strict=True)),
            "frame": roi.frame,
            "aspect": roi.image.aspect,
            "spacing_mm": roi.image.readers_spacing_mm,
            "lesion": roi.lesion,
            "density": roi.density,
            "assessment": roi.assessment,
            "labelled_by": roi.labelled_by,
            **roi.carried,
        }
        for roi in rois
    ]
    write_rows(review, path, MANIFEST, list(rows[0]), rows)
    counts = Counter(roi.labelled_by for roi in rois)
    return (
        f"{counted(len(rois), 'ROI')}: {counts[BY_PATHOLOGY]:,} labelled by pathology, "
        f"{counts[BY_CATEGORY]:,} by BI-RADS category, {counts['']:,} without a label."
    )


def _relative(image: Path, folder: Path) -> str:
    image, folder = image.parent.resolve() / image.name, folder.resolve()
    return Path(os.path.relpath(image, folder) if image.anchor == folder.anchor else image).as_posix()
