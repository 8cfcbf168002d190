"""The HTML report."""

from eig.report.page import write_report

__all__ = ["write_report"]
