"""The report of a validation: one HTML page that needs no other file, no script and no pygame."""

from evosweep.report.page import write_report

__all__ = ["write_report"]
