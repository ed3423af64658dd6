"""Writes a report of each family, and the other editions of the tour, for the validator.

python -m tests.report.samples FOLDER
"""

import sys
from pathlib import Path

from tests.families.test_contract import ONE_X, Y
from xlreg.families import FAMILIES
from xlreg.report import build_report, write_report
from xlreg.report.tour import example_reports

# What a family cannot be fitted without.
OPTIONS = {"curve": "curve=a+b*x", "cox": "event=all"}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    for name in (family.name for family in FAMILIES):
        report = build_report(Y, ONE_X, model=name, options=OPTIONS.get(name, ""), live=True)
        write_report(report, folder / f"{name}.xlsx")
    write_report(build_report(Y, ONE_X), folder / "values.xlsx")
    groups = [["Group"], *(["AB"[at % 2]] for at in range(len(Y) - 1))]
    write_report(build_report(Y, groups, live=True), folder / "means.xlsx")
    write_report(example_reports(values=True)["tour.xlsx"], folder / "tour of values.xlsx")
    write_report(example_reports()["tour.xlsx"], folder / "tour for Calc.xlsx", host="libreoffice")
