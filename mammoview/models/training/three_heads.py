"""Training a model of three heads: density, abnormal or not, and malignant if abnormal."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.labels import ABNORMAL, BENIGN, MALIGNANT
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.extraction.collection_features import to_table
from mammoview.datasets.feature_table import FeatureTable
from mammoview.models.card import Card
from mammoview.models.head import Head
from mammoview.models.model import DENSITY, Malignancy, ThreeHeadModel, short_digests
from mammoview.models.seen_rows import refuse_seen_rows
from mammoview.models.training.head_cases import COPY, ROLE, breast_cases, roi_cases
from mammoview.models.training.nested_cv import NestedFolds, Task
from mammoview.models.training.one_head import describe_data, new_head
from mammoview.models.training.plans import Plan
from mammoview.models.training.three_head_scores import three_head_scores, three_head_track_record
from mammoview.models.training.thresholds import fit_thresholds
from mammoview.validation.folds import patient_folds

_LEAST_SHARE = 0.1  # of benign and of malignant, in a source that the malignant head learns from
_TITLES = ("Density", "Abnormal or not", "Malignant or benign", "The same, for ready patches")
_LIMITS = (
    "A call of normal applies to the ROI only, not to the whole exam.",
    "It learned from as many lesions as normals, so its percentages are not the patient's risk of cancer.",
    "It has been tested only on the data named here.",
)


def train_three_heads(
    collection: Collection, plan: Plan, name: str, jobs: int, progress: Progress
) -> tuple[ThreeHeadModel, FeatureTable]:
    """The model, and the table of its ROIs, which says what was skipped."""
    whole = breast_cases(collection)
    if not whole.cases:
        raise InputError(f"{collection.name}: three heads need boxes on whole images, with density and assessment.")
    seed = plan.methods[ABNORMAL].seed
    cases = roi_cases(collection, seed, jobs, progress.part(0, 0.1))
    rois = to_table(cases, plan.roi_sets, plan.recipe, jobs, progress.part(0.1, 0.5))
    breasts = to_table(whole, plan.breast_sets, plan.recipe, jobs, progress.part(0.5, 0.7))
    refuse_seen_rows(rois)
    densities = np.array(breasts.labels(DENSITY))
    tasks = [Task(DENSITY, breasts, densities, densities != "", plan.methods[DENSITY]), *_roi_tasks(rois, plan)]
    # The ROI heads share their folds, so that a call made of two is of a patient whom neither has seen.
    strata = np.char.add(rois.labels("source"), rois.labels("assessment"))
    roi_folds = patient_folds(strata, rois.patients, plan.folds, seed)
    breast_folds = patient_folds(densities, breasts.patients, plan.folds, seed)
    measured = [
        NestedFolds.run(
            task,
            roi_folds if task.table is rois else breast_folds,
            jobs,
            progress.part(0.7, 0.95).part(index / len(tasks), (index + 1) / len(tasks)),
        )
        for index, task in enumerate(tasks)
    ]
    progress.report(0.95, "Scoring")
    density, abnormal, *malignant = measured
    card = Card(
        name=name or f"Three heads on {collection.name}",
        data=tuple(map(_describe, _TITLES, tasks)),
        credit=collection.credit,
        validation=f"{plan.folds}-fold cross-validation {rois.kept_apart}, calibration and thresholds "
        "fitted inside each fold, and 95% intervals.",
        track_record=three_head_track_record(abnormal, malignant[0]),
        scores=three_head_scores(density, abnormal, malignant, progress),
        limits=_LIMITS,
    )
    for_boxes, *for_patches = (
        Malignancy(_finished_head(nested, progress), fit_thresholds(abnormal.outer, nested.outer))
        for nested in malignant
    )
    model = ThreeHeadModel(
        card=card,
        training_images=short_digests((*rois.image_hashes, *breasts.image_hashes)),
        recipe=plan.recipe,
        density=_finished_head(density, progress),
        abnormal=_finished_head(abnormal, progress),
        malignancy=for_boxes,
        ready_patch_malignancy=next(iter(for_patches), None),
    )
    copies = {case.id for case in cases.cases if case.carried.get(ROLE) == COPY}
    return model, replace(rois, skipped=tuple(skipped for skipped in rois.skipped if skipped.where not in copies))


def _roi_tasks(rois: FeatureTable, plan: Plan) -> Iterator[Task]:
    """Abnormal, malignant and, if there are enough ready patches, malignant for those."""
    assert rois.cases
    boxed, real = np.array([case.box is not None for case in rois.cases]), np.array(rois.labels(ROLE)) != COPY
    # Ready patches have no normals to match them, and they cost the malignant head some accuracy on boxes.
    yield Task(ABNORMAL, rois, np.where(boxed, rois.labels(ABNORMAL), ""), boxed & real, plan.methods[ABNORMAL])
    yield Task(MALIGNANT, rois, _malignant_labels(rois, boxed & real), boxed & real, plan.methods[MALIGNANT])
    with suppress(InputError):
        yield Task(MALIGNANT, rois, _malignant_labels(rois, real), ~boxed, plan.methods[MALIGNANT])


def _malignant_labels(rois: FeatureTable, among: np.ndarray) -> np.ndarray:
    """A source whose lesions are nearly all of one kind is left out, or the head would learn the source."""
    labels, sources = np.array(rois.labels("assessment")), np.array(rois.labels("source"))
    lesions = among & np.isin(labels, (BENIGN, MALIGNANT))
    shares = {source: (labels[lesions & (sources == source)] == MALIGNANT).mean() for source in set(sources[lesions])}
    mixed = [source for source, share in shares.items() if len(shares) == 1 or min(share, 1 - share) >= _LEAST_SHARE]
    return np.where(lesions & np.isin(sources, mixed), labels, "")


def _finished_head(nested: NestedFolds, progress: Progress) -> Head:
    task, unseen = nested.task, nested.outer
    head = new_head(task.target, task.table, task.fit_all(progress))
    return replace(head, calibration=unseen.calibration(), joint_calibration=unseen.joint_calibration())


def _describe(title: str, task: Task) -> str:
    rows = task.table.take(np.flatnonzero(task.labelled & (task.column(ROLE) != COPY)))
    counts = Counter(source or rows.name for source in rows.labels("source"))
    sources = ", ".join(f"{count:,} of {source}" for source, count in counts.items())
    return f"{describe_data(title, rows)} ({sources})."
