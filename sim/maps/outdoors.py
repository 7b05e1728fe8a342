"""Finds the home in a picture, among the margins, frames and toolbars around it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from robot.maps.plan import Mask, box_around
from sim.maps.images import UNKNOWN_GREY, joined_to_edge
from sim.maps.patches import DARKEST_WHITE, SHADE_GAP, THICKEST_WALL_M, Patches, closed, odd_pixels
from sim.maps.reach import largest_region

SMALLEST_HOME_M2 = 4.0
LARGEST_FURNITURE_M2 = 8.0
SMALLEST_ROOM_M2 = 1.0
GAPS_M = (1.5, 3.0)  # that are shut in an outer wall: doors first, then wide windows
MOST_GAP_SHARE = 0.25  # of a home's outline
WIDEST_DOORWAY_M = 2.5  # what meets the picture's edge for longer has no wall there
THICKEST_BORDER_PIXELS = 2
LEAST_ROOMS_SHARE = 0.6  # of the box around the walls, that the box around the rooms fills
FRAME_SHARE = 0.6  # a line that is this much thinner than the walls within it is a frame
RECTANGLE_SHARE = 0.85  # of its box, that a page fills in spite of a tilt or a title block
MOST_PATCHES_TRIED = 12

NO_HOME_FOUND = "no whole outer wall was found around a pale floor, so the page could be outdoors, or floor"

Pixel = tuple[int, int]


class AmbiguousError(Exception):
    """Either of two parts could be the floor."""

    def __init__(self, cause: str, outer: Mask, inner: Mask) -> None:
        super().__init__(cause)
        self.outer, self.inner = outer, inner


class Indoors(NamedTuple):
    mask: Mask
    outdoor_shades: set[int]
    notes: list[str]


def find_indoors(patches: Patches, on_floor: Pixel | None) -> Indoors:
    """Peels off each patch that lies around the home, from the outermost. Raises AmbiguousError unless `on_floor`."""
    indoors = Indoors(np.ones(patches.labels.shape, bool), set(), [])
    sizes = np.array([patches.labels[box].size for box in patches.boxes]) * patches.wide
    for patch in np.argsort(-sizes, kind="stable")[: min(MOST_PATCHES_TRIED, np.count_nonzero(sizes))].tolist():
        mask = patches.labels == patch
        if not indoors.mask[mask].all():
            continue
        inside = _with_gaps_shut(_holes(mask), patches.pixel_m)
        rooms = inside & (patches.wide & ~unknown_beside(patches, patch, indoors.outdoor_shades))[patches.labels]
        if inside[on_floor] if on_floor else inside.any() and _is_margin(patches, patch, inside, rooms):
            if not on_floor:
                _refuse_open_wing(mask & ~inside, inside, rooms)
            indoors.mask[~inside] = False
            indoors.outdoor_shades.add(int(patches.shades[patch]))
            indoors.notes[:] = ["All that lies around the outer walls is taken to be outdoors."]
            if (inside & mask).any() and (rooms & mask).sum() > (rooms & ~mask).sum() / 20:
                indoors.notes.append("Gaps in the outer walls, such as the front door, are taken to be shut.")
    if not indoors.notes:
        _drop_open_patches(patches, indoors, on_floor)
    return indoors


def unknown_beside(patches: Patches, patch: int, outdoor_shades: set[int]) -> Mask:
    """The patches that a mapping program has not seen, if `patch` is floor: a darker grey, like the outdoors."""
    like_outdoors = np.isin(patches.shades, list(outdoor_shades)) | (abs(patches.greys - UNKNOWN_GREY) < 4)
    return np.asarray(like_outdoors & ~patches.coloured & (patches.greys < patches.greys[patch] - SHADE_GAP / 2))


def _holes(mask: Mask) -> Mask:
    return ~mask & ~joined_to_edge(~mask)


def _with_gaps_shut(walls: Mask, pixel_m: float) -> Mask:
    """Adds each space that the walls nearly enclose, and that is wider than the way into it."""
    if not walls.any():
        return walls
    box, shut = box_around(walls), walls.copy()
    for size in (odd_pixels(gap_m, pixel_m) for gap_m in GAPS_M):
        if size >= min(shut[box].shape):
            break
        rim = size // 2 + 1
        inside = np.pad(shut[box], rim)
        things, _ = ndimage.label(inside, np.ones((3, 3)))
        # Furniture would leave no clear space in a room.
        is_wall = [max(things[thing].shape) > size / 2 for thing in ndimage.find_objects(things)]
        grown = ndimage.maximum_filter(np.array([False, *is_wall])[things], size)
        if not (pockets := _holes(grown)).any():
            continue
        footprint = ndimage.minimum_filter(grown | pockets, size)
        spaces, _ = ndimage.label(footprint & ~inside)
        outlines, gaps = (
            np.bincount(spaces[ndimage.binary_dilation(beyond)], minlength=spaces.max() + 1)
            for beyond in (spaces == 0, ~footprint)
        )
        is_room = (np.bincount(spaces[pockets], minlength=len(gaps)) > 0) & (gaps <= MOST_GAP_SHARE * outlines)
        shut[box] |= is_room[spaces][rim:-rim, rim:-rim]
    return shut


def _edge_contacts_m(patches: Patches) -> NDArray[np.floating]:
    """How much of the picture's edge each patch runs along."""
    edge = np.append(patches.labels[[0, -1]], patches.labels[:, [0, -1]])
    return np.bincount(edge, minlength=len(patches.wide)) * patches.pixel_m


def _open_patches(patches: Patches) -> Mask:
    longest_m = min(WIDEST_DOORWAY_M, max(patches.labels.shape) * patches.pixel_m)
    return patches.wide & (_edge_contacts_m(patches) > longest_m)


def _wall_pixels(mask: Mask, ink: Mask) -> float:
    """The median thickness of the ink around a shape, as met going outwards along rows and columns."""
    runs = []
    for quarter_turns in range(4):
        shape, lines = np.rot90(mask, quarter_turns), np.rot90(ink, quarter_turns)
        rows = np.flatnonzero(shape.any(axis=1))
        for row in rows[:: max(1, len(rows) // 50)]:
            runs.append(np.append(lines[row, : shape[row].argmax()][::-1], False).argmin())
    return float(np.median(runs))


def _is_margin(patches: Patches, patch: int, inside: Mask, rooms: Mask) -> bool:
    """Whether a patch is the page around a home, and not a floor around its furniture. Raises AmbiguousError."""
    pixel_m, around = patches.pixel_m, (patches.labels == patch) & ~inside
    # Hollow walls count as ink, but not the strip of page outside a frame.
    is_paper = (patches.greys >= DARKEST_WHITE) | (patches.shades == patches.shades[patch])
    ink = ~(patches.wide | (is_paper & (_edge_contacts_m(patches) > 0)))[patches.labels]
    rooms_m2, walls = rooms.sum() * pixel_m**2, _wall_pixels(rooms, ink) if rooms.any() else 0
    is_lighter = rooms.any() and np.median(patches.grey[rooms]) > patches.greys[patch] + SHADE_GAP / 2
    if _open_patches(patches)[patch]:
        return bool(is_lighter or (walls and rooms_m2 >= SMALLEST_HOME_M2))
    frame, building = _wall_pixels(around, ink), largest_region(inside)
    rooms_m2 = (rooms & building).sum() * pixel_m**2  # a home is one thing, and furniture is many
    is_page = (around | inside).sum() >= RECTANGLE_SHARE * around[box_around(around)].size
    is_border = is_page and (frame <= THICKEST_BORDER_PIXELS or frame * pixel_m > THICKEST_WALL_M)
    if rooms_m2 < SMALLEST_HOME_M2 or not (walls or is_lighter):
        if is_border and building.sum() * pixel_m**2 >= LARGEST_FURNITURE_M2:
            raise AmbiguousError(NO_HOME_FOUND, around, rooms)
        return False
    if (is_page and frame <= FRAME_SHARE * walls) or (is_lighter and abs(patches.greys[patch] - UNKNOWN_GREY) < 4):
        return True
    if rooms_m2 < LARGEST_FURNITURE_M2 or is_border:
        return bool(rooms_m2 >= LARGEST_FURNITURE_M2)
    raise AmbiguousError("the outer line could be a frame around the home, or its wall", around, rooms)


def _refuse_open_wing(margin: Mask, inside: Mask, rooms: Mask) -> None:
    """Walls that run on far beyond the rooms belong to one that the margin has flowed into."""
    building = largest_region(inside)
    within = building & rooms
    if within.any() and within[box_around(within)].size < LEAST_ROOMS_SHARE * building[box_around(building)].size:
        raise AmbiguousError("a part of the home lies open to the outdoors", margin, np.zeros_like(rooms))


def _drop_open_patches(patches: Patches, indoors: Indoors, on_floor: Pixel | None) -> None:
    """With no margin all round, what runs off the picture is outdoors, unless there is nothing else."""
    labels = patches.labels
    is_open = _open_patches(patches)
    if not is_open.any():
        return
    is_white, enclosed = patches.greys >= DARKEST_WHITE, patches.wide & ~is_open
    enclosed_m2 = patches.areas_m2[enclosed].sum()
    largest = int((patches.areas_m2 * is_open * np.where(is_white, 1, 1e-9)).argmax())
    if on_floor:
        is_open[labels[on_floor]] = False
    elif is_white[largest] or not (enclosed & is_white).any():
        outer = labels == largest
        if enclosed_m2 < min(SMALLEST_HOME_M2, patches.areas_m2[largest]):
            _refuse_large_things(patches, outer, enclosed)
            is_open &= patches.shades != patches.shades[largest]
            indoors.notes.append("The picture shows no outer walls, so its floor runs to its edges.")
        elif enclosed_m2 < patches.areas_m2[largest]:
            raise AmbiguousError("the part that runs off its edge could be outdoors, or floor", outer, enclosed[labels])
    indoors.mask[is_open[labels]] = False
    indoors.outdoor_shades.update(patches.shades[is_open].tolist())
    if is_open.any() and not indoors.notes:
        indoors.notes.append("What runs off the picture's edge with no wall is taken to be outdoors.")


def _refuse_large_things(patches: Patches, page: Mask, enclosed: Mask) -> None:
    """An open arena has small obstacles. Anything large may be a home, drawn in a way that was not understood."""
    pixel_m = patches.pixel_m
    things, _ = ndimage.label(closed(_holes(page), GAPS_M[0], pixel_m))
    areas_m2 = np.bincount(things.ravel())[1:] * pixel_m**2
    if areas_m2.max(initial=0) >= SMALLEST_HOME_M2:
        inner = things == areas_m2.argmax() + 1
        raise AmbiguousError(NO_HOME_FOUND, page, inner)
    if patches.areas_m2[enclosed].max(initial=0) >= SMALLEST_ROOM_M2:
        cause = (
            f"its walls enclose under {SMALLEST_HOME_M2:g} m2, so check the scale. The page could be outdoors, or floor"
        )
        raise AmbiguousError(cause, page, enclosed[patches.labels])
