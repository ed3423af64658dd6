"""The sizes past which a call is refused."""

from xlreg.formula.cells import NUM
from xlreg.messages.notes import Refusal

ROWS = 1_048_576
TERMS = 1_000
# Each level but the baseline is a term.
LEVELS = TERMS + 1
CELLS = 50_000_000
PERIODS = 10_000
DEGREE = 30
CLASSES = 30
WELLS = 10_000
# Each row of an analysis of variance may take a fit of its own.
SOURCES = 100
# The levels whose pairs are listed: 1,225 pairs.
PAIRED_LEVELS = 50


def within(count: int, limit: int, what: str, remedy: str) -> None:
    if count > limit:
        raise Refusal(NUM, f"There are {count:,} {what}, and the limit is {limit:,}. {remedy}")


def check_size(rows: int, terms: int) -> None:
    within(terms, TERMS, "terms", "Use fewer columns, levels or powers.")
    within(rows * terms, CELLS, "cells in the terms", "Use fewer rows or terms.")
