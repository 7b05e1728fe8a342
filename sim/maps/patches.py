"""Splits a picture of a floor plan into ink and patches of even colour, such as the page and each room."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

from robot.maps.plan import Mask

# Levels from 0 to 255.
DARKEST_WHITE = 230
DARKEST_PAPER = 110  # of its strongest channel. Anything darker is ink, however wide
INK_CONTRAST = 25  # a line is at least this much darker than what it is drawn on
SHADE_GAP = 12  # colours that differ by no more are one shade
NOISE = 2  # within a shade of a drawing that is no photograph

MOST_SHADES = 16
LEAST_SHADE_M2 = 0.05
NARROWEST_PATCH_M = 0.3  # what is narrower is a line, in whatever colour
LEAST_EXACT_SHARE = 0.75  # of the even areas. With less, it is a photograph or a rough scan
PHOTO_INK_SHARE, PHOTO_DARK_SHARE = 0.8, 0.4  # of the paper's brightness nearby, and anywhere
THICKEST_WALL_M = 0.5
WIDEST_FURNITURE_M = 2.2
LEAST_SATURATION = 80  # of a coloured room in a photograph
_LUMA = np.array([0.299, 0.587, 0.114])

Levels = NDArray[np.uint8]
Integers = NDArray[np.int32]


class Patches(NamedTuple):
    """Patch 0 is the ink, and its shade is 0. The other tables have an entry for each patch."""

    labels: Integers  # the patch of each pixel
    grey: Levels  # of each pixel
    in_wide: Mask  # whether each pixel is in a wide patch
    even: Mask  # whether each pixel is in a square of one shade, with no speck in it
    pixel_m: float
    shades: Integers
    greys: NDArray[np.floating]
    coloured: Mask
    wide: Mask
    areas_m2: NDArray[np.floating]
    boxes: list[tuple[slice, slice]]


def odd_pixels(length_m: float, pixel_m: float) -> int:
    return max(3, int(length_m / pixel_m) // 2 * 2 + 1)


def find_patches(picture: Image.Image, cliff: Mask, pixel_m: float) -> Patches:
    """`picture` is RGB."""
    colours, is_photo = _find_shades(picture, cliff, pixel_m)
    if is_photo:
        picture, colours = _black_on_white(picture, pixel_m), np.full((1, 3), 255)
    grey = np.asarray(picture.convert("L"))
    colours = np.vstack([(0, 0, 0), colours])
    greys = colours @ _LUMA
    least_greys = np.where(greys >= 250, DARKEST_WHITE, np.round(greys) - INK_CONTRAST).astype(np.int16)
    shade_by_pixel = _nearest_shades(picture, colours[1:]) + np.uint8(1)
    most_greys = (greys + 2 * INK_CONTRAST).astype(np.int16)
    shade_by_pixel[(grey < least_greys[shade_by_pixel]) | (grey > most_greys[shade_by_pixel]) | cliff] = 0
    labels, shades, wide = np.zeros(grey.shape, np.int32), [0], [False]
    side, any_cores = max(1, round(NARROWEST_PATCH_M / pixel_m)), np.zeros(grey.shape, bool)
    for shade in range(1, len(colours)):
        mask = shade_by_pixel == shade
        found, count = ndimage.label(mask)
        cores = ndimage.minimum_filter(mask, side, mode="constant")
        any_cores |= cores
        np.add(found, len(shades) - 1, out=labels, where=mask)
        shades += [shade] * count
        wide += (np.bincount(found[cores], minlength=count + 1)[1:] > 0).tolist()
    return Patches(
        labels,
        grey,
        np.array(wide)[labels],
        ndimage.maximum_filter(any_cores, side),
        pixel_m,
        np.array(shades, np.int32),
        greys[shades],
        np.ptp(colours, axis=1)[shades] > SHADE_GAP,
        np.array(wide),
        np.bincount(labels.ravel(), minlength=len(shades)) * pixel_m**2,
        [np.s_[:, :], *ndimage.find_objects(labels)],
    )


def _find_shades(picture: Image.Image, cliff: Mask, pixel_m: float) -> tuple[NDArray[np.int64], bool]:
    """The colours of the even areas, commonest first, and whether they are as smeared as a photograph's."""
    step = max(1, min(int(NARROWEST_PATCH_M / 2 / pixel_m), min(picture.size) // 20))
    samples = np.asarray(picture)[::step, ::step]
    ranges = ndimage.morphological_gradient(samples, (3, 3, 1)).max(axis=2)
    is_even = (ranges <= 2 * SHADE_GAP) & (samples.max(axis=2) >= DARKEST_PAPER) & ~cliff[::step, ::step]
    keys, counts = np.unique(samples[is_even].astype(np.int64) @ (1 << 16, 1 << 8, 1), return_counts=True)
    colours = keys[:, None] >> (16, 8, 0) & 255
    shades: list[NDArray[np.int64]] = []
    left, exact = counts.copy(), 0
    while len(shades) < MOST_SHADES and left.max(initial=0) * (step * pixel_m) ** 2 >= LEAST_SHADE_M2:
        shades.append(colours[left.argmax()])
        gaps = np.abs(colours - shades[-1]).max(axis=1)
        exact += left[gaps <= NOISE].sum()
        left[gaps <= SHADE_GAP] = 0
    return np.array(shades or [np.full(3, 255)]), bool(exact < LEAST_EXACT_SHARE * counts.sum())


def _nearest_shades(picture: Image.Image, colours: NDArray[np.int64]) -> Levels:
    if len(colours) == 1:
        return np.zeros(picture.size[::-1], np.uint8)
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.astype(np.uint8).tobytes())
    return np.asarray(picture.quantize(palette=palette, dither=Image.Dither.NONE))


def _black_on_white(photo: Image.Image, pixel_m: float) -> Image.Image:
    """Whatever the lighting, ink is darker than the paper beside it."""
    blurred = photo.filter(ImageFilter.GaussianBlur(0.8))
    grey, (_, saturation, strongest) = np.asarray(blurred.convert("L")), map(np.asarray, blurred.convert("HSV").split())
    beside_lines, beside_things = (
        grey >= np.float32(PHOTO_INK_SHARE) * closed(grey, width_m, pixel_m)
        for width_m in (THICKEST_WALL_M, WIDEST_FURNITURE_M)
    )
    is_light = strongest >= PHOTO_DARK_SHARE * np.percentile(strongest[::4, ::4], 95)
    return Image.fromarray(is_light & beside_lines & (beside_things | (saturation >= LEAST_SATURATION))).convert("RGB")


def closed(image: NDArray[Any], width_m: float, pixel_m: float) -> NDArray[Any]:
    """With all that is dark and narrower than this filled in."""
    return np.asarray(ndimage.grey_closing(image, min(odd_pixels(width_m, pixel_m), max(image.shape) // 8 * 2 + 3)))
