"""Users' own senses and leaves, and training with chosen ones."""

import json
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

import jsonschema
import numpy as np
import pytest

import evosweep
from evosweep import Branch, InputError, Policy
from firmware_bridge.validation.tail import LogTail
from robot.floor import language
from robot.floor.declarations import LEAVES, SENSES
from robot.motion import Motion, Outcome
from robot.profile import RobotProfile
from robot.tree import preorder
from tests.samples import FLAT
from tests.sim.floor.test_floor_episodes import FURNISHED, check_compiled_equals_plain

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "own_sense.py"
TREE = ["from_start_m", 1.0, {"do": "spiral", "gap_m": 0.3}, ["bumped", 0.5, {"do": "spiral"}, {"do": "follow"}]]
SMALL = {"world": "floor", "map": FLAT, "population": 12, "rooms": 1, "generations": 2}


@pytest.fixture
def policy():
    runpy.run_path(str(EXAMPLE))
    return Policy(world="floor", tree=TREE)


def undeclare():
    del SENSES["from_start_m"], LEAVES["spiral"]


def names_in(tree):
    return {node.sense if isinstance(node, Branch) else getattr(node, "action", node) for node in preorder(tree)}


def first_motion(tree):
    return Policy(world="floor", tree=tree).controller(RobotProfile()).step(Outcome())


def test_they_decide_alike_compiled_and_plain(policy):
    check_compiled_equals_plain(policy, FURNISHED, RobotProfile(), 1, 3, 300)


def test_state_begins_afresh_and_keeps_its_fractions():
    @evosweep.sense(0, 3)
    class MeanRun:
        place: int = 0
        total = 0  # written as a whole number, and then given fractions

        def __init__(self):
            self.runs_m = np.zeros(4)

        def update(self, robot):
            self.runs_m[self.place], self.place = robot.distance_m, (self.place + 1) % 4
            self.total += robot.duration_s / 100

        def read(self, robot):
            return self.runs_m.sum() / 4 + self.total

    @evosweep.leaf
    def hop_about(robot, numbers):
        return evosweep.move(360 * evosweep.uniform(robot), 1)

    policy = Policy(world="floor", tree=["mean_run", 1.2, {"do": "hop_about"}, {"do": "follow"}])
    for seed in (1, 2):
        check_compiled_equals_plain(policy, FURNISHED, RobotProfile(), 1, seed, 200)


def test_a_changed_constant_changes_the_next_evaluation():
    turn_deg = [0.0]

    @evosweep.leaf()
    def veer(robot, numbers):
        return evosweep.move(table[0] * robot.bumped * (0.5 + robot.chance))

    table, policy = np.array(turn_deg), Policy(world="floor", tree={"do": "veer"})
    pushing = evosweep.evaluate(policy, map=FLAT, episodes=2).coverage
    table[0] = 120
    assert evosweep.evaluate(policy, map=FLAT, episodes=2).coverage > pushing + 0.1


def test_they_evolve_and_a_checkpoint_remembers_them(policy, tmp_path, caplog):
    seen = set()

    def fitness(tree, coverages):
        seen.update(names_in(tree))
        return coverages.mean()

    settings = SMALL | {"population": 60, "from_": "nothing", "fitness": fitness}
    evosweep.train(**settings, out=tmp_path / "p.json")
    assert seen > {"from_start_m", "spiral", "comb", "bumped"} and "your own from_start_m, spiral" in caplog.text
    resumed = evosweep.train(out=tmp_path / "p.json", resume=True, generations=3)
    assert resumed.policy == evosweep.train(**SMALL | {"population": 60, "from_": "nothing", "generations": 3}).policy
    undeclare()
    with pytest.raises(InputError, match="there is no 'from_start_m'"):
        evosweep.train(out=tmp_path / "p.json", resume=True, generations=4)


def test_a_training_from_before_they_were_declared_resumes_without_them(tmp_path):
    whole = evosweep.train(**SMALL | {"generations": 3}).policy
    evosweep.train(**SMALL, out=tmp_path / "p.json")
    runpy.run_path(str(EXAMPLE))
    assert evosweep.train(out=tmp_path / "p.json", resume=True, generations=3).policy == whole


def test_a_policy_and_its_log_open_where_nothing_is_declared(policy, cli):
    policy.save("own.json")
    schema = json.loads((ROOT / "docs" / "schemas" / "policy.schema.json").read_text())
    jsonschema.validate(json.loads(Path("own.json").read_text()), schema)
    assert cli("run", "own.json", "--emulated", "--map", FLAT, "--minutes", 3, "--log", "own.mcap").code == 0
    declared = evosweep.validate("own.mcap")
    assert (declared.verdict, declared.skipped) == ("pass", [])
    undeclare()
    assert evosweep.load_policy("own.json") == policy
    assert "spiral (turn_deg 90, gap_m 0.3)" in cli("show", "own.json", "--save", "tree.png").out
    assert cli("replay", "own.mcap", "--csv", "own.csv", "--save", "own.png").code == 0
    assert "spiral" in Path("own.csv").read_text()
    assert LogTail("own.mcap").look(None)[0].legs == evosweep.read_log("own.mcap").legs
    undeclared = evosweep.validate("own.mcap", report="own.html")
    assert undeclared.verdict == "unchecked" and "decisions" in undeclared.skipped
    assert undeclared.coverage_true == pytest.approx(declared.coverage_true, abs=0.005)
    for command in (("evaluate",), ("run", "--emulated", "--log", "no.mcap")):
        ended = cli(command[0], "own.json", *command[1:])
        assert ended.code == 2 and "from_start_m, spiral, which nothing has declared" in ended.err
    assert not Path("no.mcap").exists()


def test_numbers_are_matched_to_a_changed_declaration_by_name(policy):
    @evosweep.leaf(first=(0, 1, 2), gap_m=(0, 0.5, 1), turn_deg=(0, 10, 90))
    def spiral(robot, numbers):
        return evosweep.move(numbers.turn_deg + numbers.first, numbers.gap_m)

    assert policy.controller(RobotProfile()).step(Outcome()) == Motion(9100, 300, 0)
    evosweep.leaf(turn_deg=(0, 10, 90))(spiral)
    with pytest.raises(InputError, match="another declaration: a spiral leaf has no 'gap_m'"):
        policy.controller(RobotProfile())


def test_an_installed_plug_in_declares_them(tmp_path, monkeypatch, cli):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[evosweep.declarations]\nmine = own_sense\n")
    for folder in (tmp_path, EXAMPLE.parent):
        monkeypatch.syspath_prepend(folder)
    Path("hand.json").write_text(
        json.dumps({"format": "evosweep-policy", "version": 1, "world": "floor", "tree": TREE})
    )
    language._load_plugins.cache_clear()
    with patch.dict(sys.modules):
        assert "from_start_m < 1" in cli("show", "hand.json").out
    (info / "entry_points.txt").write_text("[evosweep.declarations]\nmine = no_such_module\n")
    language._load_plugins.cache_clear()
    ended = cli("train", "--world", "floor")
    assert ended.code == 2 and "no_such_module: this plug-in" in ended.err
    assert cli("show", "champion").code == 0


@pytest.mark.parametrize(
    ("asked", "made"),
    [
        ((270, -1, 0), Motion(-9000, 0, 0)),
        ((1e300, 99, 0), None),
        ((0, 10, 1e9), Motion(0, 1000, 360_000)),
        ((0, 10, -720), Motion(0, 5000, -72_000)),
    ],
)
def test_no_leaf_can_reverse_or_spin_for_ever(asked, made):
    @evosweep.leaf
    def wild(robot, numbers):
        return evosweep.move(*asked)

    motion = first_motion({"do": "wild"})
    assert motion == made if made else (abs(motion.turn_cdeg) <= 18_000 and motion.distance_mm == 10_000)


def test_a_move_that_is_no_number_is_refused():
    with pytest.raises(InputError, match="not finite"):
        evosweep.move(distance_m=float("nan"))


@pytest.mark.parametrize(("value", "read"), [(-5, 1), (9, 2), (float("nan"), 1), (True, 1)])
def test_readings_are_cut_to_the_range(value, read):
    @evosweep.sense(1, 2)
    def wild(robot):
        return value

    controller = Policy(world="floor", tree=["wild", 1.5, {}, {}]).controller(RobotProfile())
    controller.step(Outcome())
    assert controller.senses()["wild"] == read


def test_code_that_cannot_be_compiled_is_named_with_its_line():
    @evosweep.sense(0, 1)
    def misspelt(robot):
        return robot.bumpd

    line = misspelt.__code__.co_firstlineno + 2
    with pytest.raises(
        InputError, match=rf"test_own_declarations.py.*line {line}.*cannot be compiled.*bumpd"
    ) as raised:
        evosweep.train(**SMALL)
    assert len(str(raised.value)) < 500


def reads(robot):
    return 0


def moves(robot, numbers):
    return evosweep.move()


def bumped(robot):
    return 0


class WithHelper:
    def read(self, robot):
        return self.helper()

    def helper(self):
        return 0


class WithList:
    def __init__(self):
        self.seen = []

    def read(self, robot):
        return 0


@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda: evosweep.sense(1, 1)(reads), "the least first"),
        (lambda: evosweep.sense(0, float("inf"))(reads), "finite"),
        (lambda: evosweep.sense(0, 1.5, whole=True)(reads), "whole"),
        (lambda: evosweep.sense(0, 1, sensor="clif")(reads), "Did you mean 'cliff'"),
        (lambda: evosweep.sense(0, 1)(bumped), "built in"),
        (lambda: evosweep.sense(0, 1)(lambda robot: 0), "Use a `def`"),
        (lambda: evosweep.sense(0, 1)(moves), r"take \(robot\)"),
        (lambda: evosweep.sense(0, 1)(WithHelper), "`helper` cannot be compiled"),
        (lambda: evosweep.sense(0, 1)(WithList), "`seen` cannot be compiled"),
        (lambda: evosweep.sense(reads), "Give its range"),
        (lambda: evosweep.leaf(reads), r"take \(robot, numbers\)"),
        (lambda: evosweep.leaf(WithHelper), "with_helper.begin"),
        (lambda: evosweep.leaf(gap=(0, 1))(moves), "least, usual, greatest"),
        (lambda: evosweep.leaf(gap=(0, 5, 1))(moves), "least, usual, greatest"),
        (lambda: evosweep.leaf(Gap=(0, 1, 2))(moves), "lower case"),
    ],
)
def test_a_wrong_declaration_is_refused_with_a_remedy(declare, words):
    before = SENSES | LEAVES
    with pytest.raises(InputError, match=words):
        declare()
    assert before == SENSES | LEAVES


@pytest.mark.parametrize("algorithm", ["default", "classic"])
@pytest.mark.parametrize(
    ("settings", "senses", "leaves"),
    [
        ({"generations": 4}, "dirt:0,-1, dirt:1,0", ["UP", "right"]),
        ({"generations": 4}, ["dirt:0,1"], "down,left"),
        (SMALL, "bumped,run_m", "seek,drive"),
    ],
)
def test_training_keeps_to_the_chosen_senses_and_leaves(algorithm, settings, senses, leaves):
    seen = set()

    def fitness(tree, coverages):
        seen.update(names_in(tree))
        return coverages.mean()

    trained = evosweep.train(**settings, algorithm=algorithm, senses=senses, leaves=leaves, fitness=fitness)
    recipe = trained.policy.made["settings"]
    assert seen == {*recipe["senses"], *recipe["leaves"]} and len(seen) in (3, 4)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--senses", "dirt:0,2"], "Did you mean"),
        (["--world", "floor", "--leaves", "drive,folow"], "Did you mean 'follow'"),
        (["--world", "floor", "--senses", "wall"], "needs a robot with `wall`"),
        (["--world", "target", "--leaves", "up"], "a tape has none"),
        (["--senses", ","], "senses"),
    ],
)
def test_a_wrong_choice_is_refused(cli, flags, words):
    ended = cli("train", *flags)
    assert ended.code == 2 and words in ended.err


@pytest.mark.parametrize("algorithm", ["default", "classic"])
def test_one_leaf_is_enough(algorithm):
    settings = {"algorithm": algorithm, "generations": 3, "population": 10, "leaves": "up"}
    assert names_in(
        evosweep.train(**settings, **{algorithm: {"grow": 0} if algorithm == "classic" else {}}).policy.tree
    ) >= {"up"}
