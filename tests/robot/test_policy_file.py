import json
from pathlib import Path

import pytest

from evosweep import Branch, InputError, Policy, load_policy
from robot.profile import RobotProfile, read_profile
from tests.samples import SPIRAL

SMALLEST = '{"format":"evosweep-policy","version":1,"world":"grid","tree":["dirt:1,-1",0.333,"left","up"]}'


def load(tmp_path, text):
    (tmp_path / "p.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_policy(tmp_path / "p.json")


def test_the_smallest_file_is_saved_as_it_came(tmp_path):
    load(tmp_path, SMALLEST).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == SMALLEST + "\n"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SMALLEST,
        SMALLEST.upper(),
        SMALLEST.encode("utf-16"),
        json.dumps(json.loads(SMALLEST), indent=2).replace("\n", "\r\n"),
        SMALLEST.replace("1,-1", "1, -1"),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, SMALLEST)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"up"]}', '"up"', "not valid JSON"),
        ("evosweep-policy", "other", "not a policy"),
        ('"version":1', '"version":2', "newer"),
        ('"version":1,', "", '"version": 1'),
        ("dirt:1,-1", "dirt:2,0", "unknown sense 'dirt:2,0'"),
        ("0.333", "NaN", "finite"),
        ("0.333", "1e999", "finite"),
        ("0.333", "9" * 400, "finite"),
        ("0.333", "true", "finite"),
        ('"left"', '"lfet"', "Did you mean 'left'"),
        ('"left",', "", "3 parts"),
        ('"grid"', '"moon"', "world is 'moon'"),
        ('"grid"', '"target"', "has a tape"),
        ('"grid"', '"grid","cell":1', "Did you mean 'cell_m'"),
        ('"grid"', '"grid","world":"grid"', "twice"),
        ('"grid"', '"grid","made":{"score":NaN}', "finite"),
        ('"left"', '["dirt:0,1",0.5,"up",' * 200 + '"up"' + "]" * 200, "limit"),
        ('"left"', "[" * 100_000, "too deeply"),
        ('"left"', " " * 5_000_000, "larger than"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, old, new, complaint):
    with pytest.raises(InputError) as error:
        load(tmp_path, SMALLEST.replace(old, new))
    assert complaint in str(error.value)
    assert "p.json" in str(error.value)


def test_a_missing_policy_lists_the_built_ins():
    with pytest.raises(InputError, match=r"champoin: no such policy.*champion"):
        load_policy("champoin")


def test_a_policy_survives_saving(tmp_path):
    policy = SPIRAL.model_copy(update={"blind": True, "robot": RobotProfile(radius_m=0.1), "made": {"seed": 3}})
    policy.save(tmp_path / "new" / "p.json")
    assert load_policy(tmp_path / "new" / "p.json").to_data() == policy.to_data()


def test_the_shipped_reference_profile_is_the_default():
    assert read_profile("reference").model_dump() == RobotProfile().model_dump()


def test_an_edit_by_hand_drops_the_score_and_a_new_layout_does_not(cli):
    data = load_policy("champion").to_data()
    Path("p.json").write_text(json.dumps(data, indent=2).replace("433.0", "433"))
    assert "scored 0.8651" in cli("show", "p.json").out
    for edited in (json.dumps(data).replace("433.0", "400"), json.dumps(data | {"robot": {"speed_m_s": 0.1}})):
        Path("p.json").write_text(edited)
        shown = cli("show", "p.json").out
        assert "0.865" not in shown
        assert "edited since its training" in shown
        assert "score" not in cli("show", "p.json", "--json").json["made"]


def test_a_test_that_decides_nothing_is_pointed_out(cli, caplog):
    SPIRAL.save("p.json")
    assert "the threshold 1e-09" in cli("show", "p.json").out
    assert not caplog.text
    Path("p.json").write_text(Path("p.json").read_text().replace("1e-09", "0", 1).replace("1e-09", "5", 1))
    cli("evaluate", "p.json", "--episodes", 1)
    assert caplog.messages == [
        "p.json: dirt:0,-1 < 0 is never true, since it is never below 0. To ask whether it is 0, write 1e-09.",
        "p.json: dirt:1,0 < 5 is always true, since it is never above 1.",
    ]


def test_a_floor_tree_built_in_python_may_hold_leaves_as_a_file_does():
    bounce = load_policy("bounce").tree
    turn = {"do": "drive", "turn_deg": 105, "scatter_deg": 75}
    for tree in (Branch("bumped", 0.5, {"do": "drive"}, turn), ["bumped", 0.5, bounce.low, turn], bounce):
        assert Policy(world="floor", tree=tree).tree == bounce
