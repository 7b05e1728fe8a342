"""Drives any controller in any body, with no link between them."""

from robot.controller import Controller, Finish
from robot.legs import Journey, Leg
from sim.body import Body


def drive(controller: Controller, body: Body, max_steps: int | None = None, max_s: float | None = None) -> list[Leg]:
    """The legs that a run with these limits would log."""
    journey, legs = Journey(controller, max_steps, max_s), []
    while not isinstance(journey.next, Finish):
        legs.append(journey.record(body.drive(journey.next)))
        journey.decide(legs[-1])
    return legs
