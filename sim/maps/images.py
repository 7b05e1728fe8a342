"""Map images: white is floor, red is a cliff, and all else blocks the robot."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from robot.errors import InputError
from sim.maps.plan import MAX_CROPPED_PIXELS, FloorPlan, Mask, check_size

UNKNOWN_GREY = 205  # what mapping programs write where they have seen nothing
DARKEST_FLOOR_GREY = 230  # in a plain image; well clear of unknown grey, even after JPEG compression
CLIFF_RED = (255, 0, 0)
SMALLEST_HOME_M2 = 4.0
_FORMATS = ("PNG", "PPM", "BMP", "JPEG", "GIF", "TIFF", "WEBP")


class Pixels(NamedTuple):
    """Rows go up the y axis."""

    grey: NDArray[np.uint8]
    opaque: Mask
    red: Mask


def read_pixels(file: Path, limit: int) -> Pixels:
    try:
        # Our own limit is the lower one, and has the clearer message.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(file, formats=_FORMATS)
        with opened:
            check_size(file, *opened.size, limit)
            ImageOps.exif_transpose(opened, in_place=True)
            grey, opaque, red = _split(opened)
        return Pixels(grey[::-1], opaque[::-1], red[::-1])
    except Image.DecompressionBombError as error:
        raise InputError(f"{file}: past the limit of {limit:,} pixels. Crop it, or scale it down.") from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not an image"
        raise InputError(f"{file}: cannot read it: {cause}. Save it again as PNG or PGM.") from error


def _split(image: Image.Image) -> Pixels:
    is_deep = image.mode.startswith("I")  # 16 bits, which Pillow would clip rather than scale
    grey = (np.asarray(image) >> 8).astype(np.uint8) if is_deep else None
    opaque, red = np.ones(image.size[::-1], bool), np.zeros(image.size[::-1], bool)
    if grey is None and (image.mode not in ("1", "L") or image.has_transparency_data):
        image = image.convert("RGBA")
        reds, greens, blues, alphas = map(np.asarray, image.split())
        opaque = alphas == 255
        red = opaque & (reds >= 150) & (np.maximum(greens, blues) < reds // 2)
    return Pixels(np.asarray(image.convert("L")) if grey is None else grey, opaque, red)


def read_plain_image(file: Path, pixel_m: float) -> FloorPlan:
    """The origin is the image's lower-left corner."""
    pixels = read_pixels(file, MAX_CROPPED_PIXELS)
    free = pixels.opaque & (pixels.grey >= DARKEST_FLOOR_GREY)
    if free[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        indoors = free & ~joined_to_edge(free)
        if indoors.sum() * pixel_m**2 >= SMALLEST_HOME_M2:
            note = "The white margin around the outer walls is taken to be outdoors."
            return FloorPlan(str(file), indoors, pixels.red, pixel_m, notes=(note,))
    return FloorPlan(str(file), free, pixels.red, pixel_m)


def joined_to_edge(mask: Mask) -> Mask:
    from scipy import ndimage

    labels, _ = ndimage.label(np.pad(mask, 1, constant_values=True))
    return np.asarray(labels[1:-1, 1:-1] == labels[0, 0])


def plan_image(plan: FloorPlan) -> Image.Image:
    """An image that reads back as this plan."""
    image = Image.fromarray((plan.free + 2 * plan.cliff.astype(np.uint8))[::-1])
    image.putpalette([0, 0, 0, 254, 254, 254, *CLIFF_RED])
    return image.convert("RGB")
