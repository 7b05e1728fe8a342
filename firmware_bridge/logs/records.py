"""What a log holds."""

from typing import Any

from pydantic import Field, field_serializer, field_validator

from robot.controller import Controller
from robot.legs import Journey, Limits
from robot.navigation.mission import Mission
from robot.policy import Policy
from robot.profile import RobotProfile
from robot.records import Record

FORMAT = "evosweep-log"
VERSION = 1

RUN_TOPIC = "/run"
LEG_TOPIC = "/leg"
READING_TOPIC = "/reading"
TRUTH_TOPIC = "/truth"
END_TOPIC = "/end"


class RunHeader(Record):
    format: str = FORMAT
    version: int = VERSION
    started_ns: int
    policy: Policy
    profile: RobotProfile  # the one in force, with the senses that the chassis has
    blind: bool
    seed: int
    chassis: str
    chassis_name: str
    port: str
    max_steps: int | None
    max_s: float | None
    scene: dict[str, Any] | None = None  # of an emulator in the same process
    faults: dict[str, float] = {}  # noqa: RUF012 (pydantic copies it)
    guard_revision: int = 1
    undock_mm: int = Field(0, ge=0, le=10_000, exclude_if=lambda mm: not mm)  # see ChassisInfo
    mission: Mission | None = Field(None, exclude_if=lambda mission: mission is None)  # of a policy that uses a map

    @field_validator("policy", mode="before")
    @classmethod
    def _read_policy(cls, policy: Any) -> Policy:
        return policy if isinstance(policy, Policy) else Policy.from_data(policy, "the policy in the log")

    @field_serializer("policy")
    def _write_policy(self, policy: Policy) -> dict[str, Any]:
        return policy.to_data()

    @property
    def limits(self) -> Limits:
        return Limits(self.max_steps, self.max_s)

    def new_journey(self, controller: Controller | None = None) -> Journey:
        """A policy that uses a map has to be given its controller."""
        return Journey(controller or self.policy.controller(self.profile, self.seed, self.blind), self.limits)


class RunEnd(Record):
    stop_reason: str
    cut_short: bool
    message: str  # what went wrong, if anything did
    stop_confirmed: bool
    steps: int
    health: dict[str, int]
