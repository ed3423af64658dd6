"""Days such as 15-Mar get a stand-in year, so nothing that the true year settles may be told."""

import calendar
from collections.abc import Iterable

import numpy as np

from xlreg import dates
from xlreg.data.cells.columns import NUMBER
from xlreg.data.cells.quantities import are_days_with_no_year
from xlreg.data.design.arguments import Table
from xlreg.formula.cells import VALUE, quoted
from xlreg.messages.notes import Refusal

_OF_THE_YEAR = {"YEAR", "WEEKDAY", "WEEKNUM"}


def texts_of_numbers(table: Table, column: int) -> list[str]:
    """The texts that were read as a column's numbers."""
    return table.x.texts(column, table.x.kinds[:, column] == NUMBER)


def lacks_year(table: Table, column: int) -> bool:
    return are_days_with_no_year(texts_of_numbers(table, column))


def require_years(table: Table, columns: Iterable[int], functions: Iterable[str]) -> None:
    """Refuses a function that needs the year, of a column that has none."""
    for function in _OF_THE_YEAR.intersection(functions):
        for column in (each for each in columns if lacks_year(table, each)):
            name = quoted(table.x_names[column])
            raise Refusal(
                VALUE,
                f"{name} holds days with no year, so {function} has no value. Write each date with "
                "its year.",
            )


def weekday_name(table: Table, column: int, serial: float) -> str:
    """Such as Monday or, where the year is unknown, "the weekday of 3 March"."""
    day = dates.as_days(np.array([serial]))[0].item()
    if lacks_year(table, column):
        return f"the weekday of {day.day} {calendar.month_name[day.month]}"
    return str(calendar.day_name[day.weekday()])
