"""The HTML report: one page that needs no script and no other file."""

from synthgen.inspection.report.page import write_report

__all__ = ["write_report"]
