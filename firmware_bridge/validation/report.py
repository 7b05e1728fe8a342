"""The report of a validation: one HTML page that needs no other file, no script and no pygame."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from firmware_bridge.logs.reading import RunLog
from firmware_bridge.validation.decisions import Replay
from firmware_bridge.validation.evidence import Evidence, log_ending
from firmware_bridge.validation.verdict import Validation, coverage_over_time, headline
from robot.clock import clock_text
from robot.file_kinds import MAKER, Kind
from robot.files import StrPath
from robot.outputs import save
from sim.drawing.backdrop import CLEANED_BEFORE, KEEP_OUT, NOT_ASKED
from sim.drawing.markup import Markup, join, table, tag
from sim.drawing.recording import Recording
from sim.drawing.svg import coverage_chart, coverage_map, tree_figure
from sim.drawing.tree_layout import Outline
from sim.maps.findings import place_text, spans_text, thing_name

MOST_BRANCHES_LISTED = 64
MAY_LOAD = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
HEAD = Markup(
    f'<meta charset="utf-8"><meta name="generator" content="{MAKER}">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    f'<meta http-equiv="Content-Security-Policy" content="{MAY_LOAD}">'
)


def write_report(file: StrPath, log: StrPath, result: Validation, evidence: Evidence | None) -> None:
    """`evidence` is None if not even the start of the log could be read. Raises StorageError."""
    name = Path(log).name
    checks = (
        (tag("span", check.result, class_=f"result {check.result}"), check.name, check.reason)
        for check in result.checks
    )
    recording = _recording(evidence, result) if evidence and evidence.log.legs else None
    sections = [_verdict(name, result, evidence)]
    sections += [_map(evidence, recording)] if evidence and recording else []
    sections.append(_section("Checks", table(checks)))
    if evidence:
        sections += _charts(evidence, recording) if recording else ()
        sections += _link_health(evidence.log), _run_facts(evidence.log)
    style = Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
    head = tag("head", HEAD, tag("title", f"{name}: {result.verdict}"), tag("style", style))
    page = tag("html", head, tag("body", tag("main", *sections)), lang="en")
    # A file's name need not be valid Unicode.
    save(file, Kind.REPORT, f"<!doctype html>\n{page}\n".encode(errors="replace"))


def _recording(evidence: Evidence, result: Validation) -> Recording:
    log = evidence.log
    if result.coverage_estimated is not None:
        return evidence.estimated
    if evidence.truth is not None or not log.header.mission:
        return evidence.annotated()
    replay = Replay(log.header)
    return evidence.annotated(replay.catch_up(log.legs), replay.fixes)


def _section(title: str, *parts: object) -> Markup:
    return tag("section", tag("h2", title), *parts)


def _remark(text: str) -> Markup:
    return tag("p", text, class_="muted")


def _verdict(name: str, result: Validation, evidence: Evidence | None) -> Markup:
    failed = [check for check in result.checks if check.result == "fail"]
    reasons = [tag("p", tag("b", f"{check.name}: "), check.reason) for check in failed]
    if result.verdict == "unchecked":
        why = next(check.reason for check in result.checks if check.name == "coverage")
        reasons.append(tag("p", tag("b", "No coverage was checked: "), f"{why}."))
    skipped = f" Skipped: {', '.join(result.skipped)}." if result.skipped else ""
    passed = len(result.checks) - len(failed) - len(result.skipped)
    figures = {f"cleaned, {label}": value for value, label in headline(result)}
    if evidence:
        figures["driven"] = f"{result.distance_m:.0f} m"
        figures["of the robot's time"] = clock_text(result.duration_s)
    return tag(
        "header",
        _remark(f"evosweep run report: {name}"),
        tag("h1", f"Verdict: {result.verdict}"),
        *reasons,
        tag("p", f"{passed} of {len(result.checks)} checks passed.{skipped}"),
        tag(
            "div",
            *(tag("div", tag("b", value), tag("span", label)) for label, value in figures.items()),
            class_="figures",
        ),
        class_=result.verdict,
    )


def _map(evidence: Evidence, recording: Recording) -> Markup:
    if not recording.backdrop.known:
        unknown = "The room" if evidence.scene is None else "Where on the map the robot was"
        about = f"{unknown} is unknown, so this is only where its wheels say that it drove, and not what it cleaned."
    else:
        missed = 1 - recording.coverage(np.array([recording.duration_s]))[0]
        backdrop = recording.backdrop
        is_zoned = backdrop.has(KEEP_OUT) or backdrop.has(NOT_ASKED)
        floor_m2 = backdrop.job_m2 if is_zoned else evidence.reach and evidence.reach.floor_m2
        area = f", which is {missed * floor_m2:.1f} m²" if floor_m2 else ""
        about = f"It missed {missed:.1%} of what it {'was to clean' if is_zoned else 'could have cleaned'}{area}."
        about += " That is the robot's own belief, which could not be checked." * bool(recording.by_belief)
        about += " What earlier runs of this job cleaned is shown as swept." * backdrop.has(CLEANED_BEFORE)
    if recording.unplaced:
        about += f" It could not be placed {spans_text(recording.unplaced)}, which is left out."
    hits = len(recording.dirt_hits_s)
    about += f" The dirt sensor reported hits at {hits:,} places." if hits else " The log has no dirt hits."
    patches = [
        (tag("b", number), f"{patch.area_m2:.1f} m²", place_text(patch.x_m, patch.y_m))
        for number, patch in enumerate(recording.patches or (), 1)
    ]
    things = [
        (tag("b", thing_name(number)), thing.bumps, place_text(thing.x_m, thing.y_m))
        for number, thing in enumerate(recording.things)
    ]
    tables = [
        *[table(patches, ("Sweep here", "Missed", "Around (x, y)"))] * bool(patches),
        *[table(things, ("Move, or add to the map", "Bumps", "At (x, y)"))] * bool(things),
    ]
    return _section("Coverage map", _remark(about), coverage_map(recording), tag("div", *tables, class_="findings"))


def _charts(evidence: Evidence, recording: Recording) -> Iterator[Markup]:
    log = evidence.log
    curves = coverage_over_time(evidence, recording)
    about = "Dashed lines are simulated: this policy, and the two built-in baselines in its place."
    if not curves.band:
        about = "There is no prediction and there are no baselines, because the coverage checks were skipped."
    yield _section("Coverage over time", _remark(about), coverage_chart(curves))
    policy = log.header.policy
    if policy.tape:
        yield _section(f"The tape: {policy.size_text}", tag("pre", policy.rules()))
    else:
        yield from _branches(log)


def _branches(log: RunLog) -> Iterator[Markup]:
    policy = log.header.policy
    outline = Outline(policy.genome, policy.language)
    # A step's first leg is the one that the tree chose.
    taken = Counter({leg.step: leg.leaf for leg in reversed(log.legs) if leg.step}.values())
    visits = [0] * len(outline.texts)
    for leaf, count in taken.items():
        for number in outline.way_to(leaf):
            visits[number] += count
    about = "An edge is as thick as its share of the decisions. Pale nodes never ran."
    yield _section(f"The tree: {policy.size_text}", _remark(about), tree_figure(outline, visits))

    def row(count: int, action: str, when: str) -> list[object]:
        share = count / (taken.total() or 1)
        bar = tag("div", tag("div", style=f"width:{share:.1%}"), class_="bar")
        return [f"{count:,}", f"{share:.1%}", bar, join([tag("b", action), tag("div", when, class_="muted")])]

    def conditions(leaf: int) -> str:
        steps = (f"{outline.texts[outline.parents[node]]} {outline.answer(node)}" for node in outline.way_to(leaf)[1:])
        return " → ".join(steps) or "always"

    leaves = sorted((number for number, no in enumerate(outline.noes) if not no), key=lambda leaf: -visits[leaf])
    rows = [row(visits[leaf], outline.texts[leaf], conditions(leaf)) for leaf in leaves[:MOST_BRANCHES_LISTED]]
    if taken[-1]:
        rows.append(row(taken[-1], "the guard", "it takes over from the tree to keep the robot safe and moving"))
    more = [_remark(f"{len(leaves) - MOST_BRANCHES_LISTED:,} rarer ones are left out.")] * (
        len(leaves) > MOST_BRANCHES_LISTED
    )
    yield _section("How often each branch ran", table(rows, ("Times", "Share", "", "Leaf, and the way to it")), *more)


def _link_health(log: RunLog) -> Markup:
    readings, rows = log.readings, [("readings", f"{len(log.readings):,}")]
    if len(readings) > 1:
        rows.append(("longest gap between them", f"{np.diff([reading.time_ms for reading in readings]).max():,} ms"))
    if volts := [reading.battery_mv / 1000 for reading in readings if reading.battery_mv]:
        rows.append(("battery", f"{volts[0]:.1f} V at the start, {volts[-1]:.1f} V at the end"))
    if log.header.faults:
        rows.append(("emulated faults", ", ".join(f"{name}={rate:g}" for name, rate in log.header.faults.items())))
    if log.end is None:
        return _section(
            "Link health", _remark("The link's counts are written at the end, which this log lacks."), table(rows)
        )
    rows += [(name.replace("_", " "), f"{count:,}") for name, count in log.end.health.items()]
    rows.append(("stop confirmed by the chassis", "yes" if log.end.stop_confirmed else "no"))
    return _section("Link health", table(rows))


def _run_facts(log: RunLog) -> Markup:
    header = log.header
    rows = {
        "started": log.started,
        "policy": f"{header.policy.world} world{', blind' * header.blind}",
        "chassis": f"{header.chassis_name} ({header.chassis}) on {header.port}",
        "robot profile": header.profile.name,
        "driven": f"{log.distance_m:.1f} m in {log.steps:,} steps, with {log.bumps:,} bumps",
        "outcome": f"{log_ending(log)} {log.end.message if log.end else ''}",
    }
    return _section("The run", table(rows.items()))
