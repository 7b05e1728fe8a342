"""Reads the rules that `show` prints, as users edit them, back into a policy's data. Nothing in them is executed."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from robot.errors import InputError
from robot.grid.cells import EXACTLY_CLEAN
from robot.language import Language, Own, TreeLanguage
from robot.records import number_in, suggest
from robot.tree import MAX_DEPTH, MAX_NODES, Branch, Tree

MOST_LINES = 3 * MAX_NODES
MOST_CHARACTERS = 2000  # of a leaf that spans lines
MOST_WORDED_VALUES = 100  # of a whole sense
_SETTING = re.compile(r"(?!else\b)(\w+)\s*:\s*(\S.*)", re.I)
_CLAUSE = re.compile(r"(if|elif|else if|else)\b(.*)")
_COMPARISON = re.compile(r"(.+?) ?([<>]=?) ?(\S+)")


class Line(NamedTuple):
    number: int
    indent: int
    words: str  # in lower case, with single spaces


class _LineError(Exception):
    pass


@contextmanager
def _blaming(line: Line) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        cause = str(error)
        raise _LineError(f"line {line.number}: {cause}{'' if cause.endswith(('.', '?')) else '.'}") from None


def settings_lines(data: Mapping[str, Any]) -> list[str]:
    return [f"{name}: {value if isinstance(value, str) else json.dumps(value)}" for name, value in data.items()]


def policy_data(text: str, languages: Mapping[Any, Language[Any]], source: object) -> dict[str, Any]:
    """The fields of a policy, still to be checked. Raises InputError, whose message starts with `source`."""
    try:
        settings, lines = _split(text)
        leaf = next((line for line in lines if not _CLAUSE.match(line.words)), None)
        if not leaf:
            raise InputError(f"{source}: it holds no rules. Check that it is the right file, or see docs/policy.md.")
        known = (name for name, of in reversed(list(languages.items())) if of.rule and of.rule.match(leaf.words))
        world = str(settings.setdefault("world", next(known, "floor"))).lower()
        if world not in languages:
            raise InputError(f"{source}: there is no world {world!r:.60}. {suggest(world, list(languages))}")
        language = languages[world].knowing(Own.parse(settings.get("own", {}), source))
        try:
            return settings | {language.key: _genome(language, lines)}
        except _LineError:
            return settings | {language.key: _genome(language.with_declared(), lines)}
    except _LineError as error:
        raise InputError(f"{source}, {error}") from None


def _split(text: str) -> tuple[dict[str, Any], list[Line]]:
    """The settings, and the lines of the rules. A leaf's brackets may span lines, and it may follow its colon."""
    settings, lines, is_open = dict[str, Any](), list[Line](), False
    for number, whole in enumerate(text.expandtabs(4).splitlines(), 1):
        written = whole.partition("#")[0]
        line = Line(number, len(written) - len(written.lstrip()), " ".join(written.lower().split()))
        if not line.words:
            continue
        with _blaming(line):
            if len(lines) > MOST_LINES:
                raise ValueError(f"past the limit of {MAX_NODES:,} nodes. Use a smaller tree")
            clause = _CLAUSE.match(line.words)
            if is_open and not clause:
                lines[-1] = lines[-1]._replace(words=f"{lines[-1].words} {line.words}")
            elif not clause and (setting := _SETTING.fullmatch(whole.strip())):
                if (name := setting[1].lower()) in settings:
                    raise ValueError(f"{name} is given twice. Remove one")
                settings[name] = _value(setting[2])
            elif clause and (colon := re.search(r": ?(?=[a-z])", line.words)):
                test, leaf = line.words[: colon.start() + 1], line.words[colon.end() :]
                lines += line._replace(words=test), Line(number, line.indent + 1, leaf)
            else:
                lines.append(line)
        last = lines[-1].words if lines else ""
        is_open = len(last) < MOST_CHARACTERS and last.count("(") > last.count(")")
    return settings, lines


def _value(text: str) -> Any:
    if text[0] not in '{["':
        return text.partition("#")[0].strip()
    try:
        return json.JSONDecoder().raw_decode(text)[0]
    except ValueError, RecursionError:
        raise ValueError("this is not valid JSON. Check its brackets, commas and quotes") from None


def _genome(language: Language[Any], lines: Sequence[Line]) -> Any:
    if language.senses:
        assert isinstance(language, TreeLanguage)
        return language.write(_TreeReader(language, lines).whole())
    moves: list[str] = []
    for line in lines:
        with _blaming(line):
            moves += language.read_rule(line.words, len(moves))
    return moves


def _without_not(words: str) -> tuple[str, bool]:
    positive, nots = re.subn(r"\bnot ", "", words)
    return positive, bool(nots % 2)


class _TreeReader:
    def __init__(self, language: TreeLanguage, lines: Sequence[Line]) -> None:
        self._language, self._unread, self._last = language, list(reversed(lines)), lines[0]
        # What stands before a `<`, and each test that is put in words instead.
        self._subjects = {name: name for name in language.senses}
        self._phrases: dict[str, tuple[str, float, bool]] = {}
        for name, sense in language.senses.items():
            wholes = range(int(sense.least), int(sense.greatest))[:MOST_WORDED_VALUES]
            for threshold in [value + 0.5 for value in wholes] if sense.whole else (EXACTLY_CLEAN, 0.5):
                subject, compares, _ = sense.describe(threshold).lower().partition(" < ")
                if compares:
                    self._subjects[subject] = name
                else:
                    positive, is_negated = _without_not(subject)
                    self._phrases[positive] = name, threshold, is_negated

    def whole(self) -> Tree:
        tree = self._tree(-1, 1)
        for line in self._unread[-1:]:
            with _blaming(line):
                raise ValueError("the rules have ended above this line. Put it under an `if`, or check its indent")
        return tree

    def _take(self) -> Line:
        self._last = self._unread.pop()
        return self._last

    def _tree(self, outer_indent: int, depth: int) -> Tree:
        with _blaming(self._last):
            if not self._unread or self._unread[-1].indent <= outer_indent:
                raise ValueError("nothing is under this line. Add what the robot should do, indented further")
        with _blaming(line := self._take()):
            if not (clause := _CLAUSE.match(line.words)):
                return self._language.read_leaf(self._language.read_rule(line.words, 0))
            if clause[1] != "if":
                raise ValueError(f"this `{clause[1]}` has no `if` above it. Check its indent")
        return self._branch(line, clause[2], depth)

    def _branch(self, line: Line, condition: str, depth: int) -> Branch:
        with _blaming(line):
            if depth >= MAX_DEPTH:
                raise ValueError(f"past the limit of {MAX_DEPTH} levels. Use a smaller tree")
            sense, threshold, is_low = self._test(condition.strip(" :"))
        yes = self._tree(line.indent, depth + 1)
        for extra in self._unread[-1:]:
            with _blaming(extra):
                if extra.indent > line.indent:
                    raise ValueError("a test leads to one thing, and this is a second. Check its indent, or remove it")
        with _blaming(line):
            clause = self._unread and self._unread[-1].indent == line.indent and _CLAUSE.match(self._unread[-1].words)
            if not clause or clause[1] == "if":
                raise ValueError("this test has no `elif` or `else` at its own indent. Add one")
        with _blaming(following := self._take()):
            if clause[1] == "else" and clause[2].strip(" :"):
                raise ValueError("`else` takes no test. Write `elif`")
        no = (
            self._tree(line.indent, depth + 1) if clause[1] == "else" else self._branch(following, clause[2], depth + 1)
        )
        return Branch(sense, threshold, *((yes, no) if is_low else (no, yes)))

    def _test(self, words: str) -> tuple[str, float, bool]:
        """Its sense and threshold, and whether it holds below that."""
        positive, is_negated = _without_not(words)
        if positive in self._phrases:
            name, threshold, is_negated_when_low = self._phrases[positive]
            return name, threshold, is_negated == is_negated_when_low
        if re.search(r" (and|or) ", words):
            raise ValueError("a test asks one thing. For `and`, put one `if` under another, and for `or`, use `elif`")
        if not (comparison := _COMPARISON.fullmatch(positive)):
            remedy = suggest(words, [*self._phrases, *(f"{subject} < 0.5" for subject in self._subjects)])
            raise ValueError(f"{words!r:.60} is no test. {remedy}")
        subject, sign, threshold = comparison[1], comparison[2], number_in(comparison[3])
        if subject not in self._subjects:
            raise ValueError(f"unknown sense {subject!r:.60}. {suggest(subject, list(self._subjects))}")
        sense = self._language.senses[self._subjects[subject]]
        if sign in ("<=", ">"):
            threshold = math.floor(threshold) + 0.5 if sense.whole else math.nextafter(threshold, math.inf)
            threshold = EXACTLY_CLEAN if 0 < threshold < EXACTLY_CLEAN else threshold
        return sense.name, threshold, (sign[0] == "<") != is_negated
