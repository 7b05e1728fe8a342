"""Watching policies or a log, and drawing a policy."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, overload

import numpy as np

from evosweep import unused_settings
from evosweep.lineup import Lineup, Sources, check_count, entries_of
from evosweep.scenes import make_scene
from evosweep.settings import PlayerSettings, ReplaySettings, SceneSettings, WatchSettings
from evosweep.validating import gather_evidence
from firmware_bridge.logs.reading import RunLog
from firmware_bridge.validation.decisions import Replay
from firmware_bridge.validation.evidence import log_ending
from robot.clock import clock_text
from robot.display import Shown, as_html_table
from robot.draws import MAX_SEED
from robot.errors import InputError, note, note_if_slow
from robot.file_kinds import is_log
from robot.files import StrPath
from robot.policy import PolicySource, read_policy
from sim.controllers import GETTING_READY
from sim.drawing.playback import Playback
from sim.drawing.player import Player
from sim.drawing.policy_picture import save_policy_picture
from sim.drawing.recording import Recording
from sim.drawing.saving import check_picture_file, save_frames
from sim.drawing.side_by_side import Side, SideBySide
from sim.drawing.widgets import Control
from sim.drawing.window import Window, display
from sim.settings import ROOM, always
from sim.views.recordings import simulate
from sim.worlds import world_named

MOST_STEPS_UNASKED = 50_000  # a run is simulated to its end before it is shown
MOST_SIDE_BY_SIDE = 8


@dataclass(frozen=True)
class Watched(Shown):
    """The whole of the run that was shown last."""

    seed: int
    steps: int
    duration_s: float
    coverage: float
    goal_distance_m: float | None  # at the end of a tape
    saved: str | None


class WatchedRow(NamedTuple):
    name: str
    steps: int
    duration_s: float
    coverage: float
    goal_distance_m: float | None  # at the end of a tape


@dataclass(frozen=True)
class WatchedTogether:
    """The episode that was shown last."""

    seed: int
    rows: list[WatchedRow]
    saved: str | None

    def _repr_html_(self) -> str:
        rows = [[row.name, outcome_text(row)] for row in self.rows]
        return as_html_table(f"Seed {self.seed}", [["Policy", "It"], *rows])


def _row(name: str, recording: Recording) -> WatchedRow:
    end_s = np.array([recording.duration_s])
    coverage = float(recording.coverage(end_s)[0])
    goal_distance_m = float(recording.goal_distance_m(end_s)[0]) if recording.goal else None
    return WatchedRow(name, recording.legs[-1].step, recording.duration_s, coverage, goal_distance_m)


def outcome_text(run: Watched | WatchedRow) -> str:
    away_m = run.goal_distance_m
    does = f"cleans {run.coverage:.1%}" if away_m is None else f"comes to {away_m:.2f} m from the target"
    return f"{does} in {run.steps:,} steps and {clock_text(run.duration_s)} of the robot's time"


def _name(policy: PolicySource) -> str:
    return Path(policy).name if isinstance(policy, str | PathLike) else f"A {read_policy(policy).world} policy"


def _present[Shows: Playback](make_player: Callable[[], Shows], settings: PlayerSettings) -> Shows:
    """Save it or show it. The player is made only once it is clear that this can be done."""
    unused_settings.mention(settings, unused_settings.beside_picture(settings.save))
    if settings.save:
        check_picture_file(settings.save, settings.map_files)
        player = make_player()
        save_frames(settings.save, player.frames(settings.frames), settings.size)
        return player
    with display():
        player = make_player()
        Window(player, player.title, settings.size).show()
    return player


def _sides(lineup: Lineup, settings: WatchSettings) -> list[Side]:
    """Each policy's run in the episode of the settings' seed."""
    first, sides = lineup.policies[0], []
    profile = settings.robot_over(first.robot)
    scene = make_scene(settings, lineup.world, first, profile)
    for name, policy in zip(lineup.names, lineup.policies, strict=True):
        limits = None
        if settings.steps or settings.minutes:
            limits = policy.limits(settings.steps, settings.minutes)
        elif len(lineup.policies) > 1:  # a visitor from another world gets as long as the others
            limits = world_named(lineup.world).episode_limits(policy, scene, profile)
        with note_if_slow(GETTING_READY) if policy.needs_map else nullcontext():
            recording, ending = simulate(policy, scene, profile, settings.blind, limits)
        sides.append(Side(name + ", blind" * policy.runs_blind(recording.profile.senses), recording, ending))
    return sides


@overload
def watch(policy: PolicySource, **settings: Any) -> Watched: ...
@overload
def watch(policy: Sources, *more: Sources, **settings: Any) -> Watched | WatchedTogether: ...
def watch(policy: Sources, *more: Sources, **settings: Any) -> Watched | WatchedTogether:
    """Play a policy in the simulator, or several side by side: in a window until it is closed, or into the file `save`.

    Several are given as to `compare`, and the settings are the flags of `evosweep watch`.
    Raises InputError, StorageError or NoDisplayError.
    """
    entries, checked = entries_of(policy, *more), WatchSettings.from_arguments(settings)
    check_count(entries, MOST_SIDE_BY_SIDE, "policies")
    for source, name in entries:
        if isinstance(source, str | PathLike) and is_log(Path(source)):
            raise InputError(f"{name}: is a log, not a policy. Play one with `replay`, or give several to `compare`.")
    lineup = Lineup.of(entries, checked.world).on_equal_terms(checked)
    first, is_alone = lineup.policies[0], len(entries) == 1
    if not (checked.steps or checked.minutes) and (first.limits(None, None).steps or 0) > MOST_STEPS_UNASKED:
        checked = checked.model_copy(update={"steps": MOST_STEPS_UNASKED})
        note("This shows the first %d of the policy's %d steps. Ask for more with --steps.", checked.steps, first.steps)
    if is_alone:
        lineup = lineup._replace(names=[_name(entries[0].source)])
    sides: list[Side] = []

    def episode() -> tuple[Any, ...]:
        """What the player loads."""
        sides[:] = _sides(lineup, checked)
        if is_alone:
            return sides[0].recording, f"{sides[0].name}, seed {checked.seed}", sides[0].ending
        return list(sides), f"{len(sides)} policies in the same episode, seed {checked.seed}"

    def next_seed(player: Player | SideBySide) -> None:
        nonlocal checked
        checked = checked.model_copy(update={"seed": (checked.seed + 1) % (MAX_SEED + 1)})
        player.load(*episode())

    def make_player() -> Playback:
        player = Player(*episode()) if is_alone else SideBySide(*episode())
        player.more_controls = [Control("n", "New run", lambda: next_seed(player))]
        return player

    _present(make_player, checked)
    rows = [_row(name, side.recording) for name, side in zip(lineup.names, sides, strict=True)]
    if is_alone:
        return Watched(checked.seed, *rows[0][1:], checked.save)
    return WatchedTogether(checked.seed, rows, checked.save)


def log_player(log: RunLog, settings: ReplaySettings) -> Player:
    if not log.legs:
        raise InputError(f"{log.path}: the run ended before its first motion, so there is nothing to draw.")
    evidence = gather_evidence(log, settings, settings.truth)
    with note_if_slow(GETTING_READY) if log.header.mission else nullcontext():
        replay = Replay(log.header)
    recording = evidence.annotated(replay.catch_up(log.legs), replay.fixes, estimate=evidence.truth is None)
    if not recording.backdrop.known and evidence.cleaning and (settings.maps or not log.header.mission):
        raise InputError(
            f"{log.path}: the robot cannot be found on {evidence.cleaning.reach.plan.name}. "
            "`evosweep validate` with the same map says why. Leave out the map to see the run by odometry."
        )
    if not recording.backdrop.known:
        why = "the log does not say where the robot started, so a grid room needs its --seed, and a floor plan numba"
        unused_settings.refuse(settings, always(("map", "seed", "world", *ROOM), why))
    return Player(recording, Path(log.path).name, log_ending(log))


def play_log(log: RunLog, settings: ReplaySettings) -> None:
    # A flag that is of no use is refused even where there is no display.
    player = log_player(log, settings) if settings.model_fields_set & set(SceneSettings.model_fields) else None
    _present(lambda: player or log_player(log, settings), settings)


def draw_policy(policy: PolicySource, save: StrPath) -> None:
    """Save a picture of a tree, or of a tape and its route. Raises InputError and StorageError."""
    loaded = read_policy(policy)
    check_picture_file(save, [policy])
    save_policy_picture(save, loaded, _name(policy), f"{'blind ' * loaded.blind}{loaded.world} world")
