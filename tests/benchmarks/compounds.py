"""Many compounds: the time beside scipy's curve_fit, and the short cut beside the search."""

import numpy as np
from scipy.optimize import curve_fit

import xlreg
from tests.benchmarks.measuring import print_heading, print_row, seconds
from tests.curves import awkward_assay, four_pl, short_cut_and_search

DOSES = np.repeat(1e4 / 3.0 ** np.arange(10), 2)
SEPARATE, SHARED = "y_columns=separate", "y_columns=separate; shared=a, b, d"
RUNS, ASSAYS = 3, 1000


def plate(count, seed):
    """Each compound's true values, and its 20 wells with a scatter of 4% of the span."""
    random = np.random.default_rng(seed)
    truths = [(100, 1.1, 10 ** random.uniform(1, 2.7), 2) for _ in range(count)]
    return truths, np.transpose(
        [four_pl(DOSES, *each) + random.normal(0, 4, 20) for each in truths]
    )


def by_scipy(truths, wells):
    return [curve_fit(four_pl, DOSES, y, start) for start, y in zip(truths, wells.T, strict=True)]


def times(count, seed):
    truths, wells = plate(count, seed)
    return (
        seconds(by_scipy, truths, wells),
        *(seconds(xlreg.REG_CURVE, wells, DOSES, "4pl", True, each) for each in (SEPARATE, SHARED)),
        seconds(xlreg.REG_SUMMARY, wells, DOSES, f"curve=4pl; {SHARED}"),
    )


def main():
    print_heading("Compounds", "scipy", "Separate", "Ratio", "Shared", "Shared, with intervals")
    for count in (25, 100, 400):
        # Each run has new data, so that none is answered from the cache.
        scipy, alone, *shared = np.min([times(count, count + run) for run in range(RUNS)], axis=0)
        texts = (f"{each:.2f} s" for each in shared)
        print_row(count, f"{scipy:.3f} s", f"{alone:.3f} s", f"{alone / scipy:.1f}", *texts)
    random = np.random.default_rng(0)
    pairs = [both for _ in range(ASSAYS) if (both := short_cut_and_search(*awkward_assay(random)))]
    worse = sum(short.residual > searched.residual * (1 + 1e-9) for short, searched in pairs)
    print(
        f"\nOf {ASSAYS} awkward assays the short cut took {len(pairs)}, and did worse on {worse}."
    )
