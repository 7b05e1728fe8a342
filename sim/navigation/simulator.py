"""Episodes of trees that use a map. In training, the home and the robot both differ from what the tree is told."""

from dataclasses import dataclass
from functools import lru_cache

from robot.draws import CHOOSING, episode_key
from robot.maps.plan import FloorPlan
from robot.motion import Pose
from robot.navigation.localiser import UNKNOWN
from robot.profile import Drift, RobotProfile
from sim.floor.body import place_disc, pose_of
from sim.floor.physics import Disc
from sim.floor.simulator import FloorSimulator, home_seed
from sim.floor.terrain import Terrain, make_terrain
from sim.maps.homes import generate_home
from sim.maps.lawns import generate_lawn
from sim.maps.moving import with_furniture_moved
from sim.navigation.charting import make_chart

# What was measured of real robots, at the least.
REAL_DRIFT = Drift(turn_bias=0.01, bias_deg_per_m=0.6, distance_bias=0.02, twist_share=0.05)
TRAINING_HOMES = 60  # a chart takes some megabytes
HOMES_PER_LAWN = 9
SHORT_SHARE = 2 / 3
ARRANGEMENTS = 6  # of each map that is given. In every second one, the furniture has been moved
EPISODES_PER_SEARCH = 5  # the others are told their start, which makes them three times as quick


def charted_terrain(plan: FloorPlan, profile: RobotProfile, home: FloorPlan | None = None) -> Terrain:
    """The robot has `plan`, and drives in `home`. Like any other in the simulator, it ignores keep-out areas."""
    return make_terrain(home or plan, profile)._replace(chart=make_chart(plan, profile))


def arranged_terrain(plan: FloorPlan, profile: RobotProfile, number: int) -> Terrain:
    return charted_terrain(plan, profile, with_furniture_moved(plan, profile, number) if number % 2 else None)


@lru_cache(TRAINING_HOMES)
def _training_terrain(seed: int, profile: RobotProfile) -> Terrain:
    return arranged_terrain(generate_home(seed) if seed % HOMES_PER_LAWN else generate_lawn(seed), profile, seed)


@dataclass(frozen=True)
class GuidedSimulator(FloorSimulator):
    """The map is true, and the start unknown."""

    trees_per_job = 8

    def generated(self, generation: int, turn: int) -> Terrain:
        return charted_terrain(generate_home(home_seed(self.seed, generation, turn)), self.profile)


@dataclass(frozen=True)
class GuidedTraining(GuidedSimulator):
    def generated(self, generation: int, turn: int) -> Terrain:
        assert generation >= CHOOSING
        return _training_terrain(home_seed(self.seed, 0, turn % min(self.most_homes, TRAINING_HOMES)), self.profile)

    def terrain(self, generation: int, episode: int, episodes: int) -> Terrain:
        """Every second episode is short, so that a tree gains by cleaning early."""
        terrain = super().terrain(generation, episode, episodes)
        return terrain._replace(duration_s=terrain.duration_s * SHORT_SHARE) if episode % 2 else terrain

    def place(self, terrain: Terrain, generation: int, episode: int) -> tuple[Disc, Pose]:
        seed, own = episode_key(self.seed, generation, episode), self.profile.drift
        drift = Drift(**{name: max(least, getattr(own, name)) for name, least in REAL_DRIFT})
        robot = self.profile.model_copy(update={"drift": drift})
        disc = place_disc(terrain, robot, self.drifts[(generation + episode) % len(self.drifts)], seed)
        return disc, pose_of(disc, terrain) if (generation + episode) % EPISODES_PER_SEARCH else UNKNOWN
