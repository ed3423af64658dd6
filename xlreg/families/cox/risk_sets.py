"""The sums over the rows at risk that Cox's partial likelihood is made of, with Efron's ties.

Where d rows have the event at one time, the k-th of them meets a risk set from which k/d of each
of the d has gone. As in R, each counts with the mean of their weights.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask


class RiskSets:
    """Who is at risk at each event. `order` sorts the rows by time, with events first in a tie."""

    def __init__(self, times: Floats, events: Mask, weights: Floats) -> None:
        self.order = np.lexsort((~events, times))
        self.times, self.weights = times[self.order], weights[self.order]
        # The positions, in that order, of the rows with the event.
        self.events: Ints = np.flatnonzero(events[self.order])
        self.event_times, self.first_events, self.time_of_event, counts = np.unique(
            self.times[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self.has_ties = len(counts) < len(self.events)
        place = np.arange(len(self.events)) - self.first_events[self.time_of_event]
        self.share_gone: Floats = place / counts[self.time_of_event]
        means = self.by_time(self.weights[self.events]) / counts
        self.event_weights: Floats = means[self.time_of_event]
        # For each row, how many of the event times it was at risk at.
        self.reached = np.searchsorted(self.event_times, self.times, "right")

    def by_time(self, values: Floats) -> Floats:
        """The sums at each event time, of values whose last axis runs over the events."""
        return np.add.reduceat(values, self.first_events, axis=-1) if self.has_ties else values

    def at_risk(self, values: Floats) -> Floats:
        """For each event, the sum over its risk set. The last axis runs over the rows."""
        between = np.add.reduceat(values, self.events[self.first_events], axis=-1)
        sums: Floats = np.cumsum(between[..., ::-1], axis=-1)[..., ::-1]
        if not self.has_ties:
            return sums
        tied = self.by_time(values.take(self.events, axis=-1)).take(self.time_of_event, axis=-1)
        return sums.take(self.time_of_event, axis=-1) - self.share_gone * tied

    def cumulative(self, values: Floats) -> Floats:
        """The events' running sums: 0 before the first event time, and then one for each."""
        sums = np.cumsum(self.by_time(values), axis=-1)
        return np.concatenate((np.zeros((*sums.shape[:-1], 1)), sums), axis=-1)

    def while_at_risk(self, values: Floats) -> Floats:
        """For each row, the sum over the events that it is at risk at. The last axis is theirs."""
        sums = self.cumulative(values).take(self.reached, axis=-1)
        if self.has_ties:
            gone = self.by_time(values * self.share_gone)
            sums[..., self.events] -= gone.take(self.time_of_event, axis=-1)
        return sums


@dataclass(frozen=True)
class Hazards:
    """The likelihood's parts at one estimate. z has a row for each term, in the order of `sets`.

    A `trend` has a number for each event, by which the terms are multiplied at that time.
    """

    sets: RiskSets
    z: Floats
    estimate: Floats

    @cached_property
    def linear(self) -> Floats:
        return self.estimate @ self.z

    @cached_property
    def shift(self) -> float:
        """What is taken from each linear predictor, so that no risk overflows."""
        return float(self.linear.max() + self.linear.min()) / 2

    @cached_property
    def risks(self) -> Floats:
        return np.exp(self.linear - self.shift)

    @cached_property
    def totals(self) -> Floats:
        """The risk of each event's risk set."""
        return self.sets.at_risk(self.sets.weights * self.risks)

    @cached_property
    def jumps(self) -> Floats:
        """What each event adds to the cumulative hazard of a row whose risk is 1."""
        return self.sets.event_weights / self.totals

    @cached_property
    def means(self) -> Floats:
        """The terms' means over each event's risk set."""
        return self.sets.at_risk(self.z * (self.sets.weights * self.risks)) / self.totals

    @property
    def log_likelihood(self) -> float:
        sets = self.sets
        own = sets.weights[sets.events] @ (self.linear[sets.events] - self.shift)
        return float(own - sets.event_weights @ np.log(self.totals))

    def expected(self, trend: Floats | float = 1.0) -> Floats:
        """Each row's cumulative hazard at its own time, which is its expected number of events."""
        return self.risks * self.sets.while_at_risk(self.jumps * trend)

    def martingale(self, trend: Floats | float = 1.0) -> Floats:
        """Each row's events, less those expected."""
        residuals = -self.expected(trend)
        residuals[self.sets.events] += trend
        return residuals

    def gradient(self, trend: Floats | float = 1.0) -> Floats:
        return self.z @ (self.sets.weights * self.martingale(trend))

    def information(self, trend: Floats | float = 1.0) -> Floats:
        squares = (self.z * (self.sets.weights * self.expected(trend))) @ self.z.T
        return squares - (self.means * (self.sets.event_weights * trend)) @ self.means.T

    def scores(self, trend: Floats | float = 1.0) -> Floats:
        """Each row's part of the gradient, as a row, in the table's own order."""
        sets = self.sets
        scores = self.z * self.martingale(trend)
        scores += self.risks * sets.while_at_risk(self.means * (self.jumps * trend))
        means = sets.by_time(self.means * trend) / np.bincount(sets.time_of_event)
        scores[:, sets.events] -= means[:, sets.time_of_event]
        return self.unsorted((scores * sets.weights).T)

    def leverage(self, covariance_root: Floats) -> Floats:
        """Each row's share of the information, in the table's own order. They sum to the rank."""
        z, means = covariance_root.T @ self.z, covariance_root.T @ self.means
        mixed = np.sum(z * self.sets.while_at_risk(means * self.jumps), axis=0)
        squares = self.sets.while_at_risk(np.sum(means**2, axis=0) * self.jumps)
        own = np.sum(z**2, axis=0) * self.expected() + self.risks * (squares - 2 * mixed)
        return self.unsorted(np.maximum(own, 0) * self.sets.weights)

    def unsorted(self, values: Floats) -> Floats:
        placed = np.empty_like(values)
        placed[self.sets.order] = values
        return placed
