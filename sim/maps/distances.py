"""Distances on a table of pixels, for the many uses that only care about what is near."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from robot.maps.plan import Mask
from robot.track import Table

_MOST_PASSES = 40  # beyond this scipy, which always measures every distance, is as quick


def _spread(squares: NDArray[Any], passes: int) -> None:
    """Along the first axis. The steps 1, 3, 5, ... add up to the squares."""
    for step in range(1, 2 * passes, 2):
        farther = squares + step
        np.minimum(squares[1:], farther[:-1], out=squares[1:])
        np.minimum(squares[:-1], farther[1:], out=squares[:-1])


def distances_to(things: Mask, most: float = math.inf) -> Table:
    """In pixels, from each to the nearest that is set. One of over `most` may come out as any that is over it."""
    if most >= _MOST_PASSES:
        return np.asarray(ndimage.distance_transform_edt(~things))
    passes = int(most) + 1
    squares = np.multiply(~things, passes**2, dtype=np.min_scalar_type((passes + 1) ** 2))
    _spread(squares, passes)
    _spread(squares.T, passes)
    return np.sqrt(squares, dtype=float)
