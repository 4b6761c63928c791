"""Generated mammograms, for a first start without data and for tests. They prove nothing about real tissue."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mammoview.imaging.geometry import Box, Flips
from mammoview.imaging.header import Header
from mammoview.imaging.mammogram import Mammogram
from mammoview.imaging.resampling import resize
from mammoview.imaging.tones import Floats, Greys, Pixels

HEIGHT_MM, WIDTH_MM = 230.4, 172.8
WHITE = 4095
EXAM_ROWS = 1536
_MASS_RADIUS_MM = 8.5
_MASS_CENTRE_MM = {"CC": (58.0, 88.0), "MLO": (62.0, 104.0)}  # from the chest wall, from the top
_TEXTURE_ROWS = 768  # finer detail is only grain


@dataclass(frozen=True, eq=False)
class PhantomFilm:
    pixels: Pixels  # 12 bits in 16, dense tissue bright
    mass: Box | None
    spacing_mm: tuple[float, float]
    laterality: str
    view: str

    @property
    def mammogram(self) -> Mammogram:
        rows, columns = self.pixels.shape
        header = Header(
            Path("phantom"),
            rows,
            columns,
            laterality=self.laterality,
            view=self.view,
            spacing_mm=self.spacing_mm,
            synthetic=True,
        )
        return Mammogram(header, self.pixels, Greys(2**16))


def phantom_film(seed: int, view: str = "CC", laterality: str = "L", rows: int = 512, mass: bool = True) -> PhantomFilm:
    """A CC or MLO view. A left breast has its chest wall on the left."""
    generator = np.random.default_rng(seed)
    spacing = HEIGHT_MM / rows
    columns = round(WIDTH_MM / spacing)
    coarse_rows = min(rows, _TEXTURE_ROWS)
    y = np.linspace(0, HEIGHT_MM, coarse_rows, dtype=np.float32)[:, None]
    x = np.linspace(0, WIDTH_MM, round(coarse_rows * WIDTH_MM / HEIGHT_MM), dtype=np.float32)[None, :]
    image = _tissue(generator, x, y, view)
    box = None
    if mass:
        centre = _MASS_CENTRE_MM[view]
        image += _mass(generator, x - centre[0], y - centre[1])
        box = Box.centred(*centre, 2.4 * _MASS_RADIUS_MM, 2.4 * _MASS_RADIUS_MM).scaled(1 / spacing, 1 / spacing)
    image = resize(image, rows, columns, sharp=True)
    image *= 1 + 0.012 * generator.standard_normal(image.shape, np.float32)
    pixels = (np.clip(image, 0, 1) * WHITE).astype(np.uint16)
    if laterality == "R":
        pixels = np.ascontiguousarray(pixels[:, ::-1])
        box = box and Flips(horizontal=True).box(box, columns, rows)
    return PhantomFilm(pixels, box, (spacing, spacing), laterality, view)


def write_phantom_exam(folder: Path) -> list[Path]:
    """Four DICOM views, marked as synthetic, with a spiculated mass in the left breast. Always the same files."""
    from mammoview.imaging.dicom.writing import mammogram_dataset, write_dicom

    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for seed, (view, side) in enumerate((view, side) for view in ("CC", "MLO") for side in "RL"):
        film = phantom_film(seed, view, side, EXAM_ROWS, mass=side == "L")
        paths.append(folder / f"phantom-{side}-{view}.dcm")
        write_dicom(paths[-1], mammogram_dataset(film.pixels, side, view, film.spacing_mm))
    return paths


def _tissue(generator: np.random.Generator, x: Floats, y: Floats, view: str) -> Floats:
    if view == "CC":
        nipple, outline = (118, 115), np.hypot(x / 118, (y - 115) / (84 + 6 * np.exp(-x / 14)))
    else:  # hangs lower, and runs up into the armpit
        above = np.clip((140 - y) / 140, 0, 1)
        nipple, outline = (122, 140), np.hypot(x / (122 - 56 * above**2 * (3 - 2 * above)), np.maximum(y - 140, 0) / 72)
    depth = np.clip((1 - outline) * 6, 0, 1)
    thickness = np.sqrt(depth * (2 - depth))
    thickness = np.maximum(
        thickness, 0.4 * np.sqrt(np.clip(1 - ((x - nipple[0]) ** 2 + (y - nipple[1]) ** 2) / 30, 0, 1))
    )
    clouds, fine = _noise(generator, outline.shape, 1.8), _noise(generator, outline.shape, 1.1)
    gland = np.exp(-(((x - nipple[0] + 42) / 42) ** 2 + ((y - nipple[1] + 8) / 48) ** 2))
    strands = sum(np.exp(-((_noise(generator, outline.shape, 2.8) / 0.07) ** 2)) for _ in range(3))
    density = 0.34 + 0.15 * gland * (1 + np.tanh(0.6 * clouds)) + 0.012 * fine + 0.035 * strands * (0.5 + gland)
    if view == "MLO":
        muscle = 1 / (1 + np.exp(np.clip((x - 52 + y * 0.4) / 1.2, -30, 30)))
        density += muscle * (0.62 + 0.012 * fine - density) * 0.85
    return np.asarray(0.02 + thickness * density, np.float32)


def _mass(generator: np.random.Generator, x: Floats, y: Floats) -> Floats:
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    lobes, spicules = (
        np.interp(angle, np.linspace(-np.pi, np.pi, count, endpoint=False), generator.random(count), period=2 * np.pi)
        for count in (11, 90)
    )
    core = np.exp(-((radius / (_MASS_RADIUS_MM * (0.8 + 0.3 * lobes))) ** 4))
    rays = spicules**4 * np.exp(-((radius / (2 * _MASS_RADIUS_MM)) ** 2))
    return np.asarray(0.24 * core + 0.16 * rays * (1 - core), np.float32)


def _noise(generator: np.random.Generator, shape: tuple[int, ...], falloff: float) -> Floats:
    """Of unit spread, with amplitudes that fall as this power of the frequency, as those of tissue do."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])).astype(np.float32) * shape[0]
    phases = generator.standard_normal((*frequency.shape, 2), np.float32).view(np.complex64)[..., 0]
    field = np.fft.irfft2(phases * (frequency**2 + 100) ** (-falloff / 2), shape)
    return np.asarray((field - field.mean()) / field.std(), np.float32)
