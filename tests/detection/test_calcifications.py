"""Calcifications on generated films, whose tissue is smooth cloud and grain; and the scores on real ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from mammoview.detection.calcifications.clusters import ExaminedRoi, can_resolve, examine, find_clusters
from mammoview.detection.calcifications.grouping import group_specks
from mammoview.detection.calcifications.specks import was_fitted_on
from mammoview.imaging.geometry import Box, Flips
from mammoview.imaging.reading import read_mammogram
from mammoview.imaging.tones import Greys
from tests.support.images import dicom, mammogram_of, saved
from training.calcifications import split_films

PIXEL_MM = 0.05
ROWS, COLUMNS = 1201, 903
Y, X = np.mgrid[:ROWS, :COLUMNS].astype(np.float32) + 0.5
SPECKS = np.array([(300, 500), (330, 470), (345, 520), (280, 545), (370, 490), (315, 570), (265, 480)])
ROI = Box.centred(320, 520, 240, 240)


def film(*additions, **facts):
    """A breast of 60 × 35 mm. `additions` are in units of its grain."""
    noise = np.random.default_rng(0).standard_normal((2, ROWS, COLUMNS), np.float32)
    thickness = np.sqrt(np.clip(3 - 3 * np.hypot(X / 700, (Y - 600) / 560), 0, 1))
    texture = 3 * gaussian_filter(noise[0], 0.8) + 40 * gaussian_filter(noise[1], 6)
    pixels = 200 + thickness * (2000 + 12 * texture) + 12 * sum(additions)
    return mammogram_of(np.rint(pixels).astype(np.uint16), **{"spacing_mm": (PIXEL_MM, PIXEL_MM)} | facts)


def spots(places, sigma=2.2, height=7):
    return height * sum(np.exp(-((X - x) ** 2 + (Y - y) ** 2) / (2 * sigma**2)) for x, y in places)


@pytest.fixture(scope="module")
def clustered():
    return film(spots(SPECKS))


def shown(mammogram):
    return [cluster for cluster in find_clusters(mammogram) if cluster.score >= 0.5]


def test_a_cluster_is_found_counted_and_measured(clustered):
    (cluster,) = shown(clustered)
    assert all(cluster.box.contains(*speck) for speck in SPECKS)
    assert cluster.box.width * PIXEL_MM < 10
    found = examine(clustered, ROI)
    assert (found.is_cluster, found.specks) == (True, len(SPECKS))
    assert np.abs(np.array(sorted(found.places)) - sorted(SPECKS.tolist())).max() <= 2
    assert found.extent_mm == pytest.approx(5.3, abs=0.2)
    assert not examine(clustered, Box.centred(320, 800, 240, 240)).is_cluster


@pytest.mark.parametrize(
    "imitation",
    [
        lambda: spots(SPECKS[:1]),
        lambda: spots(SPECKS + 0.5, sigma=0.6, height=30),
        lambda: 6 * np.exp(-(((X - 0.6 * Y) / 3) ** 2)),
        lambda: 6 * np.exp(-(((X - 320) / 0.7) ** 2)),
        lambda: 25 * np.sqrt(np.maximum(1 - (np.hypot(X - 320, Y - 520) / 30) ** 2, 0)),
    ],
    ids=["one speck", "dust", "a fibre", "a scanner's line", "a coarse calcification"],
)
def test_what_is_no_cluster(imitation):
    mammogram = film(imitation())
    assert not shown(mammogram)
    assert not examine(mammogram, ROI).is_cluster


def test_a_label_outside_the_breast_is_spared():
    assert not shown(film(spots(SPECKS + np.array([480, -400]), height=60)))


@pytest.mark.parametrize("flips", [Flips(True, False), Flips(False, True)])
def test_mirroring_moves_no_mark(clustered, flips):
    mirrored = clustered.pixels[:: -1 if flips.vertical else 1, :: -1 if flips.horizontal else 1].copy()
    (cluster,), (other,) = shown(clustered), shown(replace(clustered, pixels=mirrored))
    assert flips.box(other.box, COLUMNS, ROWS).centre == pytest.approx(cluster.box.centre)
    assert other.score == pytest.approx(cluster.score)


def test_gain_format_and_window_move_no_mark(clustered, tmp_path):
    tags = {"PixelSpacing": [PIXEL_MM] * 2, "WindowCenter": 60000, "WindowWidth": 100}
    path = saved(dicom(65000 - 9 * clustered.pixels, "MONOCHROME1", **tags), tmp_path / "image")
    (cluster,), (other,) = shown(clustered), shown(read_mammogram(path))
    assert vars(other.box) == pytest.approx(vars(cluster.box), abs=0.1)
    assert other.score == pytest.approx(cluster.score, abs=1e-3)


def test_a_faint_speck_at_its_fringe_never_makes_a_box_jump():
    places = np.vstack([SPECKS * PIXEL_MM, [(22.5, 24.5)]])
    boxes = [group_specks(places, np.array([3] * len(SPECKS) + [logit]))[0].corners for logit in np.arange(-4, 3, 0.25)]
    assert np.abs(np.diff(boxes, axis=0)).max() < 0.2
    assert boxes[0][1, 0] < 21 < boxes[-1][1, 0]


@pytest.mark.parametrize("name", ["mdb209", "mdb241", "mdb284"])
def test_fewer_greys_barely_move_a_real_cluster(real_data, name):
    mammogram = read_mammogram(real_data / "mias" / f"{name}.pgm")
    copy = replace(mammogram, pixels=np.rint(0.7 * mammogram.pixels + 30).astype(np.uint8))
    moved = np.subtract(shown(mammogram)[0].box.centre, [cluster.box.centre for cluster in find_clusters(copy)])
    assert np.hypot(*moved.T).min() * 0.2 < 1.5


def test_a_ready_patch_is_searched_at_its_own_pixels_and_not_measured(clustered):
    found = examine(mammogram_of(clustered.pixels[400:656, 200:456]), None)
    assert (found.is_cluster, found.specks, found.extent_mm) == (True, len(SPECKS), None)


def test_a_coarse_image_is_not_searched(clustered):
    coarse = mammogram_of(clustered.pixels[::6, ::6], spacing_mm=(0.3, 0.3))
    assert not can_resolve(coarse)
    assert examine(coarse, Box(40, 70, 30, 30)) == examine(coarse, None) == ExaminedRoi(searched=False)


@pytest.mark.parametrize("shape", [(1, 1), (15, 400), (16, 16), (33, 17), (300, 200)])
def test_flat_and_noisy_pictures_of_any_size_hold_no_cluster(shape):
    for pixels in (np.zeros(shape), np.full(shape, 255), np.random.default_rng(0).integers(0, 256, shape)):
        mammogram = mammogram_of(pixels.astype(np.uint8), Greys(padding=(0, 0)), spacing_mm=(0.07, 0.07))
        assert not shown(mammogram)
        for box in (None, Box(0, 0, 1, 1), mammogram.bounds):
            assert not examine(mammogram, box).is_cluster


@pytest.mark.release
def test_the_scores_on_real_calcifications(real_data):
    from training.scoring.calcifications import film_figures, tile_figures

    scores = {figure.name: figure.value for figure in (*tile_figures(real_data), *film_figures(real_data))}
    assert scores["AUC"] >= 0.92
    assert scores["clusters missed"] <= 0.2
    assert scores["found at 1 false marks a film"] >= 0.7
    assert scores["marks on a normal film"] <= 0.35


def test_the_films_that_it_was_fitted_on_are_known_so_that_a_study_does_not_score_it_on_them(real_data):
    fitted, unseen = (read_mammogram(films[0].path).content_hash for films in split_films(real_data))
    assert (was_fitted_on(fitted), was_fitted_on(unseen)) == (True, False)
