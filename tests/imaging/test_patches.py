import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mammoview.core.errors import InputError
from mammoview.imaging.geometry import Box, Flips
from mammoview.imaging.patches import cut_breast, cut_patch, default_box, patch_box
from mammoview.imaging.phantom import phantom_film
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.recipe import Recipe
from tests.support.images import dicom, mammogram_of, ramp, saved

FILM = phantom_film(1, "MLO", rows=1024)
GREY = np.pad(FILM.pixels >> 4, ((0, 0), (0, 256))).astype(np.uint8)
RECIPE, RAW = Recipe(), Recipe(normalise=False)


@pytest.mark.parametrize("recipe", [RECIPE, RAW])
@pytest.mark.parametrize("box", [FILM.mass, Box(250, 400, 4, 4), None])
def test_the_same_pixels_in_any_format_give_the_same_patch(tmp_path, recipe, box):
    Image.fromarray(GREY).save(tmp_path / "mdb002.pgm")
    Image.fromarray(GREY.astype(np.uint16) * 257).save(tmp_path / "deep.png", compress_level=0)
    saved(dicom(255 - GREY, "MONOCHROME1"), tmp_path / "inverted")
    saved(
        dicom(255 - GREY, "MONOCHROME1", WindowCenter=128, WindowWidth=256, PixelSpacing=[0.2, 0.2]), tmp_path / "full"
    )
    first, *others = (cut_patch(read_mammogram(path), box, recipe) for path in tmp_path.iterdir())
    assert (first.shape, first.dtype) == ((128, 128), np.float32)
    assert all(np.abs(other - first).max() < 1e-4 for other in others)


def test_gain_offset_and_mirroring_do_not_matter():
    plain = mammogram_of(FILM.pixels)
    changed = mammogram_of(FILM.pixels[:, ::-1] * 3 + 20000)
    box = Flips(horizontal=True).box(FILM.mass, 768, 1024)
    assert np.abs(cut_patch(changed, box, RECIPE) - cut_patch(plain, FILM.mass, RECIPE)).max() < 1e-4
    assert np.abs(cut_breast(changed, 96) - cut_breast(plain, 96)).mean() < 1e-3


def test_the_files_window_is_applied(tmp_path):
    windowed = read_mammogram(saved(dicom(ramp(), WindowCenter=1000.5, WindowWidth=2001), tmp_path / "a"))
    assert np.allclose(cut_patch(windowed, None, Recipe(64, normalise=False)), np.minimum(ramp() / 2000, 1), atol=1e-6)


def test_a_ready_patch_is_not_resampled():
    assert np.allclose(cut_patch(mammogram_of(GREY[400:528, :128]), None, RAW) * 255, GREY[400:528, :128], atol=1e-4)


def test_a_patch_is_centred_and_square_in_millimetres():
    y, x = np.mgrid[:400, :800] + 0.5
    disc = (np.hypot((y - 150) * 0.4, (x - 300) * 0.2) < 15) * np.uint8(255)
    film = mammogram_of(disc, spacing_mm=(0.4, 0.2), aspect=2)
    patch = cut_patch(film, Box.centred(300, 150, 150, 75), RAW)
    y, x = np.mgrid[:128, :128] - 63.5
    assert np.abs(patch - (np.hypot(y, x) < 64 / 1.5)).mean() < 0.005
    assert patch_box(film, Box.centred(300, 150, 2, 2), RAW, zoom_out=2) == Box.centred(300, 150, 256, 128)


def test_fine_stripes_do_not_alias():
    stripes = np.tile(np.array([0, 0, 255], np.uint8), (900, 300))
    assert cut_patch(mammogram_of(stripes), Box(150, 150, 587, 587), RAW).std() < 0.01


def test_beyond_the_edge_the_image_is_mirrored():
    patch = cut_patch(mammogram_of(GREY), Box.centred(0, 512, 100, 100), RAW)
    assert np.allclose(patch[:, 2:64], patch[:, -3:63:-1], atol=1e-5)  # the filter is cut short at the rim


def test_a_stretched_small_copy_gives_the_patch_of_the_full_film(real_data, tmp_path):
    full = read_mammogram(real_data / "cbis-exams" / "sfm-malign-0" / "1-280.dcm")
    rows, columns = full.pixels.shape
    Image.fromarray((full.pixels >> 8).astype(np.uint8)).resize((800, 800)).save(tmp_path / "small.jpg", quality=95)
    small = read_mammogram(tmp_path / "small.jpg", aspect=rows / columns)
    for side in (60, 700):
        box = Box.centred(*full.breast.box.centre, side, side)
        copy = cut_patch(small, box.scaled(800 / columns, 800 / rows), RECIPE)
        assert np.abs(cut_patch(full, box, RECIPE) - copy).mean() < 0.01


def test_the_largest_films_do_not_overflow():
    film = mammogram_of(np.full((5355, 4915), 65535, np.uint16))
    assert np.allclose(cut_patch(film, film.bounds, RAW), 1)
    assert np.allclose(film.breast.overview, 1)


def test_a_sliver_of_an_image_gives_a_patch_too():
    sliver = mammogram_of(np.full((1, 2_000_000), 255, np.uint8))
    assert np.allclose(cut_patch(sliver, sliver.bounds, RAW, zoom_out=3), 1)


@given(st.integers(1, 300), st.integers(1, 300), *[st.floats(0, 1)] * 2, *[st.floats(0.001, 1)] * 2, st.booleans())
def test_any_box_in_any_image_gives_a_patch(rows, columns, x, y, width, height, flat):
    film = mammogram_of(np.random.default_rng(0).integers(1 if flat else 256, size=(rows, columns), dtype=np.uint8))
    box = Box(x * columns * (1 - width), y * rows * (1 - height), width * columns, height * rows)
    for image in cut_patch(film, box, RECIPE, zoom_out=3), cut_patch(film, None, RECIPE), cut_breast(film, 128):
        assert (image.shape, image.dtype) == ((128, 128), np.float32)
        assert 0 <= image.min() <= image.max() <= 1
    assert film.tone.table().shape == (256,)


@pytest.mark.parametrize(
    "box", [Box(2000, 0, 9, 9), Box(-50, 9, 9, 9), Box(9, 9, 0, 9), Box(np.nan, 9, 9, 9), Box(-1e9, 0, 2e9, 9)]
)
def test_an_roi_outside_its_image_is_refused(box):
    with pytest.raises(InputError, match="film: the ROI"):
        cut_patch(mammogram_of(GREY), box, RECIPE)


def test_a_click_places_a_box_inside_the_image():
    assert default_box(mammogram_of(GREY), 500, 300) == Box(460, 260, 80, 80)
    assert default_box(mammogram_of(GREY), 1, 1023) == Box(0, 944, 80, 80)


def test_recipes_are_checked():
    with pytest.raises(InputError, match="size of 16"):
        Recipe(size=10**6)
