import csv

import numpy as np
import pytest
from skimage.data import stereo_motorcycle

from mammoview.imaging.geometry import Box, Flips
from mammoview.imaging.orientation import hanging_flips
from mammoview.imaging.patches import cut_breast
from mammoview.imaging.phantom import phantom_film
from mammoview.imaging.plausibility import why_not_a_mammogram
from mammoview.imaging.reading import read_mammogram
from tests.support.images import mammogram_of

OBLIQUE = phantom_film(2, "MLO")
LABEL, FILM_EDGE, MUSCLE = Box(290, 30, 70, 50), Box(0, 504, 384, 8), Box(10, 20, 40, 80)


def scanned():
    pixels = OBLIQUE.pixels.copy()
    pixels[30:80, 290:360] = pixels[-8:] = pixels[:6] = 4095
    return mammogram_of(pixels)


def test_the_mask_leaves_out_labels_and_film_edges():
    breast = scanned().breast
    assert breast.share(LABEL) == breast.share(FILM_EDGE) == 0
    assert breast.share(OBLIQUE.mass, of_tissue=True) == pytest.approx(1)
    truth = OBLIQUE.pixels[2::4, 2::4] > 200
    assert (breast.mask & truth).sum() / (breast.mask | truth).sum() > 0.95


def test_the_muscle_is_in_the_mask_but_not_in_the_tissue():
    film = scanned()
    assert film.breast.share(MUSCLE) == pytest.approx(1)
    assert film.breast.share(MUSCLE, of_tissue=True) == 0
    assert cut_breast(film, 64)[8, 4] == 0 < cut_breast(film, 64)[32, 32]
    from_above = phantom_film(2, "CC").mammogram.breast
    assert np.array_equal(from_above.tissue, from_above.mask)


def test_a_bright_corner_of_a_view_from_above_is_tissue():
    assert mammogram_of(OBLIQUE.pixels, view="CC").breast.share(MUSCLE, of_tissue=True) == pytest.approx(1)


def test_a_blank_image_has_no_breast():
    film = mammogram_of(np.full((300, 200), 9, np.uint8))
    assert (film.breast.box, film.breast.share(film.bounds)) == (film.bounds, 0)


@pytest.mark.parametrize("side", ["L", "R"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("upside_down", [False, True])
def test_an_oblique_view_hangs_by_its_pixels(side, mirrored, upside_down):
    pixels = phantom_film(0, "MLO", side, 256).pixels[:: -1 if upside_down else 1, :: -1 if mirrored else 1]
    assert hanging_flips(mammogram_of(pixels, view="MLO"), side) == Flips(mirrored, upside_down)


def test_without_a_side_nothing_is_mirrored_and_from_above_only_tags_turn_a_view():
    pixels = phantom_film(0, "CC", "R", 256).pixels
    assert hanging_flips(mammogram_of(pixels, view="CC", orientation=("A", "H")), None) == Flips(False, True)


def test_every_mias_film_hangs_as_it_is_stored(real_data):
    """Their chest walls follow their numbers. mdb151 and mdb152 overfill the film, and are brightest at the nipple."""
    films = map(read_mammogram, sorted((real_data / "mias").glob("*.pgm")))
    flips = {film.header.path.stem: hanging_flips(film, film.header.laterality) for film in films}
    assert flips
    assert [name for name in flips if flips[name] != Flips()] == []


def test_real_masses_lie_on_the_mask(real_data):
    rows = list(csv.DictReader((real_data / "cbis-whole" / "manifest.csv").read_text().splitlines()))[::10]
    shares = [
        read_mammogram(real_data / "cbis-whole" / row["image"], aspect=float(row["aspect"])).breast.share(
            Box(*(float(row[name]) for name in ("x", "y", "width", "height")))
        )
        for row in rows
    ]
    assert np.mean(np.array(shares) > 0.7) >= 0.98


def test_fat_that_is_nearly_as_black_as_air_is_breast():
    film = phantom_film(2, "CC", "R")
    pixels, back = film.pixels.copy(), Box(300, 150, 80, 200)
    strands = np.random.default_rng(0).random((128, 24)).repeat(4, axis=0).repeat(4, axis=1)
    pixels[:, 288:] = pixels[:, 288:] * strands**6
    pixels[film.pixels < 900] = 0
    pixels[30:60, 20:80] = 4095
    processed = mammogram_of(pixels)
    assert processed.breast.share(back) > 0.98
    assert processed.breast.share(Box(20, 30, 60, 30)) == 0
    assert processed.breast.chest_wall == "right"
    assert processed.recipe_breast.share(back) < 0.1


def test_a_bright_mass_on_the_border_is_no_film_edge():
    pixels, mass = phantom_film(2, "CC").pixels.copy(), Box(0, 240, 16, 28)
    pixels[240:268, :16] = 4095
    film = mammogram_of(pixels)
    assert film.recipe_breast.share(mass) == 0
    assert film.breast.share(mass) == pytest.approx(1)


def test_digital_breasts_are_whole_and_have_their_chest_walls(real_data):
    """Air is black in these images, so all that is brighter is the patient."""
    paths = sorted((real_data / "cdd-cesm").rglob("*_DM_*.jpg"))
    assert len(paths) >= 200
    for film in map(read_mammogram, paths):
        lit = film.breast.overview > 0.03
        assert (lit & film.breast.mask).sum() > 0.92 * lit.sum(), film.header.path.name
        assert film.breast.chest_wall == {"L": "left", "R": "right"}[film.header.laterality], film.header.path.name


def test_a_photograph_with_deep_shadows_is_no_mammogram():
    assert why_not_a_mammogram(mammogram_of(stereo_motorcycle()[0].mean(axis=2).astype(np.uint8)))
