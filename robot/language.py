"""What a world's policies can sense and do: how they are read, written and worded, and what runs them."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field

from robot.controller import Controller
from robot.legs import Limits
from robot.profile import RobotProfile, Sensor
from robot.records import Record, is_number, number_text, suggest
from robot.tree import MAX_DEPTH, MAX_NODES, Branch, Leaf, Tree, count_nodes, preorder

NAME = "[a-z][a-z0-9_]{0,39}"  # of a user's sense, leaf, number or chassis
CONTROLLER = "controller"  # the one leaf of a policy that stands for a user's own controller
MOST_OWN = 200

Name = Annotated[str, Field(pattern=f"^{NAME}$")]


class OwnSense(Record):
    least: float
    greatest: float
    whole: bool = False


class Own(Record):
    """What a policy uses that is not built in: enough to read and show it, and nothing to run."""

    senses: dict[Name, OwnSense] = Field({}, max_length=MOST_OWN)
    leaves: dict[Name, dict[Name, tuple[float, float, float]]] = Field(
        {}, max_length=MOST_OWN, description="The least, usual and greatest value of each leaf's numbers"
    )
    controller: str | None = Field(
        None, max_length=100, description="The name of an object that ran in place of a tree"
    )

    def __bool__(self) -> bool:
        return bool(self.senses or self.leaves or self.controller)


@dataclass(frozen=True, kw_only=True)
class Sense:
    name: str
    least: float
    greatest: float
    meaning: str = ""
    whole: bool = False  # it reads only whole numbers
    sensor: Sensor | None = None  # that the robot needs for it
    drawn: bool = True  # by a training that is not told which senses to use
    wording: Callable[[float], str] | None = None  # of a test at a threshold, or "" for the usual

    def describe(self, threshold: float) -> str:
        """The condition under which a test takes its low side."""
        if self.wording and (words := self.wording(threshold)):
            return words
        is_flag = self.whole and (self.least, self.greatest) == (0, 1)
        return f"not {self.name}" if is_flag and 0 < threshold <= 1 else f"{self.name} < {number_text(threshold)}"


class Setup(NamedTuple):
    """All that a controller depends on, beside its tree or tape."""

    profile: RobotProfile
    cell_m: float
    blind: bool
    seed: int


class Language[Genome](ABC):
    key: str  # of the genome in a policy file: "tree" or "tape"
    unit: str  # that its size is counted in
    guard_revision = 1  # raised when its guard comes to act otherwise
    rule: re.Pattern[str] | None = None  # how a leaf or a run of moves begins in its rules, if that tells its world
    by_cells = False  # it senses and sweeps whole cells
    senses: Mapping[str, Sense] = {}
    leaves: Collection[str] = ()

    @abstractmethod
    def read(self, data: Any) -> Genome:
        """From JSON data, from what was built in Python, or a mix. Raises ValueError with the cause and a remedy."""

    @abstractmethod
    def write(self, genome: Genome) -> Any: ...

    @abstractmethod
    def schema(self, reference: str) -> dict[str, Any]:
        """The JSON Schema of a genome, which will be found at `reference`."""

    @abstractmethod
    def size(self, genome: Genome) -> int: ...

    @abstractmethod
    def labels(self, genome: Genome) -> list[str]:
        """The wording of each node in preorder, or of each move."""

    @abstractmethod
    def rules(self, genome: Genome) -> str: ...

    @abstractmethod
    def read_rule(self, words: str, moves_before: int) -> Any:
        """A line of `rules` that is no test, as the data of a leaf or as moves. Raises ValueError."""

    @abstractmethod
    def controller(self, genome: Genome, setup: Setup) -> Controller:
        """Raises InputError if it cannot run on that robot."""

    def knowing(self, own: Own, controller: object = None) -> Self:
        """With these users' parts too, where it can have any."""
        return self

    def with_declared(self) -> Self:
        """With every sense and leaf that the user's program or a plug-in has declared. Raises InputError."""
        return self

    def own_in(self, genome: Genome) -> Own:
        return Own()

    def needs_map(self, genome: Genome) -> bool:
        return False

    def why_not_runnable(self, genome: Genome) -> str | None:
        return None

    def usual_limits(self, genome: Any, steps: int) -> Limits:
        """Of a run on a chassis, for a policy that states these steps."""
        return Limits()

    def settled_tests(self, genome: Genome) -> list[str]:
        """What is wrong with each test whose threshold lies outside its sense's range."""
        return []


class TreeLanguage(Language[Tree]):
    key, unit = "tree", "node"

    def __init__(self, senses: Iterable[Sense]) -> None:
        self.senses = {sense.name: sense for sense in senses}
        self.ranges = {name: (sense.least, sense.greatest) for name, sense in self.senses.items()}

    @abstractmethod
    def read_leaf(self, data: Any) -> Leaf: ...

    @abstractmethod
    def write_leaf(self, leaf: Leaf) -> Any: ...

    @abstractmethod
    def describe_leaf(self, leaf: Leaf) -> str: ...

    @abstractmethod
    def leaf_schema(self) -> dict[str, Any]: ...

    def read(self, data: Any) -> Tree:
        nodes = 0

        def read(node: Any, depth: int) -> Tree:
            nonlocal nodes
            nodes += 1
            if depth > MAX_DEPTH or nodes > MAX_NODES:
                raise ValueError(f"past the limit of {MAX_NODES:,} nodes or {MAX_DEPTH} levels. Use a smaller tree")
            if not (isinstance(node, list | Branch) or type(node) is tuple):
                return self.read_leaf(node)
            if len(node) != 4:
                raise ValueError(f"a test has {len(node)} parts. Write it as [sense, threshold, low, high]")
            name, threshold, low, high = node
            if (sense := str(name).lower().replace(" ", "")) not in self.senses:
                raise ValueError(f"unknown sense {name!r:.60}. {suggest(sense, list(self.senses))}")
            if not is_number(threshold) or abs(threshold) > 1e300 or not math.isfinite(threshold):
                raise ValueError(f"the threshold of {sense} is {threshold!r:.60}. Write a finite number")
            return Branch(sense, float(threshold), read(low, depth + 1), read(high, depth + 1))

        return read(data, 1)

    def write(self, tree: Tree) -> Any:
        if type(tree) is not Branch:
            return self.write_leaf(tree)
        return [tree.sense, tree.threshold, self.write(tree.low), self.write(tree.high)]

    def schema(self, reference: str) -> dict[str, Any]:
        parts = [{"enum": list(self.senses)}, {"type": "number"}, {"$ref": reference}, {"$ref": reference}]
        return {"anyOf": [self.leaf_schema(), {"type": "array", "prefixItems": parts, "minItems": 4, "maxItems": 4}]}

    def size(self, tree: Tree) -> int:
        return count_nodes(tree)

    def labels(self, tree: Tree) -> list[str]:
        return [f"{self._test(node)}?" if type(node) is Branch else self.describe_leaf(node) for node in preorder(tree)]

    def _test(self, test: Branch) -> str:
        return self.senses[test.sense].describe(test.threshold)

    def rules(self, tree: Tree, indent: str = "") -> str:
        """An if/elif/else listing."""
        lines, keyword = list[str](), "if"
        while type(tree) is Branch:
            lines += f"{indent}{keyword} {self._test(tree)}:", self.rules(tree.low, indent + "    ")
            tree, keyword = tree.high, "elif"
        last = self.describe_leaf(tree)
        return "\n".join([*lines, f"{indent}else:", f"{indent}    {last}"]) if lines else indent + last

    def settled_tests(self, tree: Tree) -> list[str]:
        remarks = []
        for sense, threshold, _, _ in (node for node in preorder(tree) if type(node) is Branch):
            least, greatest = self.ranges[sense]
            if threshold <= least:
                lowest = f"To ask whether it is {least:g}, write {least + 1e-9:.10g}"
                remarks.append(f"{sense} < {threshold:g} is never true, since it is never below {least:g}. {lowest}.")
            elif threshold > greatest > least:
                remarks.append(f"{sense} < {threshold:g} is always true, since it is never above {greatest:g}.")
        return list(dict.fromkeys(remarks))
