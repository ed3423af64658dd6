"""Lays a result out for the open workbook, and adds it there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from xlreg.app.own_rows import in_rank_order, rows_with_no_y, with_own_rows
from xlreg.app.ranges import areas_of
from xlreg.app.request import FileTable, GivenRows, Request, SheetRange
from xlreg.buttons import saved_report
from xlreg.buttons.footprint import Checksum
from xlreg.buttons.host import Host
from xlreg.buttons.saved_report import Recipe, cells_after
from xlreg.buttons.selected import HostWorkbook
from xlreg.data.tables.table import Column
from xlreg.document.plate import PlateResult
from xlreg.document.result import FitResult
from xlreg.families import FAMILIES
from xlreg.formula.cells import Cell, Grid
from xlreg.messages.notes import Refusal
from xlreg.report.building import TABS, report_of
from xlreg.report.sheets.description import Place, Sheet, Source
from xlreg.report.sheets.out_of_date import Watched, WatchedLine
from xlreg.report.sheets.plate import plate_report

# A live report notices what is typed within so many rows below its table.
WATCHED_ROWS = 20
_ARGUMENTS = "known_y", "known_x", "weights"


def add_report(
    host: Host, request: Request, result: FitResult, *, live: bool, ranked: bool = False
) -> list[str]:
    """Writes the report on new sheets, and returns the sentences to tell the user."""
    return write_new(host, recipe_of(host, request, result, live, ranked), result)


def write_new(host: Host, recipe: Recipe, result: FitResult) -> list[str]:
    request = recipe.request
    labels = (each.button.label for each in FAMILIES if each.button and each.name == request.model)
    stem = _free_stem(host, "Compare" if request.compare else next(labels, "Report"))
    sheets = lay_out(host, recipe, result, lambda part: sheet_name(stem, part))
    saved = saved_report.saved_sheet(sheet_name(stem, saved_report.PART), recipe, stem, sheets)
    return [*unwritten_notes(result), *host.write_sheets([*sheets.values(), saved])]


def add_plate(host: Host, result: PlateResult) -> list[str]:
    """As `add_report`. A plate's layout is not in the workbook, so Refresh cannot follow it."""
    report = plate_report(result, partial(sheet_name, _free_stem(host, "Assay")))
    return ["It holds values, and Refresh does not change it.", *host.write_sheets(report.sheets)]


def _free_stem(host: Host, label: str) -> str:
    """The label, with a number if a sheet of its report would take the name of another."""
    taken = {name.casefold() for name in host.sheet_names()}
    stems = (f"{label} {number}" if number > 1 else label for number in count(1))
    parts = ("Report", "Plate", *TABS, saved_report.PART)
    return next(s for s in stems if all(sheet_name(s, p).casefold() not in taken for p in parts))


def sheet_name(stem: str, part: str) -> str:
    return stem if part in ("Report", "Comparison") else f"{stem} {part}"


def unwritten_notes(result: FitResult) -> list[str]:
    """A comparison's sheet has no place for notes."""
    return [*result.reading.notes] if result.comparison else []


def recipe_of(host: Host, request: Request, result: FitResult, live: bool, ranked: bool) -> Recipe:
    table, chosen = request.table, result.selection.wide or result.selection
    assert isinstance(table, SheetRange)
    along_rows, y = chosen.table.along_rows, chosen.arguments["known_y"][0]
    after = (Place(table.sheet, cells_after(area, along_rows)) for area in table.areas)
    can_grow = not any(has_entries(host, each) for each in after)
    lines = lines_of(HostWorkbook(host), table, along_rows) if request.left_out else {}
    left_out = [Checksum.of(lines[row]) for row in request.left_out]
    # A name still finds its column after another is inserted, and a letter does not.
    name = y.name if len(chosen.table.named(y.name)) == 1 else y.address
    saved = replace(request, y=name, test_rows=None)
    if isinstance(request.new_rows, FileTable):
        saved = replace(saved, new_rows=_as_shown(result), ids=())
    live = live and host.has_formulas
    return Recipe(saved, live, ranked, along_rows, can_grow, left_out, bool(request.test_rows))


def has_entries(host: Host, place: Place) -> bool:
    return any(cell not in (None, "") for row in host.read(place) for cell in row)


def lines_of(workbook: HostWorkbook, table: SheetRange, along_rows: bool) -> dict[int, Grid]:
    """Each row of the table, by its number."""
    page = workbook.page(table).transposed() if along_rows else workbook.page(table)
    return {number: [row] for number, row in enumerate(page.rows, page.corner[0])}


def _as_shown(result: FitResult) -> GivenRows:
    """The new rows of a file, with no more of them than the report shows."""
    new = result.for_report().predictions
    assert new
    weights, names = (each.rows if each else None for each in (new.weights, new.names))
    if new.kind == "Readings":
        return GivenRows(None, new.given.rows, weights, names)
    return GivenRows(new.given.rows, None, weights, names)


def with_row_predictions(recipe: Recipe, result: FitResult) -> tuple[FitResult, list[str]]:
    """The result with any predictions for the table's own rows, in their order, and notes."""
    request = recipe.request
    if request.compare or (result.predictions and result.predictions.kind == "Forecast"):
        return result, []
    if not (result.predictions or result.selection.wide):
        every = range(len(result.selection.table.rows) if recipe.ranked else 0)
        if rows := rows_with_no_y(result) or every:
            try:
                result = with_own_rows(result, rows, request.ids)
            except Refusal as refusal:
                return result, [f"The table's own rows are not listed. {refusal}"]
    if not (recipe.ranked and result.predictions):
        return result, []
    predictions, note = in_rank_order(result.predictions)
    return replace(result, predictions=predictions), [note]


def lay_out(
    host: Host, recipe: Recipe, result: FitResult, name_of: Callable[[str], str]
) -> dict[str, Sheet]:
    """The report's sheets, by part."""
    (result, notes), table = with_row_predictions(recipe, result), recipe.table
    source, where = None, f"the sheet {table.sheet}"
    if not recipe.live:
        notes.append(f"These values are from {where}. They change only when you press Refresh.")
    elif result.reading.is_in_place:
        [y], x, weights = (areas_of(result.selection, each) for each in _ARGUMENTS)
        source = Source(table.sheet, y, x, next(iter(weights), None))
    else:
        notes.append(
            f"The rows that were fitted are copied to the sheet {name_of('Data')}. Changes to "
            f"{where} reach it when you press Refresh."
        )
    watched = _watched(host, recipe, result) if recipe.live else None
    report = report_of(result, recipe.live, source, notes, name_of, watched)
    parts = {name_of(part): part for part in (*TABS, "Report")}
    return {parts[sheet.name]: sheet for sheet in host.drawable(report, recipe.live).sheets}


def _watched(host: Host, recipe: Recipe, result: FitResult) -> Watched:
    sheet, along_rows = recipe.table.sheet, recipe.along_rows
    chosen = result.selection.wide or result.selection
    whole, last = recipe.table.box, chosen.table.rows[-1]
    fitted = whole._replace(right=last) if along_rows else whole._replace(bottom=last)
    after = cells_after(fitted, along_rows).span(cells_after(whole, along_rows, WATCHED_ROWS))

    def line(at: int, is_row: bool, shown: Sequence[Cell]) -> WatchedLine:
        box = fitted._replace(top=at, bottom=at) if is_row else fitted._replace(left=at, right=at)
        cells = [cell for row in host.read(Place(sheet, box)) for cell in row]
        texts = [each for each in dict.fromkeys(shown) if isinstance(each, str) and each]
        return WatchedLine(Place(sheet, box), cells, texts)

    lines = [line(each.number, along_rows, shown) for each, shown in _unfollowed(result)]
    if header := chosen.table.header_row:
        lines.append(line(header, not along_rows, [each.heading for each in chosen.columns]))
    below = Place(sheet, after)
    return Watched(Place(sheet, fitted), below, host.read(below), lines)


def _unfollowed(result: FitResult) -> Iterator[tuple[Column, Sequence[Cell]]]:
    """The columns whose edits a live report cannot wholly follow, with the cells that it shows.

    Those are the categories, or all of them where it has copied rows or drawn a tree.
    """
    chosen, new, own = result.selection, result.predictions, result.new_table
    if not result.reading.is_in_place or new or result.score:
        columns = (chosen.wide or chosen).columns
    elif result.comparison:
        columns = []
    else:
        columns = chosen.columns if result.tree else _categories(result)
    yield from ((each, each.cells) for each in columns)
    if new and new.names and own and own.table is chosen.table:
        names = [cell for row in new.names.rows for cell in row]
        yield from ((each, names) for each in own.ids)


def _categories(result: FitResult) -> list[Column]:
    design, arguments = result.data.fit.design, result.selection.arguments
    pairs = zip(design.encoding.predictors, design.encoding.levels, strict=True)
    places = {each.place for each, levels in pairs if levels}
    x = [each for at, each in enumerate(arguments["known_x"]) if at in places]
    return [*x, *arguments["known_y"]] if design.class_labels else x
