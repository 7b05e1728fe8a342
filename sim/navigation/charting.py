"""Measures a floor plan for a map-guided robot. Basic arithmetic gives any machine the same bits."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage

from robot.arithmetic import DEGREE
from robot.errors import InputError
from robot.estimation.map_filter import CONTACT_SPACING_M
from robot.estimation.motion_model import MotionModel
from robot.maps.clearance import Clearance
from robot.maps.plan import FloorPlan, Mask, box_around
from robot.navigation.chart import GAP_UNITS, SEVERAL, Chart
from robot.navigation.strokes import FADE_CELLS
from robot.profile import RobotProfile
from robot.track import Table
from sim.localising.searching import assumed_drift, noise_on
from sim.maps.clearance import measure_clearance
from sim.maps.reach import Reach
from sim.navigation.roads import CENTRES, lay_roads, nearest_to_centres

MOST_CELLS = 4_000_000  # a larger home gets coarser cells
MANY_PER_CONTACT, MOST_HYPOTHESES = 4, 30_000
START_DEVIATIONS = (0.03, 0.03, 3 * DEGREE)  # of a start that the user gives
TIGHTEST_M = -0.004  # of a passage worth trying
# A pocket has less room than this for the robot's centre, behind a gap that is tighter than snug.
POCKET_M2, SNUG_M = 0.4, 0.012
NOOK_M = 0.08  # the robot goes this far into what is tighter
FENCE_MARGIN_M = 0.03  # no road is nearer to a fence
FAR_M = 1e3


class Lattice(NamedTuple):
    """Vertices half a cell apart, over a robot's reach and a rim around it."""

    cell_m: float
    rim: int  # cells: as far as a stroke can look into a wall
    xs_m: Table
    ys_m: Table

    @classmethod
    def over(cls, reach: Reach) -> Self:
        plan, (rows, columns) = reach.plan, box_around(reach.floor)
        size_m = np.array([columns.stop - columns.start, rows.stop - rows.start]) * plan.pixel_m
        cell_m = max(min(reach.swath_m, 1.5 * reach.radius_m) / 5, math.sqrt(size_m.prod() / MOST_CELLS))
        rim = FADE_CELLS + 4 + math.ceil(reach.swath_m / cell_m)
        origin_m = plan.centres_m((rows.start - 0.5, columns.start - 0.5)) - rim * cell_m
        cells = np.ceil(size_m / cell_m - 1e-6).astype(int) + 2 * rim
        return cls(cell_m, rim, *(origin_m[axis] + np.arange(2 * cells[axis] + 1) * cell_m / 2 for axis in (0, 1)))

    @property
    def origin_m(self) -> Table:
        return np.array([self.xs_m[0], self.ys_m[0]])

    def sample(self, plan: FloorPlan, mask: Mask) -> Mask:
        rows, columns = (
            np.floor((places_m - origin_m) / plan.pixel_m).astype(int).clip(-1, length) + 1
            for places_m, origin_m, length in zip((self.ys_m, self.xs_m), plan.origin_m[::-1], mask.shape, strict=True)
        )
        return np.pad(mask, 1)[np.ix_(rows, columns)]

    def gaps_m(self, clearance: Clearance) -> Table:
        gaps_m, edge = clearance.gaps_m.astype(float), 2 * self.rim
        for places_m, origin_m in ((self.ys_m, clearance.origin_y_m), (self.xs_m, clearance.origin_x_m)):
            places = ((places_m - origin_m) * clearance.vertices_per_m).clip(0, len(gaps_m) - 1.001)
            low = places.astype(int)
            gaps_m = (gaps_m[low] + (gaps_m[low + 1] - gaps_m[low]) * (places - low)[:, None]).T
        gaps_m[:edge] = gaps_m[-edge:] = gaps_m[:, :edge] = gaps_m[:, -edge:] = -max(clearance.radius_m, self.cell_m)
        return gaps_m

    def distances_m(self, plan: FloorPlan, mask: Mask) -> Table:
        """To a mask of the plan's pixels, at the least. They are negative inside it."""
        inside, spacing_m = self.sample(plan, mask), self.cell_m / 2
        # A line one pixel wide may pass between the vertices.
        nearest = np.floor((plan.centres_m(np.argwhere(mask)) - self.origin_m) / spacing_m + 0.5).astype(int)[:, ::-1]
        inside[tuple(nearest[((nearest >= 0) & (nearest < inside.shape)).all(axis=1)].T)] = True
        if not inside.any():
            return np.broadcast_to(FAR_M, inside.shape)
        apart = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
        return np.asarray((apart - 1) * spacing_m)

    def is_near_open_floor(self, roomy: Mask, within_m: float) -> Mask:
        """Of each cell. A robot that squeezes into a pocket, as under a table, may take minutes to get out."""
        parts, spacing_m = ndimage.label(roomy, np.ones((3, 3)))[0], self.cell_m / 2
        sizes = np.bincount(parts[roomy], minlength=1)
        is_open = (sizes >= min(POCKET_M2 / (spacing_m * spacing_m), int(sizes.max())))[parts]
        rows, columns = nearest_to_centres(is_open)
        up, across = rows - np.arange(1, len(self.ys_m), 2)[:, None], columns - np.arange(1, len(self.xs_m), 2)
        return np.asarray(np.sqrt(up * up + across * across) * spacing_m <= within_m)


def make_chart(
    plan: FloorPlan,
    profile: RobotProfile,
    only: Mask | None = None,
    avoid: Mask | None = None,
    swept: Mask | None = None,
) -> Chart:
    """For a job of `only` less `avoid`, of which `swept` is done. All are shaped like the plan. Raises InputError."""
    reach = Reach(plan, profile.radius_m, profile.swath_m)
    clearance, lattice = measure_clearance(reach), Lattice.over(reach)
    cell_m, gaps_m = lattice.cell_m, lattice.gaps_m(clearance)

    # The part of a zone that lies in or behind a wall needs no fence.
    no_go = np.zeros_like(plan.free) if avoid is None else avoid & ndimage.maximum_filter(reach.floor, 3)
    fence_m = lattice.distances_m(plan, no_go)
    if plan.cliff.any():
        fence_m = np.minimum(fence_m, lattice.distances_m(plan, plan.cliff) - profile.radius_m)
    near_fits = ndimage.maximum_filter(reach.fits, 2 * math.ceil(cell_m / plan.pixel_m) + 1)
    fits = (gaps_m >= TIGHTEST_M) & lattice.sample(plan, near_fits) & (fence_m > FENCE_MARGIN_M)

    job = lattice.sample(plan, reach.floor if only is None else reach.floor & only)[CENTRES] & (fence_m[CENTRES] > 0)
    if not (job.any() and fits.any()):
        raise InputError(f"{plan.name}: that leaves no floor that the robot can reach. Check --only and --avoid.")
    left, floor_cells = job if swept is None else job & ~lattice.sample(plan, swept)[CENTRES], int(job.sum())
    dirt = left & lattice.is_near_open_floor(fits & (gaps_m >= SNUG_M), profile.swath_m / 2 + NOOK_M)

    model = MotionModel(assumed_drift(profile))
    deviations = (*START_DEVIATIONS, model.distance_bias(), model.turn_bias(), model.veer_rad_per_m())
    return Chart(
        cell_m=cell_m,
        origin_x_m=float(lattice.xs_m[0]),
        origin_y_m=float(lattice.ys_m[0]),
        rim=lattice.rim,
        dirt=dirt.astype(np.float32, order="C"),
        gaps=np.floor(gaps_m * (GAP_UNITS / cell_m) + 0.5).clip(-127, 127).astype(np.int8, order="C"),
        fence_m=fence_m[::2, ::2].astype(np.float32, order="C"),
        is_fenced=int(fence_m.min() < FAR_M / 2),
        has_no_go=int(no_go.any()),
        roads=lay_roads(fits, gaps_m, fence_m, cell_m / 2, lattice.origin_m),
        clearance=clearance,
        noise=noise_on(plan, model),
        prior=np.diag(np.square(deviations)),
        many=SEVERAL + min(MANY_PER_CONTACT * len(clearance.contacts), MOST_HYPOTHESES),
        crossing_m=math.pi
        * int(reach.fits.sum())
        * plan.pixel_m
        * plan.pixel_m
        / (CONTACT_SPACING_M * max(len(clearance.contacts), 1)),
        floor_cells=float(floor_cells),
        forgone=int((left & ~dirt).sum()) / floor_cells,
        ideal_s=floor_cells * cell_m * cell_m / (profile.swath_m * profile.speed_m_s),
        swath_m=profile.swath_m,
        speed_m_s=profile.speed_m_s,
        turn_rad_s=profile.turn_deg_s * DEGREE,
    )
