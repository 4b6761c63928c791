"""Where a finding lies in its breast, in a radiologist's words."""

import math
from dataclasses import dataclass, replace
from statistics import fmean

from mammoview.imaging.landmarks import FROM_ABOVE, FROM_THE_SIDE, Landmarks
from mammoview.reviews.document import LEFT, RIGHT, Exam, Finding

DEPTHS = ("anterior", "middle", "posterior")
CENTRAL, RETROAREOLAR = "central", "retroareolar"
_HALVES = "upper", "lower", "outer", "inner"
_CENTRE = 0.08  # of the breast's size: nearer to the nipple line than this, no side can be told


@dataclass(frozen=True)
class Location:
    """`quadrant` is "upper outer" and the like, one of those words from one view or near an axis, or "central".

    `clock` needs two views, and `distance_mm`, from the nipple, a pixel spacing. `depth` names a third of the breast.
    """

    depth: str
    quadrant: str = ""
    clock: int | None = None
    distance_mm: float | None = None

    @property
    def text(self) -> str:
        """Such as "upper outer quadrant, about 2 o'clock, middle third, 54 mm from the nipple"."""
        parts = (
            self.quadrant + (" quadrant" if " " in self.quadrant else " half" * (self.quadrant in _HALVES)),
            self.clock and f"about {self.clock} o'clock",
            f"{self.depth} third",
            self.distance_mm is not None and f"{self.distance_mm:.0f} mm from the nipple",
        )
        return ", ".join(part for part in parts if part)


def landmarks_of(exam: Exam, image_key: str, found: Landmarks | None = None) -> Landmarks | None:
    """An image's landmarks, as given or else as recorded, with the nipple where the reader has put it."""
    found = found or exam.landmarks.get(image_key)
    return found and replace(found, nipple=exam.reading.nipples.get(image_key, found.nipple))


def locate(exam: Exam, finding: Finding) -> Location | None:
    """The finding's location, or None if none of its views shows the whole breast."""
    depths, distances, offsets = [], [], {}
    for roi in finding.rois:
        if landmarks := landmarks_of(exam, roi.image):
            image, (behind, above) = exam.image(roi.image), landmarks.place(*roi.shape.box.centre)
            depths.append(behind / landmarks.nipple_line)
            offsets[image.view] = above / landmarks.size
            if image.spacing_mm:
                distances.append(math.hypot(behind, above) * image.spacing_mm[1])
    if not depths:
        return None
    depth = DEPTHS[min(max(int(3 * fmean(depths)), 0), 2)]
    quadrant, clock = _quadrant(offsets, exam.side_of(finding))
    if quadrant == CENTRAL and depth == DEPTHS[0] and len(offsets) > 1:
        quadrant = RETROAREOLAR
    return Location(depth, quadrant, clock, fmean(distances) if distances else None)


def _quadrant(offsets: dict[str, float], side: str) -> tuple[str, int | None]:
    """The quadrant and the hour, from how far above the nipple line the lesion hangs in each view."""
    outer = next((offsets[view] for view in FROM_ABOVE if view in offsets), None)
    upper = next((offsets[view] for view in FROM_THE_SIDE if view in offsets), None)
    if upper is None and "MLO" in offsets:
        # An oblique view's top is the armpit's direction, half way between up and out.
        upper = offsets["MLO"] if outer is None else math.sqrt(2) * offsets["MLO"] - outer
    if outer is None and upper is None:
        return "", None
    if math.hypot(outer or 0, upper or 0) < _CENTRE:
        return CENTRAL, None
    height, flank = "upper" if (upper or 0) > 0 else "lower", "outer" if (outer or 0) > 0 else "inner"
    if outer is None or upper is None:
        return height if outer is None else flank, None
    hour = round(math.atan2(outer if side == LEFT else -outer, upper) * 12 / math.tau) % 12 or 12
    # Near an axis, which of the two quadrants it is would be a guess.
    quadrant = {12: height, 6: height, 3: flank, 9: flank}.get(hour, f"{height} {flank}")
    return quadrant, hour if side in (LEFT, RIGHT) else None
