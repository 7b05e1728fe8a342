"""Trees as JSON data and as readable rules."""

import math
from typing import Any

from robot.records import is_number, suggest
from robot.tree import MAX_DEPTH, MAX_NODES, Branch, Language, Tree, preorder


def tree_from_data(data: Any, language: Language) -> Tree:
    """From JSON data, from a tree built in Python, or from a mix. Raises ValueError with the cause and a remedy."""
    nodes = 0

    def read(node: Any, depth: int) -> Tree:
        nonlocal nodes
        nodes += 1
        if depth > MAX_DEPTH or nodes > MAX_NODES:
            raise ValueError(f"past the limit of {MAX_NODES:,} nodes or {MAX_DEPTH} levels. Use a smaller tree")
        if not (isinstance(node, list | Branch) or type(node) is tuple):
            return language.read_leaf(node)
        if len(node) != 4:
            raise ValueError(f"a test has {len(node)} parts. Write it as [sense, threshold, low, high]")
        sense, threshold = str(node[0]).lower().replace(" ", ""), node[1]
        if sense not in language.senses:
            raise ValueError(f"unknown sense {node[0]!r:.60}. {suggest(sense, list(language.senses))}")
        if not is_number(threshold) or abs(threshold) > 1e300 or not math.isfinite(threshold):
            raise ValueError(f"the threshold of {sense} is {threshold!r:.60}. Write a finite number")
        return Branch(sense, float(threshold), read(node[2], depth + 1), read(node[3], depth + 1))

    return read(data, 1)


def tree_to_data(tree: Tree, language: Language) -> Any:
    if type(tree) is not Branch:
        return language.write_leaf(tree)
    return [tree.sense, tree.threshold, tree_to_data(tree.low, language), tree_to_data(tree.high, language)]


def settled_tests(tree: Tree, language: Language) -> list[str]:
    """What is wrong with each test whose threshold lies outside its sense's range."""
    faults = []
    for sense, threshold, _, _ in (node for node in preorder(tree) if type(node) is Branch):
        least, greatest = language.senses[sense]
        if threshold <= least:
            lowest = f"To ask whether it is {least:g}, write {least + 1e-9:.10g}"
            faults.append(f"{sense} < {threshold:g} is never true, since it is never below {least:g}. {lowest}.")
        elif threshold > greatest > least:
            faults.append(f"{sense} < {threshold:g} is always true, since it is never above {greatest:g}.")
    return list(dict.fromkeys(faults))


def tree_to_rules(tree: Tree, language: Language, indent: str = "") -> list[str]:
    """The lines of an if/elif/else listing."""
    lines, keyword = [], "if"
    while type(tree) is Branch:
        lines.append(f"{indent}{keyword} {language.describe_test(tree.sense, tree.threshold)}:")
        lines += tree_to_rules(tree.low, language, indent + "    ")
        tree, keyword = tree.high, "elif"
    if lines:
        return [*lines, f"{indent}else:", f"{indent}    {language.describe_leaf(tree)}"]
    return [indent + language.describe_leaf(tree)]
