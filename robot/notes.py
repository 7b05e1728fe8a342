"""Remarks for the user that are not results. They go to the `evosweep` logger, and so to standard error."""

import logging

note = logging.getLogger("evosweep").warning
