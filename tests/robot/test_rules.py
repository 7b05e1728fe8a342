from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evosweep import Branch, InputError, Policy, load_policy, train
from firmware_bridge.kinds import find_profile
from ga.floor_genes import FloorGenes
from ga.grid_genes import UsefulGridGenes
from ga.trees import random_tree
from robot.floor.language import FLOOR

EVERY_FLOOR_GENE = FloorGenes(FLOOR, ()).only(FLOOR.senses, FLOOR.leaves)
BOUNCE = "if not bumped:\n    drive\nelse:\n    drive (turn_deg 105, scatter_deg 75)\n"


def same(one, other):
    return one.to_data() | {"made": None} == other.to_data() | {"made": None}


@given(st.integers(), st.sampled_from([("grid", UsefulGridGenes(False)), ("floor", EVERY_FLOOR_GENE)]))
def test_any_tree_reads_back_as_itself(seed, kind):
    policy = Policy(world=kind[0], tree=random_tree(kind[1], Random(seed), 0.85))
    assert same(Policy.from_rules(str(policy)), policy)


def test_settings_and_every_digit_read_back():
    tree = Branch("dirt:1,0", 1 / 3, "up", "stay")
    for policy in (
        Policy(world="grid", tree=tree, blind=True, cell_m=0.2, room={"walls": 2}, robot=find_profile("roomba")),
        Policy(world="floor", tree={"do": "left", "far_m": 2 / 3}, own={"leaves": {"left": {"far_m": (0, 1, 2)}}}),
        train(world="target", generations=2).policy,
    ):
        assert same(Policy.from_rules(str(policy)), policy)


@pytest.mark.parametrize(
    "text",
    [
        BOUNCE.upper().replace("    ", "\t").replace("\n", "\r\n\r\n"),
        "# mine\nif bumped: drive(turn_deg=105; scatter_deg=75)  # away\nelse: drive\n",
        "if bumped > 0\n  drive (\n    turn_deg: 105,\n    scatter_deg: 75,\n  )\nelse\n  drive ()",
        BOUNCE.replace("not bumped", "bumped<=0") + "World: Floor",
        BOUNCE.replace("not bumped", "not bumped >= 0.5"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_rules_as_people_type_them(text, encoding, tmp_path):
    (tmp_path / "mine.txt").write_bytes(text.encode(encoding))
    assert load_policy(tmp_path / "mine.txt").tree == load_policy("bounce").tree


def test_a_worded_test_may_be_turned_round():
    assert Policy.from_rules("if dirt above is not 0: go up\nelse: left").tree == ("dirt:0,-1", 1e-9, "left", "up")
    assert Policy.from_rules("if dirt:0,-1 > 0: go up\nelse: left").tree == ("dirt:0,-1", 1e-9, "left", "up")
    tree = Policy.from_rules("if the last bump was on the left: stop\nelse: drive").tree
    assert (tree.threshold, tree.low.action, tree.high.action) == (0.5, "drive", "stop")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("not bumped", "bumpd < 1", "line 1: unknown sense 'bumpd'. Did you mean 'bumped'"),
        ("not bumped", "bumped and run_m < 1", "line 1: a test asks one thing"),
        ("not bumped", "run_m < 0,5", "line 1: '0,5' is not a number"),
        ("not bumped", "run_m == 1", "line 1: 'run_m == 1' is no test"),
        ("    drive\n", "", "line 1: nothing is under this line"),
        ("    drive\n", "    drive\n    follow\n", "line 3: a test leads to one thing"),
        ("else:", "if bumped:", "line 1: this test has no `elif` or `else`"),
        ("else:", "else run_m < 1:", "line 3: `else` takes no test"),
        ("105", "500", "line 4: turn_deg of a drive leaf is 500.0. Write a number from -180 to 180"),
        ("105", "10,5", "line 4: '5' is out of place"),
        ("75)", "75", "line 4: a leaf's numbers end with"),
        ("75)\n", "75)\nstop", "line 5: the rules have ended"),
        ("75)\n", "75)\nrobot: {", "line 5: this is not valid JSON"),
        ("75)\n", "75)\nblid: true", "unknown setting 'blid'"),
        ("else:", "elif run_m < 1: stop\n" * 200 + "else:", "past the limit of 100 levels"),
        (BOUNCE, "up 99999, left 2", "past the limit of 100,000 moves"),
        (BOUNCE, "# nothing", "it holds no rules"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_is_named_with_its_line(old, new, message):
    with pytest.raises(InputError, match=f"^mine.txt.*{message}"):
        Policy.from_rules(BOUNCE.replace(old, new), "mine.txt")


def test_a_built_in_is_saved_edited_and_used(cli):
    shown = cli("show", "champion", "--save", "mine.txt", "--save", "mine.json").out
    assert Path("mine.txt").read_text() == shown
    assert load_policy("mine.json") == load_policy("champion")
    assert same(load_policy("mine.txt"), load_policy("champion"))
    Path("mine.txt").write_text(edited := shown.replace("433", "400"))
    assert "circled_deg < 400" in cli("show", "mine.txt", "--save", "mine.json").out
    assert "score" not in load_policy("mine.json").made
    assert cli("run", "mine.txt", "--emulated", "--steps", 5).code == 0
    assert "reads that file" in cli("show", "mine.txt", "--save", "mine.txt").err
    cli("show", "bounce", "--save", "mine.txt")
    assert Path("mine-old1.txt").read_text() == edited
