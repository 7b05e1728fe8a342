import subprocess
import sys
from functools import partial

import pytest

from sim.threads import run_as_made

NESTED = """
from threading import Barrier
from sim.threads import run_jobs
both, done = Barrier(2), []
run_jobs(lambda _: (both.wait(), run_jobs(done.append, 3, 2)), 2, 2)
print(sorted(done))
"""


def test_jobs_may_share_out_jobs_of_their_own():
    printed = subprocess.run([sys.executable, "-c", NESTED], capture_output=True, text=True, timeout=60).stdout
    assert printed == "[0, 0, 1, 1, 2, 2]\n"


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_job_that_is_made_runs_once_and_an_error_gets_out(threads):
    done = []
    run_as_made((partial(done.append, number) for number in range(50)), threads)
    assert sorted(done) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        run_as_made((partial(divmod, 1, number) for number in range(9)), threads)
