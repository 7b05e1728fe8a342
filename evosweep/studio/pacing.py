"""Trains in a thread, no further ahead than a window allows."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from evosweep.settings import TrainSettings, merged
from evosweep.training import Trainer, TrainResult
from firmware_bridge.signals import StopRequest
from ga.loop import Generation
from ga.search import Candidate, Scores
from robot.errors import EvosweepError

Listener = Callable[[Generation], object]


class Snapshot(NamedTuple):
    """A generation, which stays as it is while training goes on."""

    trainer: Trainer
    number: int
    candidates: Sequence[Candidate]
    scores: Scores
    parents: list[Sequence[Candidate]]  # of each candidate
    elders: tuple[Sequence[Candidate], Sequence[float]]  # the generation before, and its scores

    @classmethod
    def of(cls, trainer: Trainer, before: "Snapshot | None" = None) -> "Snapshot":
        evolution = trainer.evolution
        parents = list(map(evolution.search.parents, range(len(evolution.candidates))))
        elders: Any = (before.candidates, before.scores) if before else ((), ())
        return cls(trainer, len(evolution.history), evolution.candidates, evolution.scores, parents, elders)

    @property
    def history(self) -> list[Generation]:
        return self.trainer.evolution.history[: self.number]

    @property
    def best(self) -> int:
        return int(self.scores.argmax())


def changed(settings: TrainSettings, changes: dict[str, Any]) -> TrainSettings:
    """Raises InputError."""
    return TrainSettings.parse(merged(settings.model_dump(exclude_unset=True), changes), "settings")


class _ReplacedError(Exception):
    """Ends a training without picking its champion."""


class PacedTraining:
    """One thread calls `work`, and alone touches the trainer. Any other may read the attributes and make requests."""

    def __init__(self, trainer: Trainer, on_generation: Listener) -> None:
        self.trainer = trainer
        self.latest: Snapshot | None = None
        self.result: TrainResult | None = None
        self.message = ""  # the answer to the latest request
        self._on_generation = on_generation
        self._allowed: float = 0
        self._stop = StopRequest()
        self._requests: SimpleQueue[Callable[[], object]] = SimpleQueue()

    def allow(self, generations: float = math.inf) -> None:
        """Let it go on until it has made so many in all."""
        self._allowed = generations
        self._requests.put(lambda: None)

    def stop(self) -> None:
        self._stop.request()
        self._requests.put(lambda: None)

    def save_champion(self) -> None:
        def save() -> None:
            result = self.trainer.finish()
            self.message = f"Saved {self.trainer.settings.out}: {result.nodes} nodes, scoring {result.score:.4f}."

        self._requests.put(save)

    def limit(self, generations: int) -> None:
        def set_limit() -> None:
            self.trainer.settings = changed(self.trainer.settings, {"generations": generations})

        self._requests.put(set_limit)

    def start_again(self, changes: dict[str, Any]) -> None:
        def replace() -> None:
            self.trainer = self.trainer.again(changed(self.trainer.settings, changes | {"resume": False}))
            self.latest, self._allowed = None, 0

        self._requests.put(replace)

    def work(self) -> TrainResult:
        """Until `stop`. The result is that of the last training, as far as it got."""
        while True:
            with suppress(_ReplacedError):
                self.result = result = self.trainer.run(self._stop, self._after_generation)
                self._serve_while(lambda: self.trainer.share_done >= 1)
                if self._stop.reason:
                    return result
            self.result = None

    def _after_generation(self, generation: Generation) -> None:
        self._on_generation(generation)
        self.latest = Snapshot.of(self.trainer, self.latest)
        self._serve_while(lambda: generation.generation >= self._allowed and self.trainer.share_done < 1)

    def _serve_while(self, waiting: Callable[[], bool]) -> None:
        trainer = self.trainer
        while self.trainer is trainer:
            try:
                self._requests.get(block=waiting() and not self._stop.reason)()
            except Empty:
                return
            except EvosweepError as error:
                self.message = str(error)
        raise _ReplacedError
