"""Picks the best of a few finalists from noisy scores, and spends no episodes on those that are clearly beaten."""

from collections.abc import Sequence

import numpy as np

from robot.evolution import Judge, Scores

LEAST_ROUNDS = 3
# A finalist is dropped when it trails the leader by this many standard errors, and by more after few rounds.
SURE_ERRORS = 2.5


def race[Candidate](judge: Judge[Candidate], finalists: Sequence[Candidate], handicaps: Scores) -> Candidate:
    """The one whose mean score, less its handicap, is best. Of equals, the earlier."""
    running, merits = np.arange(len(finalists)), np.empty((0, len(finalists)))
    while len(running) > 1 and len(merits) < judge.rounds:
        scores = judge.score([finalists[place] for place in running.tolist()], len(merits))
        merits = np.vstack([merits, scores - handicaps[running]])
        if (done := len(merits)) >= LEAST_ROUNDS:
            behind = merits[:, [merits.mean(axis=0).argmax()]] - merits
            error = behind.std(axis=0, ddof=1) / done**0.5
            stays = behind.mean(axis=0) <= SURE_ERRORS * done / (done - 1) * error
            running, merits = running[stays], merits[:, stays]
    return finalists[int(running[merits.sum(axis=0).argmax()])]
