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
WORKBOOKS = Path(__file__).parents[2] / "workbooks"
RANDOM = np.random.default_rng(0)


def linear(rows, columns):
    x = RANDOM.normal(size=(rows, columns))
    # The same slopes each time, since the work of a search depends on them.
    slopes = np.random.default_rng(3).normal(size=columns)
    return 1 + x @ slopes + RANDOM.normal(size=rows), x


def logistic(rows, columns):
    y, x = linear(rows, columns)
    return (y / 3 + RANDOM.logistic(size=rows) > 0).astype(float), x


def walks(rows, columns):
    series = RANDOM.normal(size=(rows, columns + 1)).cumsum(axis=0)
    return series[:, 0], series[:, 1:]


def as_rows(kind, y, x):
    return [kind(map(kind, values.tolist())) for values in (y[:, None], x)]


def linest(y, x):
    assert len(xlreg.REG_LINEST(y, x, True, True)) == 5


def linest_with_headings(y, x):
    linest([["Sales"], *y], [["Price", "Spend", "Rain"], *x])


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


def statsmodels_logit(y, x):
    return sm.Logit(y, sm.add_constant(x)).fit(disp=False).bse


def in_turns(runs, data, *calls, clock=time.process_time):
    """The median seconds of each call. They take turns, on the same new data in each run."""
    times = [
        [seconds(call, *given, clock=clock) for call in calls]
        for given in (data() for _ in range(runs))
    ]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def small_fits(data, *calls, count=200):
    """Each runs in a loop of its own, as when a sheet of many formulas is calculated."""

    def tables():
        return [[as_rows(list, *data()) for _ in range(count)]]

    def loop(fit, tables):
        for y, x in tables:
            fit(y, x)

    return [each / count for each in in_turns(9, tables, *(partial(loop, each) for each in calls))]


def small_races():
    data, peer = partial(linear, 100, 3), "statsmodels OLS with its errors"
    yield "`REG_LINEST`, 100 × 3 lists", peer, small_fits(data, linest, ols)
    times = small_fits(data, linest_with_headings, ols)
    yield "`REG_LINEST`, 100 × 3 lists under headings", peer, times
    times = small_fits(partial(logistic, 100, 3), logit, statsmodels_logit, count=50)
    yield "`REG_LOGIT`, 100 × 3 lists", "statsmodels Logit with its errors", times

    for name, data, options in (
        ("300 × 3 random walks", partial(walks, 300, 3), ""),
        ("60 × 8 with `select=stepwise`", partial(linear, 60, 8), "select=stepwise"),
    ):
        views = (partial(view, options=options) for view in (xlreg.REG_EXPLAIN, xlreg.REG_SUMMARY))
        # Each has its own data, or the second would find the first's fit in the cache.
        times = [small_fits(data, view, count=5)[0] for view in views]
        yield f"`REG_EXPLAIN`, {name}", "`REG_SUMMARY`", times


def starts(folder):
    """Commands on small files, whose time is mostly that of starting."""
    staff, salary = WORKBOOKS / "staff.csv", WORKBOOKS / "salary.xlsx"
    for name, *command in (
        ("Importing xlreg and its functions", "from xlreg import REG_LINEST"),
        ("`xlreg fit`, staff.csv", FIT, "fit", staff, "--y", "salary"),
        ("`xlreg eval`, staff.csv", FIT, "eval", staff, "=REG_LINEST(D:D, B:B)"),
        ("`xlreg check`, salary.xlsx", FIT, "check", salary),
    ):
        yield name, "importing numpy", processes(9, folder, command, ["import numpy"])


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
    yield from small_races()

    times = in_turns(3, partial(logistic, 1_000_000, 20), logit, lambda y, x: NEWTON.fit(x, y))
    yield "`REG_LOGIT`, 1,000,000 × 20 array", "scikit-learn, newton-cholesky", times

    times = in_turns(3, partial(survival, 100_000, 10), cox, phreg)
    yield "`REG_COX`, 100,000 × 10 array", "statsmodels PHReg, with Efron's ties", times

    write_table(path := folder / "large.xlsx", 100_000, 10)
    times = processes(9, folder, (FIT, "fit", path, "--y", "y"), (PANDAS_FIT, path))
    yield "`xlreg fit`, an .xlsx of 100,000 × 10", "pandas with calamine, then statsmodels", times

    yield from starts(folder)


def main():
    print_heading("Call", "ms", "Peer", "ms", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for name, peer, times in races(Path(folder)):
            ours, theirs = (about(1000 * each, 3) for each in times)
            print_row(name, ours, peer, theirs, f"{times[0] / times[1]:.2f}")
