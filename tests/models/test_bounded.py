import numpy as np
import pytest
from scipy.optimize import lsq_linear, nnls

from xlreg.models.solvers.bounded import bounded_least_squares


@pytest.mark.parametrize("seed", range(30))
def test_it_matches_scipy(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 15)
    matrix, target = random.normal(size=(size + 3, size)), random.normal(size=size + 3)
    assert bounded_least_squares(matrix, target) == pytest.approx(nnls(matrix, target)[0])


@pytest.mark.parametrize("seed", range(30))
def test_it_keeps_limits_on_either_side(seed):
    random = np.random.default_rng(seed)
    matrix, target = random.normal(size=(9, 6)), random.normal(size=9)
    low, high = random.choice([-np.inf, -0.2, 0.1], 6), random.choice([0.2, 3, np.inf], 6)
    expected = lsq_linear(matrix, target, (low, high), method="bvls").x
    for start in (None, random.normal(size=6)):
        assert bounded_least_squares(matrix, target, low, high, start) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(30))
def test_a_small_weight_settles_what_too_few_equations_leave_open(seed):
    random = np.random.default_rng(seed)
    fixed = np.linalg.qr(random.normal(size=(12, random.integers(2, 11))))[0].T
    matrix = np.vstack((fixed, 1e-5 * np.identity(12)))
    target = np.pad(fixed @ random.exponential(size=12) ** 3, (0, 12))
    expected = nnls(matrix, target, maxiter=600)[0]
    assert bounded_least_squares(matrix, target) == pytest.approx(expected, abs=1e-8)
