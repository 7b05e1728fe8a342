"""What a check says, and what the checks on coverage find."""

from typing import Literal, NamedTuple

# A run may fall this far below an exact prediction, as a share of it.
TOLERANCE = 0.15


class Check(NamedTuple):
    name: str
    result: Literal["pass", "fail", "skipped"]
    reason: str

    @classmethod
    def of(cls, name: str, passed: bool, reason: str) -> "Check":
        return cls(name, "pass" if passed else "fail", reason)


class Coverage(NamedTuple):
    """Shares from 0 to 1, over the whole run."""

    checks: list[Check]
    odometry: float | None = None
    true: float | None = None
    predicted: float | None = None  # the simulator's true coverage, for a run of the same length
    predicted_range: tuple[float, float] | None = None  # 5th to 95th percentile, where runs vary


def at_least(name: str, what: str, value: float, predicted: float, least: float) -> Check:
    return Check.of(name, value >= least, f"{what} is {value:.1%}; predicted {predicted:.1%}, and at least {least:.1%}")


NO_TRUTH = Check("true_coverage", "skipped", "the true path is unknown; give it with --truth")
