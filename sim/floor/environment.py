"""The floor world as a Gymnasium environment."""

from collections.abc import Callable
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from robot.draws import MAX_SEED
from robot.floor.learned import LearnedController, Scaling, move_of
from sim.drawing import palette
from sim.floor.batch import new_workspace
from sim.floor.body import place_disc
from sim.floor.coverage import unpack
from sim.floor.simulator import FloorSimulator
from sim.floor.stepping import CUT_SHORT, TIME_IS_UP, UNDER_WAY, Stepper

Vector = NDArray[np.float32]
PICTURE_SIDE = 480


class FloorEnv(gymnasium.Env[Vector, Vector]):
    """A step is one motion, and any that the guard adds. See docs/extending.md.

    Observation: the chosen `senses`, each from 0 to 1.
    Action: the turn, the distance and the curve, each from -1 to 1.
    Reward: the floor newly swept, in m2.
    Ending: terminated when the robot is stuck or falls, and truncated when its time is up.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 10}  # type: ignore[misc]

    def __init__(
        self, simulator: FloorSimulator, scaling: Scaling, duration_s: float | None, render_mode: str | None
    ) -> None:
        self.senses, self.render_mode = scaling.senses, render_mode
        self.observation_space = gymnasium.spaces.Box(0.0, 1.0, (len(self.senses),), np.float32)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (3,), np.float32)
        self._simulator, self._scaling, self._duration_s = simulator, scaling, duration_s
        self._places = np.array([list(simulator.language.senses).index(name) for name in self.senses])
        self._stepper: Stepper | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        simulator, episode = self._simulator, int(self.np_random.integers(MAX_SEED))
        terrain = simulator.terrain(0, episode, 1)
        disc = place_disc(terrain, simulator.profile, simulator.drifts[0], episode)
        space = new_workspace(terrain, disc, self._duration_s or terrain.duration_s, record=False)
        self._stepper = Stepper(simulator.language, simulator.profile, disc, episode, space)
        self._floor_m2, self._rewarded = terrain.floor_m2, 0.0
        return self._observe(self._stepper)

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        stepper = self._begun()
        if stepper.status == UNDER_WAY:
            stepper.step(move_of(action))
        observation, info = self._observe(stepper)
        reward, self._rewarded = (info["coverage"] - self._rewarded) * self._floor_m2, info["coverage"]
        return observation, reward, stepper.status == CUT_SHORT, stepper.status == TIME_IS_UP, info

    def _begun(self) -> Stepper:
        if self._stepper is None:
            raise gymnasium.error.ResetNeeded("the environment has no episode yet. Call reset() first.")
        return self._stepper

    def _observe(self, stepper: Stepper) -> tuple[Vector, dict[str, Any]]:
        totals = stepper.totals
        info = {name: totals[name].item() for name in ("coverage", "duration_s", "distance_m", "bumps")}
        return self._scaling(stepper.values[self._places]), info | {"floor_m2": self._floor_m2}

    def render(self) -> Any:
        """The floor, what is swept of it, and the robot, in a square picture."""
        if self.render_mode is None:
            return None
        stepper, floor = self._begun(), self._begun().space.floor
        is_floor, swept = unpack(floor.bits), unpack(stepper.space.swept)
        height, width = is_floor.shape
        # Each pixel of the picture, in samples.
        rows, columns = (
            (np.mgrid[:PICTURE_SIDE, :PICTURE_SIDE] + 0.5 - PICTURE_SIDE / 2) * max(height, width) / PICTURE_SIDE
        )
        rows, columns = height / 2 - rows, width / 2 + columns
        kinds = (is_floor * (1 + swept))[rows.astype(int).clip(0, height - 1), columns.astype(int).clip(0, width - 1)]
        disc, margin = stepper.disc, floor.stamps.shape[2]
        x, y, radius = (disc[name] * floor.samples_per_m for name in ("x_m", "y_m", "radius_m"))
        kinds[np.hypot(columns - margin - x, rows - margin - y) < radius] = 3
        return np.array([palette.WALL, palette.paler(palette.MOST_DIRT, 0.42), palette.SWEPT, palette.RED], np.uint8)[
            kinds
        ]

    def controller(self, predict: Callable[[Vector], Any]) -> LearnedController:
        """For `evaluate`, `watch` and `run`. `predict` takes an observation and returns an action."""
        return LearnedController(predict, self.senses)
