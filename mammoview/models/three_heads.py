"""Training a model of three heads: density, abnormal or not, and malignant if abnormal."""

from collections import Counter
from dataclasses import replace

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.labels import ABNORMAL, BENIGN, MALIGNANT
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Collection
from mammoview.datasets.extraction import to_table
from mammoview.datasets.table import FeatureTable
from mammoview.models.card import Card
from mammoview.models.head_cases import ROLE, breast_cases, roi_cases
from mammoview.models.model import DENSITY, Head, Model, marks_of
from mammoview.models.nesting import NestedFolds, Task
from mammoview.models.plans import Plan
from mammoview.models.three_head_scores import three_head_scores
from mammoview.models.thresholds import fit_thresholds
from mammoview.models.training import new_head
from mammoview.validation.folds import patient_folds

_LEAST_SHARE = 0.1  # of benign and of malignant, in a source that the malignant head learns from


def train_three_heads(
    collection: Collection, plan: Plan, name: str = "", jobs: int = 1, progress: Progress = Progress()
) -> tuple[Model, FeatureTable]:
    """The model, and the table of its ROIs, which says what was skipped."""
    whole = breast_cases(collection)
    if not whole.cases:
        raise InputError(f"{collection.name}: three heads need boxes on whole images, with density and assessment.")
    seed = plan.methods[ABNORMAL].seed
    cases = roi_cases(collection, seed, jobs, progress.part(0, 0.1))
    rois = to_table(cases, plan.roi_sets, plan.recipe, jobs, progress.part(0.1, 0.6))
    breasts = to_table(whole, plan.breast_sets, plan.recipe, jobs, progress.part(0.6, 0.8))
    tasks = (
        Task(DENSITY, breasts, np.array(breasts.labels(DENSITY)), plan.methods[DENSITY]),
        Task(ABNORMAL, rois, _abnormal_labels(rois), plan.methods[ABNORMAL]),
        Task(MALIGNANT, rois, _malignant_labels(rois), plan.methods[MALIGNANT]),
    )
    # The two ROI heads share their folds, so that a call made of both is of a patient whom neither has seen.
    strata = np.char.add(rois.labels("source"), rois.labels("assessment"))
    roi_folds = patient_folds(strata, rois.patients, plan.folds, seed)
    folds = patient_folds(tasks[0].labels, breasts.patients, plan.folds, seed), roi_folds, roi_folds
    density, abnormal, malignant = (
        NestedFolds.run(task, fold_of, plan.folds, jobs, progress.part(0.8 + 0.05 * index, 0.85 + 0.05 * index))
        for index, (task, fold_of) in enumerate(zip(tasks, folds, strict=True))
    )
    progress.report(0.95, "Scoring")
    card = Card(
        name=name or f"Three heads on {collection.name}",
        data=tuple(map(_describe, tasks)),
        credit=collection.credit,
        validation=f"{plan.folds}-fold cross-validation with patients kept apart, and with calibration and thresholds "
        "fitted inside each fold; 95% intervals by patient.",
        scores=three_head_scores(density, abnormal, malignant, progress),
        limits=(
            "Normal describes the ROI, never the exam: the model does not search the image.",
            "It learned from as many lesions as normals, so its probabilities are no screening risk.",
            "It has been tested on no other data than that named here.",
        ),
    )
    heads = tuple(_finished_head(nested, progress) for nested in (density, abnormal, malignant))
    marks = marks_of((*rois.image_hashes, *breasts.image_hashes))
    return Model(card, heads, plan.recipe, fit_thresholds(abnormal.outer, malignant.outer), marks), rois


def _abnormal_labels(rois: FeatureTable) -> np.ndarray:
    """Ready patches have no normals to match them."""
    assert rois.cases
    return np.where([case.box is not None for case in rois.cases], rois.labels(ABNORMAL), "")


def _malignant_labels(rois: FeatureTable) -> np.ndarray:
    """A source whose lesions are nearly all of one kind is left out, or the head would learn the source."""
    labels, sources = np.array(rois.labels("assessment")), np.array(rois.labels("source"))
    lesions = np.isin(labels, (BENIGN, MALIGNANT))
    shares = {source: (labels[lesions & (sources == source)] == MALIGNANT).mean() for source in set(sources[lesions])}
    mixed = [source for source, share in shares.items() if len(shares) == 1 or min(share, 1 - share) >= _LEAST_SHARE]
    return np.where(lesions & np.isin(sources, mixed), labels, "")


def _finished_head(nested: NestedFolds, progress: Progress) -> Head:
    task, unseen = nested.task, nested.outer
    head = new_head(task.target, task.table, task.fit(task.labelled, progress))
    return replace(head, calibration=unseen.calibration(), joint_calibration=unseen.joint_calibration())


def _describe(task: Task) -> str:
    rows = task.table.take(np.flatnonzero(task.labelled & (np.array(task.table.labels(ROLE)) == "")))
    sources = ", ".join(
        f"{count:,} of {source or rows.name}" for source, count in Counter(rows.labels("source")).items()
    )
    return f"{task.target.capitalize()} head: {len(rows):,} cases of {len(set(rows.patients)):,} patients ({sources})."
