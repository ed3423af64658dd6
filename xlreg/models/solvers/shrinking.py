"""Standardised terms for any penalty, and the lasso on their sums of products."""

from collections.abc import Sequence

import numpy as np

from xlreg.models.arrays import Floats, Mask
from xlreg.models.errors import NoAnswer
from xlreg.models.solvers.bounded import bounded_least_squares
from xlreg.models.solvers.centring import CentredTerms
from xlreg.models.solvers.solution import ROUNDING, Basis, kept_slots

# Added to the diagonal, so that terms which repeat each other still have one answer.
_JITTER = 1e-11
# Terms tie if their gradients differ by less than this share of the largest.
_TIE = 1e-8


def standardised(
    x: Floats,
    const: bool,
    weights: Floats | None,
    degrees: Sequence[int] | None,
    use: Mask | None,
    categories: Sequence[slice],
) -> Basis:
    """The terms that a penalty shrinks, each over its population sd. Collinear ones stay.

    With an intercept these are the powers of each column about its mean. With none the fit must
    pass through 0, so they are the plain powers, and every level of the `categories`.
    """
    shares = np.full(len(x), 1 / len(x)) if weights is None else weights / weights.sum()
    terms = CentredTerms.of(x, const, None if weights is None else shares, degrees, use)
    if const:
        terms = terms.recentred(x, shares) if terms.raised else terms
        mixing, plain = np.identity(len(terms)), terms.expansion()
        means, deviations = terms.moments(x, shares, mixing)
        sizes = np.sqrt(terms.rounding((means**2 + deviations**2).tolist()))
        deviations[deviations <= ROUNDING * sizes] = 0
        mixing[1:, 0] = -means[1:]
        plain[1:, 0] -= means[1:]
        deviations[0] = 1
    else:
        plain = np.vstack([np.identity(len(terms)), *_baselines(terms, categories)])
        mixing = plain @ np.linalg.inv(terms.expansion())
        means, deviations = terms.moments(x, shares, mixing)
        # With no intercept, a constant column has a meaning but no sd to divide by.
        deviations = np.where(deviations > ROUNDING * np.abs(means), deviations, np.abs(means))
    used = deviations > 0
    mixing, plain = (each[used].T / deviations[used] for each in (mixing, plain))
    return Basis(terms, mixing, plain, slots_reached(terms, plain))


def _baselines(terms: CentredTerms, categories: Sequence[slice]) -> list[Floats]:
    """The 0/1 column of each category's baseline, as a sum of the terms.

    With no intercept, only the first category has a term for every level, and those add up to 1.
    Without these columns, the result would depend on which category came first.
    """
    totals = [
        np.array(
            [2.0**term.exponent * (own.start <= term.column < own.stop) for term in terms.each]
        )
        for own in categories
    ]
    return [totals[0] - total for total in totals[1:]]


def slots_reached(terms: CentredTerms, plain: Floats) -> Mask:
    """The coefficients that these mixtures hold. A centred power holds all the lower ones."""
    return kept_slots(terms, np.flatnonzero(plain.any(axis=1)).tolist())


def lasso(gram: Floats, moments: Floats, penalties: Floats, start: Floats) -> Floats:
    """The b that minimises b'Gb/2 - b'm plus each penalty times the size of its b.

    With the signs of b known that is a linear problem, so this searches for the signs from `start`.
    Where collinear terms leave several answers it gives any one. See `minimum_norm`.
    """
    estimate, free = start.copy(), penalties == 0
    signs, largest = np.sign(estimate), np.abs(moments).max(initial=0)
    for _ in range(50 * len(estimate) + 50):
        active = np.flatnonzero((signs != 0) | free)
        own = gram[active][:, active]
        own.flat[:: len(active) + 1] *= 1 + _JITTER
        goal = np.linalg.solve(own, (moments - penalties * signs)[active])
        now = estimate[active]
        if (crossing := (goal * signs[active] < 0) & ~free[active]).any():
            # Only as far as the first term that would change its sign, which then drops out.
            shares = now[crossing] / (now - goal)[crossing]
            estimate[active] = now + shares.min() * (goal - now)
            dropped = active[crossing][shares.argmin()]
            estimate[dropped] = signs[dropped] = 0
            continue
        estimate[active] = goal
        gradient = moments - gram @ estimate
        excess = np.abs(gradient) - penalties
        excess[active] = 0
        # The slack is above what the jitter adds, so a term never joins others that it repeats.
        most = excess.max(initial=0)
        if not (most > 1e-10 * largest and most > 1e-10 * np.abs(gram.diagonal() * estimate).max()):
            return estimate
        added = int(excess.argmax())
        signs[added] = np.sign(gradient[added])
    raise NoAnswer("The lasso did not settle. Use a larger penalty, or fewer terms.")


def minimum_norm(gram: Floats, moments: Floats, penalties: Floats, estimate: Floats) -> Floats:
    """The lasso solution of least norm, from any one that `lasso` gave.

    That one is unique, so the order of the terms has no say. Copies of a term get equal shares.
    """
    gradient = moments - gram @ estimate
    is_active, is_penalised = estimate != 0, penalties > 0
    is_tied = np.abs(gradient) >= penalties - _TIE * np.abs(moments).max(initial=0)
    is_waiting = is_tied & is_penalised & ~is_active
    if not is_waiting.any() or not (is_active & is_penalised).any():
        return estimate
    active, waiting = np.flatnonzero(is_active | ~is_penalised), np.flatnonzero(is_waiting)
    # Only the terms that make up a waiting one can pass anything to it.
    own = gram[active][:, active]
    own.flat[:: len(active) + 1] *= 1 + _JITTER
    combinations = np.linalg.solve(own, gram[active][:, waiting])
    is_part = (np.abs(combinations).max(axis=1) > 1e-7) & is_penalised[active]
    tied = np.concatenate((active[is_part], waiting))
    signs = np.sign(np.where(is_active, estimate, gradient)[tied])
    # In a fold, terms may be collinear only with the help of the intercept, which is free.
    free = np.flatnonzero(~is_penalised)
    intercepts = np.linalg.solve(gram[free][:, free], gram[free][:, tied])
    centred = gram[tied][:, tied] - gram[tied][:, free] @ intercepts
    eigenvalues, eigenvectors = np.linalg.eigh(centred * np.outer(signs, signs))
    # A move along any other direction leaves the fitted values as they are.
    fixed = eigenvectors[:, eigenvalues > 1e-12 * eigenvalues.max()].T
    if len(fixed) == len(tied):
        return estimate
    held = fixed @ np.abs(estimate[tied])
    amounts = held @ fixed
    if amounts.min() < 0:
        # No term may change its sign. The small weight puts keeping the fit before evenness.
        system = np.vstack((fixed, 1e-5 * np.identity(len(tied))))
        amounts = bounded_least_squares(system, np.pad(held, (0, len(tied))))
    even = estimate.copy()
    even[tied] = np.where(amounts > _TIE * amounts.max(), signs * amounts, 0.0)
    even[free] -= intercepts @ (even - estimate)[tied]
    return even
