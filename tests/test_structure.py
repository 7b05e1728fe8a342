"""Holds the source to the structure that CONTRIBUTING.md describes. `make lint` checks the packages' layers."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from firmware_bridge.kinds import BUILT_IN
from robot.policy import LANGUAGES

ROOT = Path(__file__).parents[1]
PACKAGES = ("evosweep", "firmware_bridge", "ga", "robot", "sim")
MOST_PLACES_THAT_ASK = 10


def test_no_modules_import_each_other_in_a_circle():
    """grimp counts imports inside functions and for types alone. Those made by name are added here."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    imports["sim.worlds"] |= {f"sim.{world}.world" for world in LANGUAGES}
    imports["firmware_bridge.kinds"] |= {name.partition(":")[0] for name in BUILT_IN.values()}
    imports["robot.floor.language"] |= graph.find_children("robot.floor.leaves")
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def asks_which(test):
    """By a name, by a class that belongs to one world, or by a field that only one world's files have."""
    match test:
        case ast.Compare(left, _, others):
            values = {
                getattr(side, "value", None) for part in (left, *others) for side in getattr(part, "elts", [part])
            }
            by_name = bool(values & {*LANGUAGES, *BUILT_IN, "room", "plan"})
            return by_name or getattr(left, "attr", "") in ("world", "chassis")
        case ast.Call(ast.Name("isinstance"), [_, kind]):
            return ast.unparse(kind).endswith(("Scene", "Room", "FloorPlan", "Task", "TapePicture", "Language"))
        case ast.Attribute(_, name):
            return name in ("tape", "course")
        case ast.BoolOp(_, parts):
            return any(map(asks_which, parts))
        case ast.UnaryOp(ast.Not(), part):
            return asks_which(part)
    return False


def test_few_places_ask_which_world_or_chassis_they_have():
    places = set()
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        narrowing = {node.test for node in nodes if isinstance(node, ast.Assert)}
        tests = [node.test for node in nodes if isinstance(node, ast.If | ast.IfExp | ast.While)]
        tests += [node for node in nodes if isinstance(node, ast.Compare | ast.Call) and node not in narrowing]
        places |= {f"{file.relative_to(ROOT)}:{test.lineno}" for test in tests if asks_which(test)}
    assert 0 < len(places) <= MOST_PLACES_THAT_ASK, sorted(places)
