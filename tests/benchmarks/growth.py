"""How time and memory grow up to a full sheet, and the time of awkward inputs."""

import itertools
import statistics
import tracemalloc

import numpy as np

from tests.benchmarks.measuring import print_heading, print_row, seconds
from tests.benchmarks.speed import RANDOM, linear, logistic
from xlreg.data.limits import ROWS
from xlreg.formula.cells import CellError
from xlreg.functions.catalog import BLOCK_FUNCTIONS, FUNCTIONS

# A call is repeated until it has had this many runs, or this many seconds.
RUNS, ENOUGH_SECONDS = 3, 2
# A comparison fits every model many times, so it gets fewer columns.
WIDTHS = {"REG_COMPARE": (2,)}
# The benchmark feature_growth has these.
NEED_THEIR_OWN_DATA = {"REG_PLATE", "REG_FORECAST"}


def counts(rows, columns):
    """0, 1 and 2, which serve as three classes too."""
    y, x = linear(rows, columns)
    return np.digitize(y / 3 + RANDOM.logistic(size=rows), [-0.5, 1]).astype(float), x


def rising(rows, columns):
    x = RANDOM.normal(size=(rows, columns))
    return 5 * np.exp(0.3 * x[:, 0]) + RANDOM.normal(size=rows), x


def groups(rows, columns):
    return RANDOM.normal(size=rows), RANDOM.choice([*"abcde"], (rows, columns)).tolist()


def call(function, y, x):
    """Gives the function the arguments that it requires. Returns its refusal, if any."""
    given = {"known_y": y, "known_x": x, "new_y": y, "curve": "exponential"}
    needed = {each.name: given[each.name] for each in function.arguments if each.required}
    if function.name == "REG_COX":
        needed["options"] = "event=all"
    result = function.run(lambda: needed | {"known_x": x})
    assert result.refusal or not isinstance(result.rows[0][0], CellError), function.name
    return result.refusal


def data_for(function):
    """The first kind of y, and the most columns, that the function accepts in a small table."""
    widths = WIDTHS.get(function.name, (10, 1))
    is_curve = any(each.name == "curve" for each in function.arguments)
    kinds = (rising,) if is_curve else (linear, counts, logistic, groups)
    for make, columns in itertools.product(kinds, widths):
        if not call(function, *make(200, columns)):
            return make, columns
    raise AssertionError(f"{function.name} needs a kind of data of its own.")


def timed(function, y, x):
    """The seconds of one call, or None if it is refused, as input past a limit is."""
    refusals = []
    taken = seconds(lambda: refusals.append(call(function, y, x)))
    return None if refusals[0] else taken


def median_time(function, make, rows, columns):
    times = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        if (taken := timed(function, *make(rows, columns))) is None:
            return None
        times.append(taken)
    return statistics.median(times)


def shown(taken):
    return "refused" if taken is None else f"{taken:.3g}"


def peak_bytes(work, *arguments):
    tracemalloc.start()
    work(*arguments)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def awkward(make):
    yield make(20_000, 1000)
    y, _ = make(100_000, 1)
    yield y, [f"level {level}" for level in RANDOM.integers(200, size=len(y))]
    y, x = make(50, 3)
    yield y[:, None].tolist() + [[None]] * (ROWS - 50), x.tolist() + [[None] * 3] * (ROWS - 50)
    y, x = make(100_000, 2)
    yield y, x * [1e300, 1e-300]


def main():
    print_heading("Function", "Columns", "100,000 rows, s", "Full sheet, s", "Growth", "Peak ÷ x")
    wide_fits = []
    for name, function in FUNCTIONS.items():
        if name in NEED_THEIR_OWN_DATA:
            continue
        make, columns = data_for(function)
        small, full = (median_time(function, make, rows, columns) for rows in (100_000, ROWS))
        growth, memory = f"{full / small:.1f}" if small and full else "", ""
        if function in BLOCK_FUNCTIONS and columns > 1:
            wide_fits.append((function, make))
            y, x = make(ROWS, columns)
            memory = f"{peak_bytes(call, function, y, x) / x.nbytes:.1f}" if full else ""
        print_row(f"`{name}`", columns, shown(small), shown(full), growth, memory)
    print()
    print_heading(
        "Seconds",
        "20,000 × 1,000 terms",
        "100,000 rows, 200 levels",
        "50 rows in whole columns",
        "100,000 rows near 1e±300",
    )
    for function, make in wide_fits:
        print_row(f"`{function.name}`", *(shown(timed(function, *data)) for data in awkward(make)))
