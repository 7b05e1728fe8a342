"""The pixels of a map's image. Red is a cliff in every kind."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from robot.errors import InputError
from robot.maps.plan import FloorPlan, Mask, check_size

UNKNOWN_GREY = 205  # what mapping programs write where they have seen nothing
GUESSED_GREY = 237  # floor, in a map made from logs, that the robot did not drive on
CLIFF_RED = (255, 0, 0)
_FORMATS = ("PNG", "PPM", "BMP", "JPEG", "GIF", "TIFF", "WEBP")


class Pixels(NamedTuple):
    grey: NDArray[np.uint8]
    opaque: Mask
    red: Mask


def open_image(file: Path, limit: int) -> Image.Image:
    """With 8 bits to a channel, and upside down, so that rows go up the y axis. Raises InputError."""
    try:
        # Our own limit is the lower one, and has the clearer message.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(file, formats=_FORMATS)
        with opened:
            check_size(file, *opened.size, limit)
            ImageOps.exif_transpose(opened, in_place=True)
            is_deep = opened.mode.startswith("I")  # 16 bits, which Pillow would clip rather than scale
            return ImageOps.flip(Image.fromarray((np.asarray(opened) >> 8).astype(np.uint8)) if is_deep else opened)
    except Image.DecompressionBombError as error:
        raise InputError(f"{file}: past the limit of {limit:,} pixels. Crop it, or scale it down.") from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not an image"
        raise InputError(f"{file}: cannot read it: {cause}. Save it again as PNG or PGM.") from error


def split_pixels(image: Image.Image) -> Pixels:
    opaque, red = np.ones(image.size[::-1], bool), np.zeros(image.size[::-1], bool)
    if image.mode not in ("1", "L") or image.has_transparency_data:
        image = image.convert("RGBA")
        reds, greens, blues, alphas = map(np.asarray, image.split())
        opaque = alphas == 255
        red = opaque & (reds >= 150) & (np.maximum(greens, blues) < reds // 2)
    return Pixels(np.asarray(image.convert("L")), opaque, red)


def joined_to_edge(mask: Mask) -> Mask:
    labels, _ = ndimage.label(np.pad(mask, 1, constant_values=True))
    return np.asarray(labels[1:-1, 1:-1] == labels[0, 0])


def plan_image(plan: FloorPlan) -> Image.Image:
    """An image that reads back as this plan."""
    kinds = plan.free + np.uint8(2) * (False if plan.guessed is None else plan.guessed)
    image = Image.fromarray(np.where(plan.cliff, np.uint8(4), kinds)[::-1])
    image.putpalette([*np.repeat((0, 254, UNKNOWN_GREY, GUESSED_GREY), 3).tolist(), *CLIFF_RED])
    return image.convert("RGB")
