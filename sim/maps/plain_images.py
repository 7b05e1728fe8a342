"""A picture of a floor plan, such as a drawing, a screenshot or a photograph, which does not say what is floor."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from robot.errors import InputError
from robot.maps.plan import MAX_CROPPED_PIXELS, FloorPlan, Mask, Point
from sim.maps.floor_point import check_floor_point, which_part
from sim.maps.images import UNKNOWN_GREY, open_image, split_pixels
from sim.maps.outdoors import SMALLEST_HOME_M2, AmbiguousError, Indoors, Pixel, find_indoors, unknown_beside
from sim.maps.patches import (
    DARKEST_PAPER,
    DARKEST_WHITE,
    INK_CONTRAST,
    THICKEST_WALL_M,
    Patches,
    find_patches,
    odd_pixels,
)

# A room meets other floor only at its doorways, and a piece of furniture along its sides.
MOST_DOORWAY_SHARE = 0.2
SMALLEST_ZONE_M2, MOST_ZONE_SHARE = 6.0, 0.75  # a part of an open-plan room
LEAST_NOTED_M2 = 1.0
LARGEST_PATTERN_M2 = 3.0  # that is taken to be furniture, less its rim
SEAM_PIXELS = 5  # where two colours blend


def read_plain_image(file: Path, pixel_m: float, floor_point_m: Point | None) -> FloorPlan:
    """The origin is the image's lower-left corner. Raises InputError where it cannot tell which part is floor."""
    image = open_image(file, MAX_CROPPED_PIXELS)
    cliff = split_pixels(image).red
    plan = FloorPlan(str(file), np.zeros_like(cliff), cliff, pixel_m)
    if image.has_transparency_data:  # it shows nothing there, like a mapping program's unknown
        image = Image.alpha_composite(Image.new("RGBA", image.size, (UNKNOWN_GREY,) * 3), image.convert("RGBA"))
    patches = find_patches(image.convert("RGB"), cliff, pixel_m)
    on_floor = None
    if floor_point_m:
        check_floor_point(plan, patches.in_wide, floor_point_m)
        on_floor = int(floor_point_m[1] / pixel_m), int(floor_point_m[0] / pixel_m)
    try:
        indoors = find_indoors(patches, on_floor)
    except AmbiguousError as error:
        inner = error.inner & patches.in_wide
        raise which_part(plan, str(error), error.outer, inner) from None
    patterned_m2 = _patterned_m2(patches, indoors.mask)
    if not on_floor and patterned_m2 >= LARGEST_PATTERN_M2:
        raise InputError(
            f"{file}: over {patterned_m2:.0f} m2 is in a pattern or in dithered colour, and could be floor or not. "
            "Paint it white if it is floor, and black if it is not."
        )
    free, notes = _floor(patches, indoors, on_floor, patterned_m2)
    largest_m2 = patches.areas_m2[np.unique(patches.labels[free & patches.in_wide])].max(initial=0)
    if not on_floor and 0 < largest_m2 < min(SMALLEST_HOME_M2, free.sum() * pixel_m**2 / 4):
        raise InputError(
            f"{file}: what looks like floor is in scraps of at most {largest_m2:.1f} m2. Check the scale, rub out any "
            "grid or hatching, and invert a picture that has light walls on a dark page."
        )
    return FloorPlan(str(file), free, cliff & indoors.mask, pixel_m, notes=(*indoors.notes, *notes))


def _floor(patches: Patches, indoors: Indoors, on_floor: Pixel | None, patterned_m2: float) -> tuple[Mask, list[str]]:
    labels = patches.labels
    areas_m2 = np.bincount(labels[indoors.mask], minlength=len(patches.wide)) * patches.pixel_m**2 * patches.wide
    is_white = patches.greys >= DARKEST_WHITE
    white_m2 = areas_m2 * is_white
    has_white_floor = white_m2.sum() >= min(SMALLEST_HOME_M2, areas_m2.sum() / 4)
    main = int(labels[on_floor] if on_floor else (white_m2 if has_white_floor else areas_m2).argmax())
    if has_white_floor and not on_floor:
        main = int((patches.greys * (white_m2 >= white_m2[main] / 4)).argmax())
    unknown = unknown_beside(patches, main, indoors.outdoor_shades)
    is_floor = (
        ((is_white & has_white_floor) | (patches.shades == patches.shades[main])) & ~unknown & (patches.shades > 0)
    )
    doubtful = (areas_m2 > 0) & ~is_floor & ~unknown
    for patch in np.flatnonzero(doubtful).tolist():
        is_floor[patch] = _is_room(patches, patch, areas_m2[patch])
    free = is_floor[labels] & indoors.mask
    if len(set(patches.shades[is_floor & (areas_m2 > 0)].tolist())) > 1:
        free |= _seams(patches, free) & indoors.mask
    tinted_m2 = areas_m2[is_floor & patches.coloured & ~is_white].sum()
    things_m2 = areas_m2[doubtful & ~is_floor].sum() + patterned_m2
    notes = {
        f"{tinted_m2:.0f} m2 in colour is taken to be floor. Paint black whatever of it is furniture.": tinted_m2,
        f"{things_m2:.0f} m2 in grey, colour or a pattern is taken to be furniture. Paint floor white.": things_m2,
    }
    return free, [remark for remark, area_m2 in notes.items() if area_m2 >= LEAST_NOTED_M2]


def _patterned_m2(patches: Patches, indoors: Mask) -> float:
    """What is pale and wide, but uneven, as planks and dithered colours are."""
    patterned = indoors & ~patches.even & (patches.grey >= DARKEST_PAPER)
    cores = ndimage.minimum_filter(patterned, odd_pixels(THICKEST_WALL_M, patches.pixel_m))
    return int(cores.sum()) * patches.pixel_m**2


def _is_room(patches: Patches, patch: int, area_m2: float) -> bool:
    box = tuple(slice(max(0, side.start - 1), side.stop + 1) for side in patches.boxes[patch])
    labels = patches.labels[box]
    outline = ndimage.binary_dilation(labels == patch) & (labels != patch)
    is_wall = ~patches.wide[labels[outline]] & (patches.grey[box][outline] < patches.greys[patch] - INK_CONTRAST)
    open_share = 1 - is_wall.mean() if outline.any() else 0.0
    if area_m2 >= SMALLEST_ZONE_M2:
        return bool(open_share <= MOST_ZONE_SHARE)
    return bool(0 < open_share <= MOST_DOORWAY_SHARE)


def _seams(patches: Patches, free: Mask) -> Mask:
    """Pixels between two floors of different shades, and much like those."""
    shades = patches.shades.astype(np.uint8)[patches.labels]
    least_shade, most_shade = _range_nearby(shades, free)
    darkest, lightest = _range_nearby(patches.grey, free)
    is_between = (patches.grey >= darkest - INK_CONTRAST) & (patches.grey <= lightest + INK_CONTRAST)
    return np.asarray((most_shade > least_shade) & ~patches.in_wide & is_between)


def _range_nearby(levels: NDArray[np.uint8], mask: Mask) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    least = ndimage.minimum_filter(np.where(mask, levels, np.uint8(255)), SEAM_PIXELS)
    return least.astype(np.int16), ndimage.maximum_filter(levels * mask, SEAM_PIXELS).astype(np.int16)
