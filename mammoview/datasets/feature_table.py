"""Rows of features with their patients and labels."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mammoview.core.errors import InputError
from mammoview.core.formats import as_document, from_document
from mammoview.core.labels import ABNORMAL, BENIGN, MALIGNANT, NORMAL, TARGETS, class_label
from mammoview.datasets.cases import NO_PATIENT, OWN_PATIENTS, Case, Skipped
from mammoview.datasets.checks.leaks import ORIGINS, confounders, gives_away, one_source_notes
from mammoview.datasets.wording import about_columns, examples, matching, name_key
from mammoview.imaging.recipe import Recipe

MAX_CLASSES = 100
_MOST_OFFERED_CLASSES = 20
_NEVER_OFFERED = ("lesion", "split", "placement")
_PARTS = {"class": ("density", "assessment"), ABNORMAL: ("assessment",)}
_ABNORMAL_OR_NOT = {NORMAL: NORMAL, BENIGN: ABNORMAL, MALIGNANT: ABNORMAL}


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """A row of features for each case, with its patient and labels. A gap in `values` is NaN.

    `columns` holds text, empty where unknown. `image_hashes` is empty, or gives each row's image content.
    `unchecked` names the features that came from a user's file, and so might be ids or labels in disguise.
    """

    name: str
    ids: tuple[str, ...]
    patients: tuple[str, ...]
    values: np.ndarray
    feature_names: tuple[str, ...]
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sets: tuple[str, ...] = ()
    recipe: Recipe | None = None
    cases: tuple[Case, ...] | None = None
    credit: str = ""
    notes: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    image_hashes: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()  # of the images, for finding copies; never stored
    confounders: tuple[str, ...] = ()  # set by `labelled`: the columns that all but fix the label

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def patients_known(self) -> bool:
        """False if any row names no patient. No result may then claim that patients were kept apart."""
        said = OWN_PATIENTS.partition("{")[0]  # runs of format 1 have only the note
        unknown = any(patient.startswith(NO_PATIENT) for patient in self.patients)
        return not unknown and not any(note.startswith(said) for note in self.notes)

    @property
    def kept_apart(self) -> str:
        """What a split of this table guarantees, to follow "Scored by 5-fold cross-validation"."""
        return "with patients kept apart" if self.patients_known else "with rows taken as independent"

    def groups(self) -> np.ndarray:
        """Each row's patient as an anonymous number."""
        return np.unique(self.patients, return_inverse=True)[1]

    def targets(self) -> tuple[str, ...]:
        """What could be predicted, the usual choice first."""
        unchecked = set(self.unchecked)
        coded = [
            name
            for name, column in zip(self.feature_names, self.values.T, strict=True)
            if name in unchecked and not (column % 1 > 0).any() and len(np.unique(column)) <= _MOST_OFFERED_CLASSES + 1
        ]
        counts = {name: len(set(self.labels(name)) - {""}) for name in (*TARGETS, *self.columns, *coded)}
        most = min(_MOST_OFFERED_CLASSES, max(len(self) // 2, 2))
        others = [name for name, count in counts.items() if 2 <= count <= most and name not in _NEVER_OFFERED]
        others.sort(key=lambda name: (name in ORIGINS, name in coded, counts[name]))
        return tuple(dict.fromkeys([*(name for name in TARGETS if 2 <= counts[name] <= MAX_CLASSES), *others]))

    def labels(self, target: str) -> Sequence[str]:
        """Each row's label for a target, or empty text where it has none."""
        if target in self.columns and target != "class":
            return self.columns[target]
        if target in self.feature_names:
            return ["" if np.isnan(v) else f"{v:.15g}" for v in self.values[:, self.feature_names.index(target)]]
        if target == "class":
            rows = zip(self.columns.get(target, [""] * len(self)), *map(self.labels, _PARTS[target]), strict=True)
            return [given or (class_label(*parts) if all(parts) else "") for given, *parts in rows]
        if target == ABNORMAL:
            return [_ABNORMAL_OR_NOT.get(assessment, "") for assessment in self.labels("assessment")]
        return [""] * len(self)

    def labelled(self, target: str, features: Sequence[str] | None = None) -> tuple["FeatureTable", np.ndarray]:
        """The rows that have this label, without any feature that gives it away, and their labels.

        For a test set, pass the training set's `features`: they are then taken as they are, and one class will do.
        """
        known = {name_key(name): name for name in (*TARGETS, *self.feature_names, *self.columns)}
        target = known.get(name_key(target), target)
        labels = np.array(self.labels(target), dtype=str)
        rows = np.flatnonzero(labels != "")
        self._check_classes(target, set(labels[rows].tolist()), least=2 if features is None else 1)
        table, labels = self.take(rows), labels[rows]
        if len(table) < len(self):
            unlabelled = examples([self.ids[row] for row in np.setdiff1d(range(len(self)), rows)])
            table = table.noting(f"Left out because they have no label for '{target}': {unlabelled}.")
        if features is not None:
            return table.select(features), labels
        screened = table._screened(target, labels)
        # A hospital's number is kept from the features as a copy of the label, but confounds it all the same.
        coded = set(table.feature_names) - set(screened.feature_names)
        columns = {**table.columns, **{name: table.labels(name) for name in sorted(coded)}}
        found = confounders(target, labels, columns, table.groups())
        notes = [
            f"Confounded by the column '{name}': it predicts the label almost perfectly, so scores may be too high."
            for name in found
        ]
        return replace(screened, confounders=found).noting(*notes, *one_source_notes(labels, table.columns)), labels

    def _check_classes(self, target: str, classes: set[str], least: int) -> None:
        if len(classes) > MAX_CLASSES:
            problem = f"'{target}' has {len(classes):,} different values; the limit is {MAX_CLASSES} classes"
        elif not classes:
            problem = f"no row has a label for '{target}'"
        elif len(classes) < least:
            problem = f"'{target}' has one class only ({min(classes)}), and at least two are needed"
        else:
            return
        others = f" Possible targets: {', '.join(self.targets())}." if self.targets() else ""
        raise InputError(f"{self.name}: {problem}.{others}")

    def _screened(self, target: str, labels: np.ndarray) -> "FeatureTable":
        parts = [labels, *(np.array(self.labels(part)) for part in _PARTS.get(target, ()))]
        codes = [np.unique(part, return_inverse=True)[1] for part in parts]
        groups, unchecked = self.groups(), set(self.unchecked)
        kept, reasons = [], defaultdict(list)
        for name, column in zip(self.feature_names, self.values.T, strict=True):
            if name == target:
                continue
            if name in unchecked and (reason := gives_away(column, codes, groups)):
                reasons[reason].append(name)
            else:
                kept.append(name)
        notes = [about_columns(names, f"not used as a feature: {reason}") for reason, names in reasons.items()]
        if self.feature_names and not kept:
            raise InputError(" ".join([f"{self.name}: no feature is left to predict '{target}' from.", *notes]))
        return replace(self.select(kept), unchecked=()).noting(*notes)

    def select(self, names: Sequence[str]) -> "FeatureTable":
        """These features, in this order."""
        if tuple(names) == self.feature_names:
            return self
        positions = {name: position for position, name in enumerate(self.feature_names)}
        if missing := [name for name in names if name not in positions]:
            raise InputError(f"{self.name}: features are missing: {examples(missing)}.")
        values = np.take(self.values, [positions[name] for name in names], axis=1)
        whole = len(names) == len(positions)  # only whole sets can be computed for an image
        sets, recipe = (self.sets, self.recipe) if whole else ((), None)
        return replace(self, values=values, feature_names=tuple(names), sets=sets, recipe=recipe)

    def matching(self, patterns: Sequence[str], remark: str = "") -> "FeatureTable":
        """The features whose names fit any of these patterns, or all if there is no pattern."""
        places = sorted({place for pattern in patterns for place in matching(self.feature_names, pattern)})
        if patterns and not places:
            raise InputError(f"{self.name}: no feature fits {' '.join(patterns)}{remark}.")
        return self.select([self.feature_names[place] for place in places]) if patterns else self

    def noting(self, *notes: str) -> "FeatureTable":
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def take(self, rows: Sequence[int] | np.ndarray) -> "FeatureTable":
        """The rows at these positions."""

        def pick(column: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(column[row] for row in rows) if column else ()

        return replace(
            self,
            ids=pick(self.ids),
            patients=pick(self.patients),
            values=self.values[np.asarray(rows, dtype=np.intp)],
            columns={name: pick(column) for name, column in self.columns.items()},
            cases=self.cases and pick(self.cases),
            image_hashes=pick(self.image_hashes),
            fingerprints=pick(self.fingerprints),
        )

    def content_hash(self) -> str:
        """A digest that is equal for tables that give equal results, wherever they came from."""
        described = {name: column for name, column in self.columns.items() if name != "source"}
        digest = hashlib.sha256(json.dumps([self.patients, self.feature_names, described], sort_keys=True).encode())
        digest.update(np.ascontiguousarray(self.values, dtype=np.float64).data)
        return digest.hexdigest()

    def to_document(self) -> dict[str, Any]:
        """The table as plain data for an archive, in which `values` stays an array."""
        return dict(as_document(replace(self, fingerprints=())))

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "FeatureTable":
        table = from_document(cls, {**document, "values": np.asarray(document["values"], dtype=np.float64)})
        lengths = {len(column) for column in (table.ids, table.patients, *table.columns.values())}
        if lengths != {len(table)} or table.values.shape != (len(table), len(table.feature_names)):
            raise ValueError("the table's columns differ in length")
        return table


def text_columns(rows: Sequence[Mapping[str, str]]) -> dict[str, tuple[str, ...]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: tuple(row.get(name, "") for row in rows) for name in names}
