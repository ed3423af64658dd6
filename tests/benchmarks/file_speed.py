"""`xlreg fit` on large files and with reports, each as a whole process, and how it grows."""

import pickle
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.check_speed import measure
from tests.benchmarks.measuring import print_heading, print_row, run_python
from tests.benchmarks.speed import FIT, PANDAS_FIT, linear, processes, write_table
from xlreg.formula.cells import CellError
from xlreg.workbook.reader import read_workbook

ROWS, COLUMNS = 100_000, 10
PANDAS_CSV_FIT = PANDAS_FIT.replace("read_excel", "read_csv").replace(', engine="calamine"', "")
# With no formats or charts, and in the mode that holds one row at a time, as a report is written.
XLSXWRITER = """
import pathlib, pickle, sys, xlsxwriter
with xlsxwriter.Workbook(sys.argv[2], {"constant_memory": True}) as book:
    for rows in pickle.loads(pathlib.Path(sys.argv[1]).read_bytes()):
        sheet = book.add_worksheet()
        for at, cells in enumerate(rows):
            sheet.write_row(at, 0, cells)
"""
QUIET_FIT = """
import contextlib, io
from xlreg.cli.main import xlreg
with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
    xlreg(["fit", path, "--y", "y", *{flags}], standalone_mode=False)
"""


def write_tables(folder, rows):
    write_table(folder / f"{rows}.xlsx", rows, COLUMNS)
    names = ",".join(["y", *(f"x{at + 1}" for at in range(COLUMNS))])
    cells = np.column_stack(linear(rows, COLUMNS))
    np.savetxt(folder / f"{rows}.csv", cells, "%.6f", ",", header=names, comments="")


def save_cells(report, path):
    """Pickles each sheet's values, with errors as text since XlsxWriter has no others."""
    sheets = [
        [[str(cell) if isinstance(cell, CellError) else cell for cell in row] for row in own.rows()]
        for own in read_workbook(report).sheets()
    ]
    path.write_bytes(pickle.dumps(sheets))


def races(folder):
    """The command, its peer, and the seconds of each."""
    text, report, cells = folder / f"{ROWS}.csv", folder / "report.xlsx", folder / "cells"
    fit = FIT, "fit", text, "--y", "y"
    times = processes(5, folder, fit, (PANDAS_CSV_FIT, text))
    yield "`fit`, a CSV file", "pandas, then statsmodels", times

    run_python(FIT, folder, *fit[1:], "--out", report)
    save_cells(report, cells)
    from_book = FIT, "fit", text.with_suffix(".xlsx"), "--y", "y"
    *ours, theirs = processes(
        3,
        folder,
        (*fit, "--out", report),
        (*from_book, "--out", report),
        (XLSXWRITER, cells, folder / "plain.xlsx"),
    )
    for source, seconds in zip(("a CSV file", "an .xlsx"), ours, strict=True):
        yield f"`fit --out report.xlsx`, {source}", "XlsxWriter alone", (seconds, theirs)


def print_growth(folder):
    print_heading("`fit`", *(f"{rows:,} rows" for rows in (ROWS // 10, ROWS)))
    for kind, report in ("xlsx", ""), ("csv", ""), ("csv", "report.xlsx"), ("csv", "report.html"):
        code = QUIET_FIT.format(flags=["--out", str(folder / report)] if report else [])
        figures = (measure(code, folder / f"{rows}.{kind}") for rows in (ROWS // 10, ROWS))
        name = f"From .{kind} to {report}" if report else f"From .{kind}"
        print_row(name, *(f"{seconds:.1f} s, {peak}" for seconds, peak in figures))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in (ROWS // 10, ROWS):
            write_tables(folder, rows)
        print_heading(f"On {ROWS:,} × {COLUMNS}", "Seconds", "Peer", "Seconds", "Ratio")
        for command, peer, (ours, theirs) in races(folder):
            print_row(command, f"{ours:.1f}", peer, f"{theirs:.1f}", f"{ours / theirs:.2f}")
        print()
        print_growth(folder)
