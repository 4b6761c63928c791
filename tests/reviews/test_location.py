import math
from dataclasses import replace

import pytest

from mammoview.imaging.geometry import Box
from mammoview.imaging.landmarks import Landmarks
from mammoview.reviews.document import Exam, Finding, Reading, Roi
from mammoview.reviews.location import locate
from mammoview.reviews.shapes import Shape
from tests.support.review_documents import record


def located(side, outer, upper, behind=150, views=("CC", "MLO"), **reading):
    """Projects a lesion into views whose nipple is 300 pixels of 0.4 mm from the wall."""
    above = {"CC": outer, "MLO": (outer + upper) / math.sqrt(2), "ML": upper}
    images = tuple(record(f"{side} {view}", spacing_mm=(0.4, 0.4)) for view in views)
    rois = tuple(Roi(i.key, Shape.filling(Box.centred(300 - behind, 200 - above[i.view], 9, 9))) for i in images)
    found = {image.key: Landmarks((300, 200), ((0, 0), (0, 400)), size=300) for image in images}
    exam = Exam(key="e", patient="p", images=images, landmarks=found, reading=Reading(**reading))
    assert locate(replace(exam, landmarks={}), Finding(1, rois)) is None
    return locate(exam, Finding(1, rois))


@pytest.mark.parametrize("second_view", ["MLO", "ML"])
@pytest.mark.parametrize(
    ("side", "outer", "upper", "quadrant", "clock"),
    [
        ("L", 87, 50, "upper outer", 2),
        ("R", 87, 50, "upper outer", 10),
        ("L", -87, 50, "upper inner", 10),  # it hangs below the nipple in the oblique view
        ("R", -50, -87, "lower inner", 5),
        ("L", 87, -50, "lower outer", 4),
        ("R", 5, 100, "upper", 12),
        ("R", 100, -5, "outer", 9),
        ("L", 5, 5, "central", None),
    ],
)
def test_two_views_give_the_quadrant_and_the_hour(side, outer, upper, quadrant, clock, second_view):
    location = located(side, outer, upper, views=("CC", second_view))
    assert (location.quadrant, location.clock) == (quadrant, clock)


def test_one_view_gives_a_side_a_depth_and_a_distance():
    assert located("L", 60, 0, 80, ["CC"]).text == "outer half, anterior third, 40 mm from the nipple"
    assert located("L", -60, -60, 250, ["MLO"]).text.startswith("lower half, posterior third")
    assert located("R", 0, 0, 30).text == "retroareolar, anterior third, 12 mm from the nipple"


def test_the_readers_nipple_counts():
    moved = located("L", 60, 0, 80, ["CC"], nipples={"L CC": (300, 80)})
    assert (moved.quadrant, round(moved.distance_mm)) == ("inner", 40)
