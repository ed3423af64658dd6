"""A running Calc as a Host."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from xlreg.addin.listeners import listening
from xlreg.app.request import SheetRange
from xlreg.buttons.host import Hidden, Host, HostError
from xlreg.buttons.open_sheets import NO_CELL_SELECTED
from xlreg.formula.addresses import LAST_COLUMN, Box
from xlreg.formula.cells import Cell, Grid
from xlreg.formula.tokens import TEXT, calls_add_in, renamed_calls
from xlreg.functions.function import FunctionCall
from xlreg.libreoffice.channel import Channel
from xlreg.libreoffice.grammar import in_calc, without_unions
from xlreg.libreoffice.menu import MENU
from xlreg.libreoffice.wire import read_rows
from xlreg.report import Report, write_report
from xlreg.report.sheets.description import (
    Formulas,
    Place,
    Renewal,
    Sheet,
    Spill,
    as_values,
    box_of,
    chart_names,
)
from xlreg.report.xlsx.hosts import stored_formula

# Calc spells a name that it does not know in small letters.
_UNBOUND = re.compile(r"reg_?[a-z]+\(")


class Calc(Host):
    name = "libreoffice"
    program = "Calc"
    buttons = MENU
    has_formulas = True

    def __init__(self, calc: Channel) -> None:
        self.calc, self.starts_workbook = calc, False

    def tell(self, message: str) -> None:
        self.calc("show", message)

    def ask(self, question: str, default: str) -> str | None:
        answer: str | None = self.calc("show", question, default)
        return answer

    def selection(self) -> list[Place]:
        areas = self.selected()
        if [area.box.shape for area in areas] == [(1, 1)]:
            areas = [self.region(areas[0])]
        areas = self._joined(areas)
        sheet, used = areas[0].sheet, self.used(areas[0].sheet)
        return [Place(sheet, box) for area in areas if (box := area.box.overlap(used))]

    def region(self, cell: Place) -> Place:
        return _place(self.calc("region", _sent(cell)))

    def open_page(self, table: SheetRange) -> None:
        self.calc("open_page", table.sheet, table.areas)

    def _joined(self, areas: list[Place]) -> list[Place]:
        """One area in place of the pieces into which a filter cuts a selection."""
        boxes = [area.box for area in areas]
        if len(boxes) == 1 or len({(box.left, box.right) for box in boxes}) > 1:
            return areas
        whole = Place(areas[0].sheet, reduce(Box.span, boxes))
        return [whole] if _rows_outside(whole.box, boxes) <= self.hidden(whole).rows else areas

    def hidden(self, place: Place) -> Hidden:
        # Where all the place's columns are hidden, only other columns can tell which rows are.
        across = Place(place.sheet, place.box._replace(left=1, right=LAST_COLUMN))
        visible = self.calc("visible", _sent(place)) or self.calc("visible", _sent(across))
        boxes = [_place(each).box for each in visible]
        shown = {column for box in boxes for column in range(box.left, box.right + 1)}
        columns = frozenset(range(place.box.left, place.box.right + 1)) - shown
        return Hidden(_rows_outside(place.box, boxes), columns)

    def read(self, place: Place) -> Grid:
        return read_rows(self.calc("read", _sent(place)))

    def number_format(self, cell: Place) -> str:
        return str(self.calc("number_format", _sent(cell)))

    def day_zero(self) -> int:
        return int(self.calc("day_zero"))

    def sheet_names(self) -> list[str]:
        return list(self.calc("sheet_names"))

    def start_workbook(self) -> None:
        self.starts_workbook = True

    def open_workbook(self, path: Path) -> None:
        self.calc("open", str(path))
        # An older Calc does not know the functions in an .xlsx file.
        self.fix_links()

    def write_sheets(self, sheets: Sequence[Sheet]) -> list[str]:
        if not self.starts_workbook:
            return self.renew_sheets(sheets, {})
        with self._in_a_file(sheets) as path:
            self.calc("open", path, True)
        self.starts_workbook = False
        return []

    def renew_sheets(self, sheets: Sequence[Sheet], old: Mapping[str, Renewal]) -> list[str]:
        """Calc copies the sheets from an .xlsx file, with their looks and charts.

        The formulas are entered afterwards, or they would refer to that file.
        """
        if self.calc("is_locked", None):
            raise HostError(
                "Calc cannot add a sheet to this document. Turn on Edit > Edit Mode, turn off "
                "Tools > Protect Spreadsheet Structure, or copy the table to a new document."
            )
        for name in old:
            self._need_unlocked(name)
        values_only = [
            replace(each, contents=list(map(as_values, each.contents))) for each in sheets
        ]
        plans = [_plan(each, old.get(each.name)) for each in sheets]
        formulas = [each for sheet in sheets for each in _formulas(sheet)]
        with self._in_a_file(values_only) as path:
            if self.calc("is_editing"):
                # Calc would enter the half-typed text on one of the new sheets.
                raise HostError("Finish the cell that you are editing in Calc, and try again.")
            self.calc("write_sheets", path, plans, formulas)
        return []

    @contextmanager
    def _in_a_file(self, sheets: Sequence[Sheet]) -> Iterator[str]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            write_report(Report(tuple(sheets)), path := Path(folder, "xlreg.xlsx"), host=self.name)
            yield str(path)

    def active_sheet(self) -> str:
        return str(self.calc("active_sheet"))

    def used(self, sheet: str) -> Box:
        return _place(self.calc("used", sheet)).box

    def entries(self, place: Place) -> list[list[str]]:
        return list(self.calc("entries", _sent(place)))

    def formula_area(self, cell: Place) -> Box:
        return _place(self.calc("formula_at", _sent(cell))[0]).box

    def active_cell(self) -> tuple[str, Cell]:
        return renamed_calls(self.active_formula()[1]), self.read(self.selected()[0].cell(0))[0][0]

    def recalculate_active_formula(self) -> list[FunctionCall]:
        place, text = self.active_formula()
        with listening() as calls:
            if not _is_unbound(text):
                self.try_formula(place, text)
        return calls

    def fix_links(self) -> int:
        unbound = self._unbound()
        if not unbound:
            return 0
        changes = [(place, place, without_unions(renamed_calls(text))) for place, text in unbound]
        self.replace_formulas("Fix links", changes)
        return len(unbound) - len(self._unbound())

    def _unbound(self) -> list[tuple[Place, str]]:
        return [(place, text) for place, text in self.formulas("REG") if _is_unbound(text)]

    def selected(self) -> list[Place]:
        """On the sheet in view. Calc repeats the selection on every sheet whose tab is selected."""
        if areas := self.calc("selected"):
            sheet = self.active_sheet()
            return [area for area in map(_place, areas) if area.sheet == sheet]
        raise HostError(NO_CELL_SELECTED)

    def active_formula(self) -> tuple[Place, str]:
        """Of the first selected cell. As everywhere here, an array formula is in braces."""
        place, text = self.calc("formula_at", _sent(self.selected()[0].cell(0)))
        return _place(place), text

    def formulas(self, word: str) -> list[tuple[Place, str]]:
        return [(_place(place), text) for place, text in self.calc("formulas", word)]

    def filled(self, place: Place) -> list[Box]:
        return [_place(each).box for each in self.calc("filled", _sent(place))]

    def try_formula(self, place: Place, text: str) -> Cell:
        """What the text would give in place of the formula there."""
        self._need_unlocked(place.sheet)
        return read_rows(self.calc("try_formula", _sent(place), text))[0][0]

    def replace_formulas(self, title: str, changes: list[tuple[Place, Place, str]]) -> None:
        """Each change is the old place, the new place and the new text. Undo shows the title."""
        for sheet in {old.sheet for old, _, _ in changes}:
            self._need_unlocked(sheet)
        sent = [(_sent(old), _sent(new), text) for old, new, text in changes]
        self.calc("replace_formulas", title, sent)

    def _need_unlocked(self, sheet: str) -> None:
        if self.calc("is_locked", sheet):
            raise HostError(
                f"Calc must enter a formula of the sheet {sheet} again for this. Turn on Edit > "
                "Edit Mode, and turn off Tools > Protect Sheet."
            )


def _rows_outside(whole: Box, parts: list[Box]) -> frozenset[int]:
    inside = {row for part in parts for row in range(part.top, part.bottom + 1)}
    return frozenset(range(whole.top, whole.bottom + 1)) - inside


def _is_unbound(formula: str) -> bool:
    return calls_add_in(formula) and bool(_UNBOUND.search(re.sub(TEXT, "", formula)))


def _plan(sheet: Sheet, old: Renewal | None) -> dict[str, object]:
    """What the extension needs of a sheet beside its file, as extension/writing.py describes it."""
    plan = {
        "name": sheet.name,
        "is_hidden": sheet.is_hidden,
        "frozen_rows": sheet.frozen_rows,
        "charts": chart_names(sheet),
    }
    if old is None:
        return plan
    return plan | {
        "old": list(map(box_of, old.contents)),
        "old_charts": old.charts,
        "merges": old.merges,
        "region": old.region,
        "columns": list(sheet.widths),
        "rows": [*sheet.heights, *(box.top for box in old.merges)],
        "dropdowns": [Box.sized(each.row, each.column) for each in sheet.dropdowns],
    }


def _formulas(sheet: Sheet) -> list[tuple[list[object], str]]:
    """Each formula's place and text. An array's is in braces."""
    found = []
    for content in sheet.contents:
        place = Place(sheet.name, box_of(content))
        if isinstance(content, Spill):
            text = in_calc(stored_formula(content.text, Calc.name))
            found.append((_sent(place), f"{{{text}}}"))
        elif isinstance(content, Formulas):
            texts = enumerate(content.texts)
            found += [(_sent(place.cell(at)), in_calc(text)) for at, text in texts]
    return found


def _sent(place: Place) -> list[object]:
    return [place.sheet, *map(int, place.box)]


def _place(sent: list[Any]) -> Place:
    return Place(sent[0], Box(*sent[1:]))
