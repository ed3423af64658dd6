"""What `xlreg fit` prints for people."""

from collections.abc import Sequence

import click

from xlreg.cli.printing import print_grid, printable
from xlreg.data.cells.levels import label
from xlreg.dates import shown
from xlreg.document.predictions import NewTable, Predictions
from xlreg.document.tables import SummaryTable
from xlreg.formula.cells import Cell, Grid


def print_summary(findings: Sequence[str], tables: Sequence[SummaryTable]) -> None:
    """Prints the findings and the tables, each with its own column widths."""
    click.echo("\n".join(map(printable, findings)))
    for table in tables:
        rows = _rounded_rows(table.without_gaps())
        click.echo()
        if table.kind == "table":
            print_grid(rows)
        else:
            click.echo(
                "\n".join(printable(": ".join(filter(None, map(label, row)))) for row in rows)
            )


def _rounded_rows(table: SummaryTable) -> Grid:
    """A column of text is left as it is, since a group's name may be a number."""
    names = [at for at, kind in enumerate(table.column_kinds) if kind == "text"]
    return [
        [cell if at in names else _rounded(cell) for at, cell in enumerate(row)]
        for row in table.rows
    ]


def _rounded(cell: Cell) -> Cell:
    """The cell to six digits, which are enough to read. The equation and the JSON have more."""
    if not isinstance(cell, float):
        return cell
    return float(f"{cell:.6g}" if abs(cell) < 1e5 else f"{cell:.0f}")


def print_predictions(predictions: Predictions, new: NewTable) -> None:
    table, results = new.table, predictions.results.rows
    numbers = {column.number for column in (*new.ids, *new.read)}
    given = [column for column in table.columns if column.number in numbers]
    formats = [None, *(column.date_format for column in given)]
    formats += [new.date_format] * len(results[0])
    unit = "Column" if table.along_rows else "Row"
    columns = [
        ["Ahead" if predictions.kind == "Forecast" else unit, *table.rows],
        *([column.name, *column.cells] for column in given),
        *zip(*results, strict=True),
    ]
    click.echo()
    print_grid([list(map(shown, row, formats)) for row in zip(*columns, strict=True)])
