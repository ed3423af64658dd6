"""How time and memory grow when a feature gets ten times its usual rows, groups or columns."""

import statistics

import numpy as np

from tests.benchmarks.growth import ENOUGH_SECONDS, RUNS, counts, peak_bytes
from tests.benchmarks.measuring import print_heading, print_row, seconds
from tests.benchmarks.speed import RANDOM, linear, logistic, survival
from xlreg.functions.catalog import FUNCTIONS


def table(make):
    """A maker of so many rows of five columns."""
    return lambda rows: make(rows, 5)


def clustered(make):
    """The last column names clusters of about ten rows."""

    def made(rows):
        y, x = make(rows, 5)
        return y, np.column_stack([x, RANDOM.integers(rows // 10, size=rows)])

    return made


def exact_times(rows):
    """Survival with no tied times."""
    y, x = survival(rows, 5)
    return y + RANDOM.random(rows), x


def daily(rows):
    """A series with a trend and a week."""
    days = np.arange(1.0, rows + 1)
    return 100 + days / 100 + 5 * (days % 7 < 2) + RANDOM.normal(size=rows), days[:, None]


def headed(y, **columns):
    rows = zip(*(each.tolist() for each in columns.values()), strict=True)
    return [["y"], *y[:, None].tolist()], [list(columns), *map(list, rows)]


def levels(codes):
    return np.char.add("level ", codes.astype(str))


def shops(count):
    """A hundred days for each shop."""
    y = np.concatenate([daily(100)[0] for _ in range(count)])
    shop, day = np.divmod(np.arange(len(y)), 100)
    return headed(y, Day=day + 1, Shop=levels(shop))


def spending(rows):
    spend = RANDOM.exponential(size=rows)
    y = np.convolve(spend, 0.5 ** np.arange(20))[:rows] + RANDOM.normal(size=rows)
    return headed(y, Spend=spend)


def factors(rows, count=5):
    feed, sex = RANDOM.integers(count, size=rows), RANDOM.integers(2, size=rows)
    age = RANDOM.normal(size=rows)
    y = feed / count + sex + age + RANDOM.normal(size=rows)
    return headed(y, Feed=levels(feed), Sex=levels(sex), Age=age)


def readings(doses):
    return 2 - 1.9 / (1 + doses / 5) + RANDOM.normal(0, 0.02, doses.shape)


def plate(wells):
    """Two rows of standards, and then samples in pairs of wells."""
    amounts = np.geomspace(0.1, 200, 12)
    doses = np.vstack([amounts, amounts, RANDOM.uniform(1, 30, (wells // 12 - 2, 6)).repeat(2, 1)])
    names = [[f"S{row}_{at // 2}" for at in range(12)] for row in range(len(doses) - 2)]
    return readings(doses).tolist(), [amounts.tolist()] * 2 + names


def compounds(count, rows=20):
    doses = np.geomspace(0.05, 500, rows)[:, None]
    return readings(doses * RANDOM.uniform(0.5, 2, count)), doses


def with_errors(rows):
    """Readings of a curve. The second column of x is their sd."""
    doses = np.geomspace(0.05, 500, rows)
    return readings(doses), np.column_stack([doses, RANDOM.uniform(0.015, 0.025, rows)])


ROWS = 10_000, "rows"
LAGS = "terms=Spend, LAG(Spend), LAG(Spend, 2), DIFF(Spend)"
CURVE = "model=curve; curve=4pl"
# The function, its options, the maker of its data, and the usual size. REG_EXPLAIN fits the model
# and then judges it, and REG_SUMMARY adds its tests.
CASES = (
    ("REG_SUMMARY", "model=ordinal", table(counts), *ROWS),
    ("REG_EXPLAIN", "model=ordinal", table(counts), *ROWS),
    ("REG_EXPLAIN", "cluster=6", clustered(linear), *ROWS),
    ("REG_EXPLAIN", "model=logit; cluster=6", clustered(logistic), *ROWS),
    ("REG_SUMMARY", "model=ordinal; cluster=6", clustered(counts), *ROWS),
    ("REG_FORECAST", "", daily, 1000, "rows"),
    ("REG_EXPLAIN", "model=forecast", daily, 1000, "rows"),
    ("REG_FORECAST", "by=Shop", shops, 5, "groups"),
    ("REG_EXPLAIN", LAGS, spending, *ROWS),
    ("REG_SUMMARY", "terms=CARRYOVER(Spend)", spending, *ROWS),
    ("REG_SUMMARY", "se=hac", table(linear), *ROWS),
    ("REG_SUMMARY", "model=cox; event=6", exact_times, *ROWS),
    ("REG_EXPLAIN", "model=cox; event=6", exact_times, *ROWS),
    ("REG_PREDICT", "model=cox; event=6", exact_times, *ROWS),
    ("REG_RESIDUALS", "model=cox; event=6; cluster=7", clustered(survival), *ROWS),
    ("REG_ANOVA", "terms=Feed, Sex, Feed*Sex, Age", factors, *ROWS),
    ("REG_ANOVA", "", lambda columns: linear(2000, columns), 10, "columns"),
    ("REG_MEANS", "", factors, *ROWS),
    ("REG_MEANS", "", lambda count: factors(20 * count, count), 5, "groups"),
    ("REG_PLATE", "", plate, 384, "wells"),
    ("REG_SUMMARY", f"{CURVE}; y_columns=separate", compounds, 10, "columns"),
    ("REG_EXPLAIN", f"{CURVE}; y_columns=separate", compounds, 10, "columns"),
    ("REG_SUMMARY", f"{CURVE}; y_columns=separate; shared=a, b, d", compounds, 5, "columns"),
    ("REG_SUMMARY", "y_columns=replicates", lambda rows: compounds(3, rows), *ROWS),
    ("REG_SUMMARY", "bounds=all>=0", table(linear), *ROWS),
    ("REG_SUMMARY", "bounds=all>=0", lambda columns: linear(2000, columns), 5, "columns"),
    ("REG_SUMMARY", f"{CURVE}; bounds=a>=0.11", lambda rows: compounds(1, rows), 2000, "rows"),
    ("REG_EXPLAIN", "y_error=2", with_errors, *ROWS),
    ("REG_SUMMARY", f"{CURVE}; y_error=2", with_errors, 2000, "rows"),
)


def call(name, options, y, x):
    first, second = (each.name for each in FUNCTIONS[name].arguments[:2])
    result = FUNCTIONS[name].run(lambda: {first: y, second: x, "options": options})
    assert not result.refusal, result.refusal


def measured(name, options, make, size):
    """The median seconds and the peak of memory in MB. Each run has new data."""
    times = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        times.append(seconds(call, name, options, *make(size)))
    return statistics.median(times), peak_bytes(call, name, options, *make(size)) / 1e6


def main():
    print_heading("Call", "Usual size", "Seconds", "Growth at ten times", "Peak, MB", "Growth")
    for name, options, make, size, unit in CASES:
        (taken, peak), large = (measured(name, options, make, size * each) for each in (1, 10))
        print_row(
            f"`{name}`, `{options}`" if options else f"`{name}`",
            f"{size:,} {unit}",
            *(f"{taken:.2g}", f"{large[0] / taken:.1f}"),
            *(f"{peak:.1f}", f"{large[1] / peak:.1f}"),
        )
