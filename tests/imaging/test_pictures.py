import imagecodecs
import numpy as np
import pytest
from PIL import Image

from mammoview.imaging.reading import list_header, read_mammogram
from tests.support.images import ramp

DEEP, SHALLOW = ramp(65535)[:, :48].copy(), ramp(255, np.uint8)[:, :48].copy()


def channels(grey, count, alpha):
    return np.dstack([grey] * count + [np.full_like(grey, 7)] * alpha).squeeze()


@pytest.mark.parametrize("grey", [DEEP, SHALLOW], ids=["16", "8"])
@pytest.mark.parametrize("alpha", [False, True])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.tiff_encode], ids=["png", "tiff"])
def test_full_depth_whatever_the_channels(tmp_path, encode, count, alpha, grey):
    options = {"photometric": "rgb" if count == 3 else "minisblack", "extrasample": 2 if alpha else None}
    options = options | {"planarconfig": "contig"} if encode is imagecodecs.tiff_encode and count + alpha > 1 else {}
    (tmp_path / "misnamed.jpg").write_bytes(encode(channels(grey, count, alpha), **options))
    mammogram = read_mammogram(tmp_path / "misnamed.jpg")
    assert np.array_equal(mammogram.pixels, grey)
    assert not mammogram.coloured


@pytest.mark.parametrize("top", [100, 255, 4095, 65535])
@pytest.mark.parametrize(("magic", "count"), [("P5", 1), ("P6", 3)])
def test_pgm_keeps_its_values(tmp_path, top, magic, count):
    values = ramp(top)[:, :48]
    data = channels(values, count, False).astype(">u2" if top > 255 else "u1").tobytes()
    (tmp_path / "a.pgm").write_bytes(f"{magic}\n# a comment\n48 64\n{top}\n".encode() + data)
    assert np.array_equal(read_mammogram(tmp_path / "a.pgm").pixels, values)


def test_plain_pgm(tmp_path):
    (tmp_path / "a.pgm").write_text("P2 3 2 65535 0 1 2 300 400 65535\n")
    assert read_mammogram(tmp_path / "a.pgm").pixels.tolist() == [[0, 1, 2], [300, 400, 65535]]


@pytest.mark.parametrize(("kind", "scale"), [("PNG", 1), ("TIFF", 256)])
def test_a_palette_gives_its_colours_not_its_indices(tmp_path, kind, scale):
    picture = Image.fromarray(SHALLOW)
    picture.putpalette([255 - index for index in range(256) for _ in range(3)])
    picture.save(tmp_path / "a", kind)
    assert np.array_equal(read_mammogram(tmp_path / "a").pixels // scale, 255 - SHALLOW)


def test_tiff_in_which_zero_is_white(tmp_path):
    (tmp_path / "a.tif").write_bytes(imagecodecs.tiff_encode(DEEP, photometric="miniswhite", compression="lzw"))
    table = read_mammogram(tmp_path / "a.tif").tone.table()
    assert (table[0], table[-1]) == (255, 0)


def test_tiff_of_floats(tmp_path):
    values = (DEEP / 65535 - 0.25).astype(np.float32)
    values[0, 1] = np.nan
    Image.fromarray(values).save(tmp_path / "a.tif")
    mammogram = read_mammogram(tmp_path / "a.tif")
    assert np.allclose(mammogram.greys.rescale(mammogram.pixels), np.nan_to_num(values, nan=-0.25), atol=2e-5)


def test_tiff_pages_are_frames_but_a_thumbnail_is_not(tmp_path):
    pages = [Image.fromarray(page) for page in (DEEP, DEEP // 2, SHALLOW[:8, :8])]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    second = read_mammogram(tmp_path / "a.tif", 1)
    assert second.header.frames == 2
    assert np.array_equal(second.pixels, DEEP // 2)


def test_a_colour_photograph_is_marked(tmp_path):
    Image.fromarray(np.dstack([SHALLOW, 255 - SHALLOW, SHALLOW // 2])).save(tmp_path / "a.jpg")
    assert read_mammogram(tmp_path / "a.jpg").coloured
    assert ("", "Format", "JPEG") in list_header(tmp_path / "a.jpg")
