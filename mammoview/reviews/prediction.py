"""A model's answer about one finding, as plain data and in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from mammoview.core.labels import MALIGNANT, NORMAL
from mammoview.reviews.suspicion import HIGH, VERY_HIGH, level_of, percent

Probabilities = Mapping[str, Annotated[float, Meta(ge=0, le=1 + 1e-6)]]


@dataclass(frozen=True)
class Calcifications:
    """The bright specks in an ROI. A higher `score` is a likelier cluster.

    `places` holds, for each view of the finding, the x and y of a cluster's specks in stored pixels.
    """

    specks: int
    score: float
    cluster: bool = False
    extent_mm: float | None = None
    places: tuple[tuple[tuple[float, float], ...], ...] = ()

    @property
    def text(self) -> str:
        extent = f" over {self.extent_mm:.0f} mm" if self.extent_mm and self.extent_mm >= 1 else ""
        return f"A cluster of {self.specks} specks{extent}. Their malignancy is not assessed."


@dataclass(frozen=True)
class TrackRecord:
    """How many of the unseen masses that a model put at one level of suspicion were cancers."""

    cancers: int
    masses: Annotated[int, Meta(gt=0)]

    @property
    def text(self) -> str:
        return f"Of 100 such masses, {100 * self.cancers / self.masses:.0f} were cancer"


@dataclass(frozen=True)
class Prediction:
    """`label` is None where no class is given, and the first warning then says why.

    A density x assessment model also gives the two apart. `density` is None where it needs a whole breast and had
    only a patch; the label is then the assessment alone.
    """

    label: str | None
    uncertain: bool = False
    probabilities: Probabilities = field(default_factory=dict)
    density: Probabilities | None = None
    assessment: Probabilities | None = None
    warnings: tuple[str, ...] = ()
    model_name: str = ""
    views: int = 1
    in_training: bool = False
    calcifications: Calcifications | None = None
    track_record: TrackRecord | None = None
    appearance: tuple[str, ...] = ()  # the margin and shape that the model sees
    description: tuple[str, ...] = ()  # the reader's margin and shape, which `assessment` takes in
    image_assessment: Probabilities | None = None  # the answer without that description
    doubted_image: bool = False  # no class, as it looks like no mammogram; the reader may overrule that

    @property
    def assessment_label(self) -> str | None:
        """The label without its density, where the model gives an assessment."""
        return self.label.split(" ")[-1] if self.label and self.assessment else None

    @property
    def suspicion(self) -> float | None:
        """The chance of malignancy, where the model gives one."""
        return (self.assessment or {}).get(MALIGNANT)

    @property
    def probability_malignant(self) -> float | None:
        """As `suspicion`, but also from a model of the user's that has a class of that name."""
        return (self.assessment or self.probabilities).get(MALIGNANT)

    @property
    def level(self) -> str | None:
        """The word for `suspicion`. None for a cluster of calcifications, unless a suspicious mass goes with it."""
        if self.suspicion is None:
            return None
        level = level_of(self.suspicion)
        return None if self.has_cluster and level not in (HIGH, VERY_HIGH) else level

    @property
    def has_cluster(self) -> bool:
        return self.calcifications is not None and self.calcifications.cluster

    @property
    def sees_no_mass(self) -> bool:
        return self.assessment_label == NORMAL

    @property
    def headline(self) -> str:
        """The answer in a few words."""
        if self.label is None:
            return "No class"
        if self.level and self.suspicion is not None:
            return f"{self.level.capitalize()} suspicion, {percent(self.suspicion)}"
        if self.has_cluster:
            return "Calcifications, not assessed"
        return f"{self.label}, {percent(self.probabilities[self.label])}" if self.probabilities else self.label

    def report_lines(self) -> Iterator[str]:
        """The answer as the PDF and the structured report word it."""
        yield f"{self.model_name}: {self.headline}."
        if self.calcifications and self.has_cluster:
            yield self.calcifications.text
        if self.image_assessment:
            words, alone = ", ".join(self.description), percent(self.image_assessment[MALIGNANT])
            yield f"This takes in the reader's description ({words}); from the image alone, {alone}."
        yield from self.warnings
