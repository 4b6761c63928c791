"""What a table holds, class by class, and all that its user should know before a run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mammoview.core.labels import in_reading_order
from mammoview.datasets.cases import Skipped
from mammoview.datasets.feature_table import FeatureTable
from mammoview.datasets.wording import examples

_MOST_REASONS = 10


@dataclass(frozen=True)
class ClassCount:
    label: str
    cases: int
    patients: int


@dataclass(frozen=True)
class TableSummary:
    """A table's counts and notes for one `target`, which is empty if there is nothing to predict.

    `features` are used for it, and `left_out` are not. Unless `patients_known`, patients are counted as groups of rows.
    """

    name: str
    cases: int
    patients: int
    patients_known: bool
    confounders: tuple[str, ...]
    features: int
    left_out: tuple[str, ...]
    target: str
    targets: tuple[str, ...]
    classes: tuple[ClassCount, ...]
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    credit: str

    @property
    def headline(self) -> str:
        counts = {
            "cases": self.cases,
            "patients": self.patients * self.patients_known,
            "independent groups": self.patients * (not self.patients_known and self.patients < self.cases),
            "features": self.features,
            "skipped": len(self.skipped),
        }
        return f"{self.name}: " + ", ".join(f"{count:,} {unit}" for unit, count in counts.items() if count)


def summarise(table: FeatureTable, target: str = "") -> TableSummary:
    targets = table.targets()
    target = target or next(iter(targets), "")
    if target:
        labelled, labels = table.labelled(target)
        pairs = list(zip(labels.tolist(), labelled.patients, strict=True))
    else:
        labelled, pairs = table.noting("No column gives two or more classes, so these cases can only be predicted."), []
    cases, patients = Counter(label for label, _ in pairs), Counter(label for label, _ in set(pairs))
    return TableSummary(
        name=table.name,
        cases=len(table),
        patients=len(set(table.patients)),
        patients_known=table.patients_known,
        confounders=labelled.confounders,
        features=len(labelled.feature_names),
        left_out=tuple(sorted(set(table.feature_names) - set(labelled.feature_names))),
        target=target,
        targets=targets,
        classes=tuple(ClassCount(label, cases[label], patients[label]) for label in in_reading_order(cases)),
        notes=labelled.notes,
        skipped=table.skipped,
        credit=table.credit,
    )


def skipped_by_reason(skipped: Sequence[Skipped]) -> list[str]:
    """A line for each of the first reasons."""
    places: dict[str, list[str]] = {}
    for row in skipped:
        places.setdefault(row.reason, []).append(row.where)
    lines = [f"Skipped {examples(wheres)}: {reason}." for reason, wheres in places.items()]
    rest = sum(len(wheres) for wheres in list(places.values())[_MOST_REASONS:])
    return lines[:_MOST_REASONS] + ([f"Skipped {rest:,} more, which `mammoview inspect --json` lists."] if rest else [])
