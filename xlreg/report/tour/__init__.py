"""Example workbooks: a tour that a teacher can hand out, two tables to try, and a self-test."""

from xlreg.report.tour.workbooks import example_reports, write_examples

__all__ = ["example_reports", "write_examples"]
