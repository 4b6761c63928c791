from dataclasses import replace

import numpy as np
import pytest

from mammoview.core.errors import Cancelled
from mammoview.core.progress import Progress
from mammoview.detection.masses import fit_box
from mammoview.detection.searching import Unsearchable, search
from mammoview.imaging.geometry import Box, Flips
from mammoview.imaging.patches import default_box
from mammoview.imaging.phantom import phantom_film
from mammoview.imaging.reading import read_mammogram
from tests.support.images import mammogram_of


@pytest.fixture(scope="module")
def film():
    return phantom_film(3)


@pytest.fixture(scope="module")
def image(film):
    return film.mammogram


@pytest.fixture(scope="module")
def found(image):
    return search(image)


def test_the_first_mark_and_the_most_heat_lie_on_the_mass(film, found):
    assert found.marks[0].shown
    assert film.mass.contains(*found.marks[0].box.centre)
    assert [mark.score for mark in found.marks] == sorted((mark.score for mark in found.marks), reverse=True)
    area, heat = found.heat.area, found.heat.values
    row, column = np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5
    assert film.mass.contains(area.x + column / heat.shape[1] * area.width, area.y + row / heat.shape[0] * area.height)


def test_an_image_too_coarse_for_calcifications_says_so(found):
    assert not found.calcifications_searched


def test_mirroring_with_another_gain_and_offset_moves_no_mark(film, image, found):
    copy = search(replace(image, pixels=film.pixels[:, ::-1] * np.uint16(7) + np.uint16(900)))
    assert len(copy.marks) == len(found.marks)
    for mark, same in zip(found.marks, copy.marks, strict=True):
        mirrored = Flips(horizontal=True).box(mark.box, *film.pixels.shape[::-1])
        assert vars(same.box) == pytest.approx(vars(mirrored), abs=0.1)
        assert same.score == pytest.approx(mark.score, abs=1e-3)


def test_a_label_draws_no_mark(film, image):
    pixels, label = film.pixels.copy(), Box(335, 25, 20, 20)
    pixels[25:45, 335:355] = 3500
    assert not any(label.overlaps(mark.box) for mark in search(replace(image, pixels=pixels)).marks)


def test_a_click_fits_the_mass_under_it_and_elsewhere_gives_the_default(film, image, found):
    x, y = film.mass.centre
    box = fit_box(image, x + 8, y - 6)
    assert box.centre == pytest.approx((x, y), abs=5)
    assert 0.6 < box.width / film.mass.width < 1.5
    assert fit_box(image, 360, 20) == default_box(image, 360, 20)


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [(np.zeros((600, 500), np.uint8), "breast"), (phantom_film(0, rows=128).pixels, "too few pixels")],
)
def test_what_is_no_whole_mammogram_is_refused_and_not_passed_as_clear(pixels, reason):
    with pytest.raises(Unsearchable, match=reason):
        search(mammogram_of(pixels))


def test_a_search_can_be_stopped(image):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        search(image, progress)


@pytest.mark.parametrize(
    ("name", "kind", "lesion"),
    [
        ("mdb028", "mass", Box.centred(338, 710, 112, 112)),
        ("mdb209", "calcifications", Box.centred(647, 521, 174, 174)),
    ],
)
def test_real_lesions_are_marked(real_data, name, kind, lesion):
    shown = search(read_mammogram(real_data / "mias" / f"{name}.pgm")).shown
    assert any(mark.kind == kind and lesion.contains(*mark.box.centre) for mark in shown)


def test_a_nipple_that_is_not_in_profile_draws_no_mark(real_data):
    assert not search(read_mammogram(real_data / "mias" / "mdb300.pgm")).shown


@pytest.mark.parametrize(
    ("facts", "reason"),
    [({"for_processing": True}, "raw"), ({"tomosynthesis": True, "frames": 40}, "slices"), ({"modality": "MR"}, "MR")],
)
def test_kinds_of_image_that_the_network_does_not_know_are_refused(film, facts, reason):
    with pytest.raises(Unsearchable, match=reason):
        search(mammogram_of(film.pixels, **facts))
