"""The grid world. Only training and evaluation need the compiler."""

from collections.abc import Sequence

from robot.draws import EVALUATING
from robot.grid.room import RoomKind
from robot.legs import Limits
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.tree import Tree
from sim.body import drive
from sim.grid.body import GridBody
from sim.grid.episode import Rules
from sim.grid.layouts import RoomSource
from sim.grid.scene import GridScene
from sim.settings import EpisodeSettings, TaskSettings, Unused, WorldSettings, when
from sim.task import Fitness, Result, Simulator, TreeScorer, TreeTask
from sim.threads import run_jobs
from sim.trials import Progress, Trials
from sim.world import NEEDS_FLOOR, NEEDS_TARGET, USUAL_EPISODES, Evaluation, World, write_episode

TIME_FOR_TURNS = 1.5  # times the steps


def _rooms(settings: WorldSettings, usual: RoomKind, cell_m: float, robot: RobotProfile) -> RoomSource:
    if not settings.maps:
        return RoomSource(settings.room(usual), cell_m)
    from sim.grid.coarsen import coarsen
    from sim.maps.reading import load_map

    maps = tuple(coarsen(load_map(file, robot), cell_m, robot.radius_m) for file in settings.maps)
    # A map brings its own furniture and walls.
    return RoomSource(settings.room(RoomKind(dirt=usual.dirt)), cell_m, maps)


def _simulator(source: RoomSource, rules: Rules, seed: int, robot: RobotProfile) -> Simulator:
    from sim.grid.simulator import GridSimulator

    return GridSimulator(source, rules, seed, robot)


def _enough_rooms(usual: int, source: RoomSource) -> int:
    """Fewer of larger rooms, whose scores vary less."""
    return max(usual // 25, len(source.maps), min(usual, usual * 1600 // source.floor_cells))


class GridTask(TreeTask):
    def __init__(self, settings: TaskSettings, fitness: Fitness | None) -> None:
        super().__init__(settings, bool(fitness))
        source = self._source = _rooms(settings, RoomKind(), settings.cell_m, self.robot)
        rules = self._rules = Rules(settings.steps or source.floor_cells, settings.blind)
        rooms, self.generations, self.judging_episodes = 100, 100, _enough_rooms(250, source)
        if settings.algorithm == "default":
            # An empty room has a perfect tree, which is soon found. Other layouts repay a longer search.
            is_empty = not (source.maps or source.kind.furniture or source.kind.walls)
            rooms, self.generations = (8, 25) if is_empty and source.kind.dirt != "clumped" else (32, 60)
            if settings.blind and not is_empty:
                # This tree is meant for a real home, where a turn takes as long as a move and lanes beat zigzags.
                turn_steps = 90 / self.robot.turn_deg_s / (settings.cell_m / self.robot.speed_m_s)
                rules = rules._replace(steps=round(rules.steps * TIME_FOR_TURNS), turn_steps=turn_steps)
        simulator = _simulator(source, rules, settings.seed, self.robot)
        self.scorer = TreeScorer(simulator, settings.rooms or rooms, settings.threads, fitness)
        simulator.coverage(["stay"], 0, 1, 1)  # compile now, not on the training's clock

    def policy(self, tree: Tree) -> Policy:
        (steps, blind, _), cell_m, room = self._rules, self.settings.cell_m, self._source.kind
        return Policy(world="grid", tree=tree, blind=blind, cell_m=cell_m, steps=steps, room=room, robot=self.robot)

    def result(self, champion: Tree) -> Result:
        simulator = _simulator(self._source, self._rules, self.settings.seed, self.robot)
        return self.scored(champion, simulator, _enough_rooms(1000, self._source))


class GridWorld(World):
    name, on_a_plan = "grid", "floor"
    conditions = ("robot", "room", "cell_m", "steps")

    def scene(self, settings: WorldSettings, policy: Policy, robot: RobotProfile) -> GridScene:
        """The first room of `evaluate` with the same seed."""
        source = _rooms(settings, policy.room, policy.cell_m, robot)
        return GridScene(source.room(settings.seed, EVALUATING, 0), source, seed=settings.seed)

    def task(self, settings: TaskSettings, fitness: Fitness | None) -> GridTask:
        return GridTask(settings, fitness)

    @staticmethod
    def _episodes(policy: Policy, settings: EpisodeSettings) -> tuple[RobotProfile, RoomSource, Rules, int]:
        """The last is how many there are."""
        robot = settings.robot_over(policy.robot).model_copy(update={"senses": ("bumpers", "dirt_grid")})
        source = _rooms(settings, policy.room, policy.cell_m, robot)
        rules = Rules(settings.steps or policy.steps, policy.runs_blind(robot.senses, settings.blind))
        each = settings.episodes or (USUAL_EPISODES if settings.paths else _enough_rooms(1000, source))
        return robot, source, rules, each * (len(source.maps) or 1)

    def evaluate(self, policy: Policy, settings: EpisodeSettings) -> Evaluation:
        (robot, source, rules, count), seed = self._episodes(policy, settings), settings.seed
        (coverages,) = _simulator(source, rules, seed, robot).coverage(
            [policy.genome], EVALUATING, count, settings.threads
        )
        for number in range(count if settings.paths else 0):
            body = GridBody(source.room(seed, EVALUATING, number), robot)
            driven = drive(policy.controller(robot, seed, rules.blind), body, Limits(rules.steps))
            write_episode(settings.paths or "", number, driven.path)
        return Evaluation.of(coverages, settings, steps=rules.steps, blind=rules.blind)

    def compare(
        self, policies: Sequence[Policy], settings: EpisodeSettings, duration_s: float | None, on_progress: Progress
    ) -> Trials:
        from sim.grid.timing import Clock, timed_trials

        robot, source, rules, count = self._episodes(policies[0], settings)
        clock, trials = Clock(robot, source.cell_m), Trials(len(policies), count, on_progress)
        steps = clock.enough_steps(duration_s) if duration_s and not settings.steps else rules.steps
        span_s = duration_s or clock.longest_s(steps)

        def run(place: int) -> None:
            own_rules = Rules(steps, policies[place].runs_blind(robot.senses, settings.blind))
            each = timed_trials(policies[place], source, own_rules, settings.seed, count, clock, span_s)
            for number, trial in enumerate(each):
                trials.add(place, number, trial, span_s)

        run_jobs(run, len(policies), settings.threads)
        if not duration_s:  # an episode that is counted in steps lasts as long as its slowest policy
            trials.allowed_s = trials.durations_s.max(axis=0)
        return trials

    def unused(self, settings: WorldSettings) -> Unused:
        by_map = when(settings.maps, ("width", "height"), "the map sets the room's size")
        return by_map | {"drift": "nothing drifts in the grid world"}

    def unused_in_evaluation(self, settings: EpisodeSettings) -> tuple[Unused, Unused]:
        counts_only_cells = not (settings.maps or settings.paths)
        return {}, when(counts_only_cells, ["robot"], "every robot covers a generated grid room alike")

    def unused_in_training(self, settings: TaskSettings) -> Unused:
        return NEEDS_TARGET | NEEDS_FLOOR


WORLD = GridWorld()
