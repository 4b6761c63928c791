"""What the viewer shows and how, free of Qt."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum

from mammoview.gui.review.viewer.camera import Camera, Placement, Projection, Size, quadrants, union
from mammoview.gui.review.viewer.hanging import Grid, ImageRef
from mammoview.gui.review.viewer.picture import Picture
from mammoview.imaging.geometry import Box, Point
from mammoview.imaging.landmarks import Landmarks
from mammoview.imaging.orientation import hanging_flips
from mammoview.imaging.tones import Tone
from mammoview.reviews.document import ImageRecord
from mammoview.reviews.shapes import BOX

_MOST_MAGNIFICATION = 32
_LEAST_OF_FIT = 0.5
_LEAST_ZOOM_FOR_MAP = 2.5


class ZoomTo(Enum):
    BREAST = "breast"
    IMAGE = "image"


@dataclass(frozen=True)
class GreyDisplay:
    """How stored values become greys. `tone` names one of the file's; the drags are relative, so all views follow."""

    tone: str = ""
    brighter: float = 0.0
    wider: float = 0.0
    inverted: bool = False
    enhanced: bool = False
    peaks: bool = False
    overlay_planes: bool = False

    def dragged(self, brighter: float, wider: float) -> "GreyDisplay":
        return replace(
            self,
            brighter=min(max(self.brighter + brighter * 2**self.wider, -4), 4),
            wider=min(max(self.wider + wider, -8), 4),
        )

    def with_tone(self, name: str) -> "GreyDisplay":
        return replace(self, tone=name, brighter=0.0, wider=0.0)

    def tone_among(self, tones: tuple[Tone, ...]) -> Tone:
        return next((tone for tone in tones if tone.name == self.tone), tones[0]).dragged(self.brighter, self.wider)


@dataclass(frozen=True)
class Hung:
    """An image on show. The first frame to arrive sets its place and tones, so that scrolling does not shake them."""

    record: ImageRecord
    picture: Picture
    first: Picture

    @property
    def frame(self) -> int:
        return self.picture.mammogram.frame

    def placement(self, *, in_pixels: bool, mirrored: bool) -> Placement:
        """How the image hangs. `mirrored` is the reader's word that the chest wall was found on the wrong side."""
        mammogram = self.first.mammogram
        flips = hanging_flips(mammogram, self.record.side)
        height, width = (mammogram.aspect, 1.0) if in_pixels else mammogram.nominal_spacing_mm
        wall_on_left = (mammogram.breast.chest_wall == "left") != flips.horizontal
        flips = replace(flips, horizontal=flips.horizontal != mirrored)
        return Placement(mammogram.bounds, self.first.breast, flips, wall_on_left, (width, height))


@dataclass(frozen=True)
class Guide:
    """The nipple of a view, and the edges of the band in which the selected finding should lie, in stored pixels."""

    nipple: Point
    band_edges: tuple[tuple[Point, ...], ...] = ()


class ViewerState:
    """What hangs, and how it is shown.

    `pane` is the size that all panes share, and `ratio` the screen's own pixels to one of theirs. `currents` gives for
    each hung prior the image that it matches, which stays in `hung` even while the prior has taken its pane.
    """

    def __init__(self) -> None:
        self.grid: Grid = ()
        self.currents: Mapping[ImageRef, ImageRef] = {}
        self.prior_title = ""
        self.guides: Mapping[ImageRef, Guide] = {}
        self.active: ImageRef | None = None
        self.hung: dict[ImageRef, Hung] = {}
        self.placements: dict[ImageRef, Placement] = {}
        self._areas: dict[ZoomTo, Box] = {}  # what all the hung images cover, for the camera
        self.frames: dict[ImageRef, int] = {}
        self.painted: set[ImageRef] = set()  # since the exam was opened
        self.mirrored: set[ImageRef] = set()
        self.pane: Size = (1.0, 1.0)
        self.ratio = 1.0
        self.view: Camera | ZoomTo = ZoomTo.BREAST
        self.look = GreyDisplay()
        self.tool = BOX
        self.shows_overlays = True
        self.pointed_out: tuple[ImageRef, Box] | None = None

    @property
    def refs(self) -> list[ImageRef]:
        return [ref for row in self.grid for ref in row if ref]

    @property
    def needed(self) -> list[ImageRef]:
        """The images in the panes, and those whose panes their priors have taken."""
        return list(dict.fromkeys((*self.refs, *self.currents.values())))

    def found_landmarks(self, ref: ImageRef) -> Landmarks | None:
        return self.hung[ref].first.landmarks(self.hung[ref].record, mirrored=ref in self.mirrored)

    def start_exam(self) -> None:
        self.grid, self.active, self.hung, self.frames, self.pointed_out = (), None, {}, {}, None
        self.painted, self.currents = set(), {}
        self.view, self.look = ZoomTo.BREAST, self.look.with_tone(self.look.tone)

    def hang(self, grid: Grid) -> None:
        self.grid = grid
        if self.active not in self.refs:
            standing_in = (prior for prior, current in self.currents.items() if current == self.active)
            self.active = next(standing_in, next(iter(self.refs), None))

    def frame_of(self, ref: ImageRef, record: ImageRecord) -> int:
        return self.frames.get(ref, record.middle_frame)

    def fill(
        self,
        record_of: Callable[[ImageRef], ImageRecord],
        picture_of: Callable[[ImageRecord, int], Picture | None],
        nipple_of: Callable[[ImageRef], Point | None] = lambda _: None,
    ) -> None:
        """Take up the pictures that have arrived. A pane keeps its last frame until the next is there."""
        records = {ref: record_of(ref) for ref in self.needed}
        before, self.hung = self.hung, {}
        for ref, record in records.items():
            old = before.get(ref)
            old = old if old and old.record.aspect == record.aspect else None
            if picture := picture_of(record, self.frame_of(ref, record)) or (old and old.picture):
                self.hung[ref] = Hung(record, picture, old.first if old else picture)
        # Films without a spacing were most likely scanned alike, so their pixels are the better common unit.
        in_pixels = not any(record.spacing_mm and not record.calibrated for record in records.values())
        self.placements = {
            ref: hung.placement(in_pixels=in_pixels, mirrored=ref in self.mirrored) for ref, hung in self.hung.items()
        }
        framed = dict(self.placements)
        for prior, current in self.currents.items():
            if {prior, current} <= self.hung.keys():
                beside = current in self.refs
                if (nipple := nipple_of(prior)) and (goal := nipple_of(current)):
                    aligned = self.placements[prior].aligned(nipple, self.placements[current], goal, flush=beside)
                    framed[prior] = self.placements[prior] = aligned
                if not beside:
                    del framed[prior]  # a flick must not move the view
        if placed := framed.values():
            self._areas[ZoomTo.BREAST] = union([placement.from_wall(placement.breast) for placement in placed])
            self._areas[ZoomTo.IMAGE] = union([placement.from_wall(placement.bounds) for placement in placed])

    @property
    def camera(self) -> Camera:
        return self.view if isinstance(self.view, Camera) else self._fitted(self.view)

    def projection(self, ref: ImageRef) -> Projection:
        return self.camera.projection(self.placements[ref], self.pane)

    def magnification(self, ref: ImageRef) -> float:
        """The screen's own pixels to one stored pixel, across."""
        return self.camera.scale * self.placements[ref].pixel[0] * self.ratio

    def pan(self, ref: ImageRef, dx: float, dy: float) -> None:
        self._move_to(self.camera.panned(dx, dy, self.placements[ref]))

    def zoom(self, ref: ImageRef, factor: float, at: Point | None = None) -> None:
        scale, life_size = self.camera.scale * factor, self._life_size(ref)
        fit = self._fitted(ZoomTo.IMAGE).scale
        scale = min(max(scale, min(_LEAST_OF_FIT * fit, life_size)), max(_MOST_MAGNIFICATION * life_size, 2 * fit))
        at = at or (self.pane[0] / 2, self.pane[1] / 2)
        self._move_to(self.camera.zoomed(scale, at, self.placements[ref], self.pane))

    def step_quadrant(self, ref: ImageRef, step: int) -> tuple[int, int] | None:
        """Show the next part at 1:1. Returns its number and their count; None on the step back out to the whole."""
        views = quadrants(self._areas[ZoomTo.BREAST], self._life_size(ref), self.pane)
        views = list(filter(self._shows_breast, views)) or views
        number = views.index(self.view) + step if self.view in views else 0 if step > 0 else len(views) - 1
        inside = 0 <= number < len(views)
        self.view = views[number] if inside else ZoomTo.BREAST
        return (number + 1, len(views)) if inside else None

    def bring_into_view(self, ref: ImageRef, box: Box) -> None:
        placement = self.placements[ref]
        if not Box(0, 0, *self.pane).contains(*self.projection(ref).to_pane(*box.centre)):
            self.view = Camera(self.camera.scale, *placement.from_wall(box).centre)

    def overlook(self, ref: ImageRef, size: Size) -> Projection | None:
        """The whole breast's projection into a small map; None while the pane shows most of it anyway."""
        if self.camera.scale < _LEAST_ZOOM_FOR_MAP * self._fitted(ZoomTo.BREAST).scale:
            return None
        placement = self.placements[ref]
        return Camera.fitting(placement.from_wall(placement.breast), size, centred=False).projection(placement, size)

    def _shows_breast(self, camera: Camera) -> bool:
        visible = Box(0, 0, *self.pane)
        return any(
            hung.first.mammogram.breast.share(camera.projection(self.placements[ref], self.pane).box_to_image(visible))
            for ref, hung in self.hung.items()
        )

    def _life_size(self, ref: ImageRef) -> float:
        return 1 / (self.placements[ref].pixel[0] * self.ratio)

    def _move_to(self, camera: Camera) -> None:
        self.view = camera.kept_on(self._areas[ZoomTo.IMAGE], self.pane)

    def _fitted(self, fit: ZoomTo) -> Camera:
        return Camera.fitting(self._areas[fit], self.pane, centred=len(self.refs) == 1)
