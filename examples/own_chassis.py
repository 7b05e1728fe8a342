"""A driver and an emulator for a made-up robot, and their tests: run `pytest examples/own_chassis.py`.

The robot takes a line "TURN DISTANCE CURVE", makes that small motion in 20 ms, stops, and answers
"TURN DISTANCE ARC BUMPERS". So it stands still as soon as the host goes quiet.
"""

import math

import evosweep
from evosweep import End, Motion, Outcome, Reading
from evosweep.testing import ChassisSuite

TICK_MS = 20
PROFILE = evosweep.RobotProfile(name="toy", bump_s=0, least_motion_s=TICK_MS / 1000, senses=["bumpers"])


def at_most(value, limit):
    return round(max(-limit, min(value, limit)))


class ToyDriver(evosweep.Chassis):
    def __init__(self, link):
        self.link, self.profile, self.goal, self.reading = link, PROFILE, None, Reading()

    def connect(self):
        self.tick(Motion())
        return evosweep.ChassisInfo("toy", PROFILE.senses, PROFILE)

    def prepare(self, profile):
        self.profile = profile

    def begin(self, motion):
        self.goal, self.made, self.polled_s = motion, Outcome(), self.link.now_s()

    def poll(self):
        if self.goal is None:
            self.tick(Motion())
            return [self.reading]
        if self.link.now_s() - self.polled_s > 0.3:
            return [self.finish(End.WATCHDOG)]
        goal, made = self.goal, self.made
        most_cdeg, most_mm = self.profile.turn_deg_s * TICK_MS / 10, self.profile.speed_m_s * TICK_MS
        turn = at_most(goal.turn_cdeg - made.turn_cdeg, most_cdeg)
        distance = 0 if turn else at_most(goal.distance_mm - made.distance_mm, most_mm)
        *step, bumpers = self.tick(Motion(turn, distance, goal.curve_cdeg_per_m))
        self.made = Outcome(*(sum(pair) for pair in zip(made, [*step, TICK_MS], strict=False)))
        self.polled_s = self.link.now_s()
        return [self.reading, self.finish(bumpers, bumpers)] if bumpers or not (turn or distance) else [self.reading]

    def finish(self, end, bumpers=0):
        self.goal = None
        return self.made._replace(end=end, bumpers=bumpers)

    def stop(self):
        self.goal = None
        self.tick(Motion())
        return True

    def tick(self, motion):
        self.link.write(b"%d %d %d\n" % motion)
        answer = b""
        while not answer.endswith(b"\n"):
            if not (more := self.link.read(0.5)):
                raise evosweep.ChassisError(f"{self.link.name}: no answer. Check the cable.", "chassis_silent")
            answer += more
        turn, distance, arc, bumpers = map(int, answer.split())
        time_ms, distance_mm, heading_cdeg, *_ = self.reading
        moving = int(bool(turn or distance))
        self.reading = Reading(
            time_ms + TICK_MS, distance_mm + distance, heading_cdeg + turn + arc, bumpers, moving=moving
        )
        return turn, distance, arc, bumpers


class ToyEmulator(evosweep.Device):
    moving = False

    def __init__(self, emulation):
        self.body, self.heard, self.answer, self.due_s = emulation.body(), b"", b"", math.inf
        self.take_path = self.body.take_path

    def exchange(self, received, now_s):
        self.heard += received
        if self.heard.endswith(b"\n"):
            motion, self.heard = Motion(*map(int, self.heard.split())), b""
            made = self.body.drive(motion)
            self.answer = b"%d %d %d %d\n" % (made.turn_cdeg, made.distance_mm, made.arc_cdeg, made.bumpers)
            self.moving, self.due_s = any(motion[:2]), now_s + TICK_MS / 1000
        if now_s < self.due_s:
            return b""
        answer, self.answer, self.due_s = self.answer, b"", self.due_s + TICK_MS / 1000
        if not answer:  # no new line came
            self.moving, self.due_s = False, math.inf
        return answer

    def next_event_s(self):
        return self.due_s


TOY = evosweep.ChassisKind("toy", ToyDriver, ToyEmulator, PROFILE, needs_floor=True)


class TestToy(ChassisSuite):
    chassis = TOY


if __name__ == "__main__":
    run = evosweep.run("champion", chassis=TOY, emulated=True, minutes=3)
    print(f"{run.steps} steps, verdict: {evosweep.validate(run.log).verdict}")
