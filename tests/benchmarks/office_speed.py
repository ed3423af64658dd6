"""How long a formula takes in the Office add-in, in Chromium with a stand-in for Excel."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.measuring import print_heading
from tests.benchmarks.page_speed import Stopwatch, idle_page
from tests.web.calling_workbook import CallingWorkbook
from tests.web.office_host import OfficeHost
from tests.web.serving import chromium, hosted
from tests.web.test_office_formulas import call

RANDOM = np.random.default_rng(0)


def fit(excel, rows, columns, has_zero=False):
    """Fills a sheet, and returns what calls REG_LINEST on it."""
    cells = RANDOM.uniform(1, 100, (rows, 1 + columns)).round(4)
    cells[0] *= not has_zero
    excel.workbook = CallingWorkbook()
    sheet = excel.workbook.sheet("Data")
    y, x = sheet.add(cells[:, :1].tolist()), sheet.add(cells[:, 1:].tolist())

    def run():
        _, refusal = call(excel, sheet, "REG_LINEST", y, x, None, [[True]])
        assert not refusal, refusal

    return run


def main():
    print_heading("REG_LINEST", "Seconds by the clock", "Seconds of processor time")
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name, "site")
        command = [sys.executable, "-m", "xlreg", "site", folder, "--url", "https://example.org/"]
        subprocess.run(command, capture_output=True, check=True)
        idle_page(browser)
        watch = Stopwatch(browser)
        with hosted(folder) as site:
            with watch.lap("From the add-in's start to a first result"):
                excel = OfficeHost(browser, site, None)
                fit(excel, 100, 3)()
            with excel:
                for rows, columns, has_zero, repeats in (
                    (100, 3, False, 9),
                    (10_000, 10, False, 3),
                    (100_000, 10, False, 1),
                    (100_000, 10, True, 1),
                ):
                    for _ in range(repeats):
                        run = fit(excel, rows, columns, has_zero)
                        with watch.lap(f"{rows:,} × {columns}{', with a 0' * has_zero}"):
                            run()
        watch.print()
