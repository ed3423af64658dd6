"""REG_TREE beside Cubist, and a forest beside scikit-learn's, on Friedman's first problem."""

import time

import numpy as np
import pandas as pd
from cubist import Cubist
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor

import xlreg
from tests.benchmarks.measuring import print_heading, print_row, seconds

ROWS, NEW_ROWS, RUNS = 100_000, 20_000, 3
FOREST_ROWS, FOREST_NEW_ROWS = 5000, 1000
SPLITS = ("auto", "sdr", "model")


def run(seed):
    """The seconds to fit and the RMSE on new rows, for Cubist and then for each split."""
    x, y = make_friedman1(ROWS + NEW_ROWS, 10, noise=1, random_state=seed)
    known_x, known_y, new_x, new_y = x[:ROWS], y[:ROWS], x[ROWS:], y[ROWS:]
    named = pd.DataFrame(x).add_prefix("x")
    cubist = Cubist(n_committees=1)
    results = [(seconds(cubist.fit, named[:ROWS], known_y), cubist.predict(named[ROWS:]))]
    for split in SPLITS:
        taken = seconds(xlreg.REG_TREE, known_y, known_x, True, False, f"split={split}")
        predicted = xlreg.REG_PREDICT(known_y, known_x, new_x, f"model=tree; split={split}")
        results.append((taken, np.ravel(predicted)))
    return [(taken, np.sqrt(np.mean((guess - new_y) ** 2))) for taken, guess in results]


def our_forest(y, x, new_x):
    return np.ravel(xlreg.REG_PREDICT(y, x, new_x, "model=forest"))


def their_forest(y, x, new_x):
    return RandomForestRegressor(random_state=0).fit(x, y).predict(new_x)


def run_forests(seed):
    """The seconds to fit and predict, and the RMSE, for scikit-learn's forest and then xlreg's."""
    x, y = make_friedman1(FOREST_ROWS + FOREST_NEW_ROWS, 8, noise=1, random_state=seed)
    results = []
    for forest in (their_forest, our_forest):
        start = time.process_time()
        errors = forest(y[:FOREST_ROWS], x[:FOREST_ROWS], x[FOREST_ROWS:]) - y[FOREST_ROWS:]
        results.append((time.process_time() - start, np.sqrt(np.mean(errors**2))))
    return results


def print_race(size, names, race):
    """The first name is the peer's."""
    medians = np.median([race(seed) for seed in range(RUNS)], axis=0)
    print_heading(f"Friedman #1, {size}", "Seconds", f"÷ {names[0]}", "Test RMSE")
    for name, (taken, error) in zip(names, medians, strict=True):
        print_row(name, f"{taken:.2f}", f"{taken / medians[0, 0]:.2f}", f"{error:.3f}")


def main():
    trees = ["Cubist", *(f"`REG_TREE`, `split={split}`" for split in SPLITS)]
    print_race("100,000 × 10", trees, run)
    print()
    print_race("5,000 × 8", ["Random forest", "`model=forest`"], run_forests)
