"""Runs the examples in the docs, and holds the docs against the product."""

import inspect
import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml

import evosweep
from evosweep.schemas import write_schemas
from evosweep.settings import TrainSettings
from robot.floor.language import FLOOR
from robot.policy import BUILT_IN_FOLDER
from robot.profile import RobotProfile

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = [page for page in PAGES if page.name.startswith("tutorial-")]
SMALL = {"seeds": 2, "population": 8, "rooms": 1, "generations": 1, "episodes": 2}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    """Those that need no robot, window or second terminal. Long trainings and films are cut short."""
    indented = re.findall(
        r"^    (evosweep (?:run .*--emulated|firmware).*)", page.read_text(encoding="utf-8"), re.MULTILINE
    )
    for line in [*"".join(blocks(page, "sh")).splitlines(), *indented]:
        words = shlex.split(line, comments=True)
        if words[:1] == ["evosweep"] and not {"--port", "--watch"} & set(words):
            if page in TUTORIALS:
                is_long = words[1] in {"train", "sweep"} and bool({"--furniture", "--save"} & set(words))
            else:
                is_long = words[1] == "sweep" or (words[1] == "train" and bool({"floor", "--blind"} & set(words)))
            is_film = words[1] in {"watch", "replay"} and line.split("#")[0].count(".gif") > 0
            small = ["--generations", "1", "--population", "8", "--rooms", "2"] * is_long
            yield words[1:] + small + ["--frames", "4"] * is_film


def programs(page):
    """A tutorial's blocks make one program, whose sizes are cut to SMALL. Elsewhere each block stands alone."""
    found = blocks(page, "python")
    if page not in TUTORIALS or not found:
        return found
    return [re.sub(rf"\b({'|'.join(SMALL)})=\d+", lambda size: f"{size[1]}={SMALL[size[1]]}", "\n".join(found))]


def files_to_save(page):
    """The name and text of each block that the reader is told to save."""
    pattern = r"save\sthis\sas\s`([^`]+)`:\n\n```\w+\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL | re.IGNORECASE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(commands(page)) or programs(page)], ids=lambda page: page.name
)
def test_a_pages_examples_run(page, cli, tmp_path, request):
    if page not in TUTORIALS:  # their readers work in an empty folder
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, text in files_to_save(page):
        (tmp_path / name).write_text(text)
    for command in commands(page):
        ended = cli(*command)
        assert ended.code == 0, (command, ended.out, ended.err)
    for program in programs(page):
        (tmp_path / "example.py").write_text(program)
        for name, test in runpy.run_path("example.py").items():
            if name.startswith("test_"):
                test(*map(request.getfixturevalue, inspect.signature(test).parameters))
    if page in TUTORIALS:
        pictured = re.findall(r"^!\[(\S+): ", page.read_text(encoding="utf-8"), re.MULTILINE)
        assert pictured
        assert [name for name in pictured if not (tmp_path / name).exists()] == []


def test_the_owners_real_commands_are_those_that_were_rehearsed():
    page = ROOT / "docs" / "tutorial-owner.md"
    real = re.findall(r"^> +evosweep (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    rehearsed = [" ".join(command) for command in commands(page) if command != ["ports"]]
    assert real
    assert real == [
        re.sub(r" --(true-map|minutes|seconds|seed) \S+|practice-", "", line).replace(
            "--emulated", "--port /dev/ttyUSB0"
        )
        for line in rehearsed
    ]


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("whole_job.py", "100.0% by odometry: pass"),
        ("own_operators.py", "if dirt"),
        ("own_sense.py", "spiral (turn_deg"),
        ("own_controller.py", "verdict: pass"),
        ("own_chassis.py", "verdict: pass"),
        ("gymnasium_learning.py", "ended with: minutes"),
    ],
)
def test_the_example_scripts_run(script, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    assert printed in capsys.readouterr().out


def test_the_example_settings_train():
    assert evosweep.train(ROOT / "examples" / "furnished.yaml", generations=2).policy.blind


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_pages_that_the_source_cites_exist():
    folders = ("benchmarks", "evosweep", "examples", "firmware_bridge", "ga", "robot", "sim", "tests")
    kinds = {".py", ".yaml", ".c", ".cpp", ".h", ".ino"}
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.suffix in kinds]
    cited = [
        (str(file.relative_to(ROOT)), page)
        for file in [*files, ROOT / "pyproject.toml"]
        for page in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text(encoding="utf-8"))
    ]
    assert cited
    assert [(file, page) for file, page in cited if not (ROOT / page).exists()] == []


def test_the_published_schemas_are_current(tmp_path):
    for file in write_schemas(tmp_path):
        assert json.loads(file.read_text()) == json.loads((ROOT / "docs" / "schemas" / file.name).read_text())


def test_the_schemas_take_real_files_and_refuse_broken_ones():
    def fits(name, data):
        schema = json.loads((ROOT / "docs" / "schemas" / f"{name}.schema.json").read_text())
        return jsonschema.Draft202012Validator(schema).is_valid(data)

    smallest = json.loads(blocks(ROOT / "docs" / "policy.md", "json")[0])
    trained = [evosweep.train(world=world, generations=2).policy.to_data() for world in ("grid", "target")]
    built_in = [json.loads(file.read_text()) for file in BUILT_IN_FOLDER.glob("*.json")]
    assert all(fits("policy", policy) for policy in [smallest, *trained, *built_in])
    assert not fits("policy", smallest | {"tree": ["dirt:2,2", 0.5, "up", "up"]})
    assert not fits("policy", smallest | {"world": "floor"})
    for name, record, page in (("settings", TrainSettings, "training.md"), ("robot", RobotProfile, "running.md")):
        data = yaml.safe_load(blocks(ROOT / "docs" / page, "yaml")[0])
        assert record.parse(data, page).model_fields_set == set(data)
        assert fits(name, data)
        assert not fits(name, data | {"misspelt": 1})


def test_every_public_name_imports():
    assert all(callable(getattr(evosweep, name)) for name in evosweep.__all__)


def test_the_tables_of_senses_and_leaves_follow_their_declarations():
    rows = [
        f"| `{sense.name}` | {sense.least:g} {'or' if sense.whole and sense.greatest - sense.least == 1 else 'to'} "
        f"{sense.greatest:g} | {sense.meaning.rstrip('.')} |"
        for sense in FLOOR.senses.values()
    ]
    for kind in FLOOR.leaves.values():
        rows.append(f"### {kind.name}")
        rows += (
            f"| `{name}` | {number.usual:g} | {number.least:g} to {number.greatest:g} | {number.meaning} |"
            for name, number in kind.numbers.items()
        )
    pages = (ROOT / "docs" / name for name in ("floor.md", "navigation.md"))
    lines = "".join(page.read_text(encoding="utf-8") for page in pages).splitlines()
    missing = [row for row in rows if row not in lines]
    assert not missing, "Put these in docs/floor.md, or docs/navigation.md if they need a map:\n" + "\n".join(missing)


@pytest.mark.parametrize("name", FLOOR.leaves)
def test_each_leaf_has_its_picture(name):
    page = ROOT / "docs" / ("navigation.md" if FLOOR.leaves[name].needs_map else "floor.md")
    section = page.read_text(encoding="utf-8").partition(f"\n### {name}\n")[2].partition("\n#")[0]
    picture = f"images/leaves/{name}.png"
    assert f"]({picture})" in section, f"Show {picture} in the leaf's section of {page.name}"
    assert (page.parent / picture).exists(), "Draw it with docs/draw_leaves.py"
