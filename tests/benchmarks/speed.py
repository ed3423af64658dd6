"""Times beside the Python peers. Each run has new data, so no cache helps."""

import os
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
import xlsxwriter
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import xlreg
from tests.benchmarks.measuring import children_time, print_heading, print_row, run_python, seconds
from xlreg.messages.rounding import about

NEWTON = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
FIT = "from xlreg.cli.main import main; main()"
PANDAS_FIT = """
import sys, pandas, statsmodels.api as sm
table = pandas.read_excel(sys.argv[1], engine="calamine")
print(sm.OLS(table.pop("y"), sm.add_constant(table)).fit().summary())
"""
RANDOM = np.random.default_rng(0)


def linear(rows, columns):
    x = RANDOM.normal(size=(rows, columns))
    # The same slopes each time, since the work of a search depends on them.
    slopes = np.random.default_rng(3).normal(size=columns)
    return 1 + x @ slopes + RANDOM.normal(size=rows), x


def logistic(rows, columns):
    y, x = linear(rows, columns)
    return (y / 3 + RANDOM.logistic(size=rows) > 0).astype(float), x


def as_rows(kind, y, x):
    return [kind(map(kind, values.tolist())) for values in (y[:, None], x)]


def linest(y, x):
    assert len(xlreg.REG_LINEST(y, x, True, True)) == 5


def logit(y, x):
    assert len(xlreg.REG_LOGIT(y, x, True, True)) == 5


def survival(rows, columns):
    """Whole days, of which about a third are cut short. The last column of x is the event."""
    y, x = linear(rows, columns)
    times, ends = RANDOM.exponential(np.exp(-y / 5)), RANDOM.exponential(2, rows)
    return np.ceil(365 * np.minimum(times, ends)), np.column_stack([x, times <= ends])


def cox(y, x):
    assert len(xlreg.REG_COX(y, x, True, True, f"event={x.shape[1]}")) == 5


def phreg(y, x):
    return sm.PHReg(y, x[:, :-1], x[:, -1], ties="efron").fit().bse


def lstsq(y, x):
    np.linalg.lstsq(x, y)


def ols(y, x):
    return sm.OLS(y, sm.add_constant(x)).fit().bse


def in_turns(runs, data, *calls, clock=time.process_time):
    """The median seconds of each call. They take turns, on the same new data in each run."""
    times = [
        [seconds(call, *given, clock=clock) for call in calls]
        for given in (data() for _ in range(runs))
    ]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def small_fits(count=200):
    """Each runs in a loop of its own, as when a sheet of many formulas is calculated."""

    def tables():
        return [[as_rows(list, *linear(100, 3)) for _ in range(count)]]

    def loop(fit, tables):
        for y, x in tables:
            fit(y, x)

    return [each / count for each in in_turns(9, tables, partial(loop, linest), partial(loop, ols))]


def processes(runs, folder, *commands):
    calls = [partial(run_python, code, folder, *arguments) for code, *arguments in commands]
    for call in calls:
        call()
    return in_turns(runs, tuple, *calls, clock=children_time)


def write_table(path, rows, columns):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", *(f"x{at + 1}" for at in range(columns))])
        for row, cells in enumerate(np.column_stack(linear(rows, columns)).round(6).tolist(), 1):
            sheet.write_row(row, 0, cells)


def races(folder):
    """The call, its peer, and the seconds of each."""
    large = partial(linear, 1_000_000, 20)
    name = "`REG_LINEST`, 1,000,000 × 20 array"
    yield name, "numpy.linalg.lstsq", in_turns(5, large, linest, lstsq)
    with threadpool_limits(os.cpu_count()):
        times = in_turns(5, large, linest, lstsq, clock=time.perf_counter)
    yield f"{name}, by the clock on every core", "numpy.linalg.lstsq", times

    times = in_turns(
        7, lambda: as_rows(tuple, *linear(100_000, 20)), linest, lambda y, x: np.array(x)
    )
    yield "`REG_LINEST`, 100,000 × 20 tuples", "numpy.array alone", times
    yield "`REG_LINEST`, 100 × 3 lists", "statsmodels OLS with its errors", small_fits()

    times = in_turns(3, partial(logistic, 1_000_000, 20), logit, lambda y, x: NEWTON.fit(x, y))
    yield "`REG_LOGIT`, 1,000,000 × 20 array", "scikit-learn, newton-cholesky", times

    times = in_turns(3, partial(survival, 100_000, 10), cox, phreg)
    yield "`REG_COX`, 100,000 × 10 array", "statsmodels PHReg, with Efron's ties", times

    write_table(path := folder / "large.xlsx", 100_000, 10)
    times = processes(9, folder, (FIT, "fit", path, "--y", "y"), (PANDAS_FIT, path))
    yield "`xlreg fit`, an .xlsx of 100,000 × 10", "pandas with calamine, then statsmodels", times

    times = processes(9, folder, ["from xlreg import REG_LINEST"], ["import numpy"])
    yield "Importing xlreg and its functions", "importing numpy", times


def main():
    print_heading("Call", "ms", "Peer", "ms", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for name, peer, times in races(Path(folder)):
            ours, theirs = (about(1000 * each, 3) for each in times)
            print_row(name, ours, peer, theirs, f"{times[0] / times[1]:.2f}")
