"""Excel as a Host, through the Office add-in's pane.

A button's action runs again from its start after each round of questions, as a call of a function
does. A write is a question too, and so is made once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from xlreg.app.request import SheetRange
from xlreg.buttons.catalog import BUTTONS
from xlreg.buttons.host import Host, HostError
from xlreg.buttons.open_sheets import NO_CELL_SELECTED
from xlreg.formula.addresses import Box, cell_name
from xlreg.formula.cells import Cell, CellError
from xlreg.formula.tokens import calls_add_in, renamed_calls
from xlreg.functions.function import FunctionCall
from xlreg.messages.notes import Refusal
from xlreg.report.sheets.description import Place, Renewal, Report, Sheet
from xlreg.web.office import links, plan, whiskers
from xlreg.web.office.formulas import called, returned_error
from xlreg.web.office.lookups import NO_DATE_SYSTEM, Lookups, at_once
from xlreg.web.office.workbook import WorkbookReader, place_at

_ANALYSE = (
    "Opens the selected table in a pane, where you choose what to explain, predict or forecast, "
    "and add the report to this workbook."
)
PANE_BUTTONS = [
    replace(each, tip=_ANALYSE) if each.id == "analyse" else each
    for each in BUTTONS
    if each.id in ("analyse", "refresh", "explain", "links")
]


class OfficeHost(WorkbookReader, Host):
    name = "office"
    program = "Excel"
    buttons = PANE_BUTTONS
    has_formulas = True

    def __init__(self, lookups: Lookups) -> None:
        super().__init__(lookups)
        self.told: list[str] = []
        self._added: list[str] = []

    def tell(self, message: str) -> None:
        self.told.append(message)

    def selection(self) -> list[Place]:
        if not (addresses := self.lookups.ask("selection")):
            raise HostError(NO_CELL_SELECTED)
        areas = list(map(place_at, addresses))
        if [area.box.shape for area in areas] == [(1, 1)]:
            areas = [self.region(areas[0])]
        sheet, used = areas[0].sheet, self.used(areas[0].sheet)
        return [Place(sheet, box) for area in areas if (box := area.box.overlap(used))]

    def region(self, cell: Place) -> Place:
        # Excel may give no region on a protected sheet.
        address = self.lookups.ask("region", *_named(cell))
        return place_at(address) if address else cell

    def formula_area(self, cell: Place) -> Box:
        parent, spill = at_once(lambda kind: self.answer(kind, *_named(cell)), ("parent", "spill"))
        if parent and not spill:
            spill = self.answer("spill", *_named(place_at(parent)))
        return place_at(spill).box if spill else cell.cell(0).box

    def day_zero(self) -> int:
        if (day := self.lookups.day_zero()) is None:
            raise HostError(NO_DATE_SYSTEM.format("try again"))
        return day

    def sheet_names(self) -> list[str]:
        return [*self.answer("sheets"), *self._added]

    def active_sheet(self) -> str:
        return str(self.answer("activeSheet"))

    def active_cell(self) -> tuple[str, Cell]:
        cell, anchor = self._active()
        [[entry]], [[shown]] = self.entries(anchor), self.read(cell)
        return entry if entry.startswith("=") else "", shown

    def recalculate_active_formula(self) -> list[FunctionCall]:
        formula, shown = self.active_cell()
        if not calls_add_in(formula):
            return []
        messages = self.answer("calls", *_named(self._active()[1]))
        is_bound = formula == renamed_calls(formula) and shown != CellError("#NAME?")
        if is_bound and not messages:
            raise HostError(
                "Excel did not call xlreg for this cell, so there is no fit to look at. If its "
                "result needs xlreg, enter the formula again, and then press Explain."
            )
        return [_as_returned(called(each)) for each in messages]

    def _active(self) -> tuple[Place, Place]:
        """The active cell, and the cell whose formula fills it."""
        if not (address := self.lookups.ask("activeCell")):
            raise HostError(NO_CELL_SELECTED)
        cell = place_at(address)
        return cell, Place(cell.sheet, self.formula_area(cell)).cell(0)

    def fix_links(self) -> int:
        count, remarks = links.enter_again(self)
        self.told += remarks
        return count

    def drawable(self, report: Report, is_live: bool) -> Report:
        whiskers.mark_ends(report, is_live)
        return report

    def write_sheets(self, sheets: Sequence[Sheet]) -> list[str]:
        return self.renew_sheets(sheets, {})

    def renew_sheets(self, sheets: Sequence[Sheet], old: Mapping[str, Renewal]) -> list[str]:
        outcome = self.change("write", lambda: plan.of(sheets, old, self))
        self._added += (each.name for each in sheets if each.name not in old)
        return plan.remarks(sheets, outcome)

    def ask(self, question: str, default: str) -> NoReturn:
        _no_such_button()

    def open_page(self, table: SheetRange) -> NoReturn:
        _no_such_button()

    def start_workbook(self) -> NoReturn:
        _no_such_button()

    def open_workbook(self, path: Path) -> NoReturn:
        _no_such_button()


def _no_such_button() -> NoReturn:
    raise HostError("The Office add-in cannot do this. Use the pane of Analyse.")


def _named(cell: Place) -> tuple[str, str]:
    return cell.sheet, cell_name(cell.box.top, cell.box.left)


def _as_returned(call: FunctionCall) -> FunctionCall:
    """The call with the error that its cell shows, since a custom function has fewer of them."""
    if not call.refusal:
        return call
    return call._replace(refusal=Refusal(returned_error(call.refusal.error), call.refusal.reason))
