"""A stand-in workbook with what the pane reads and writes, as Microsoft's docs describe it.

Its formulas are calculated by xlreg's evaluator, so tests take their figures from elsewhere.
"""

from contextlib import suppress
from functools import reduce
from itertools import count, product
from types import SimpleNamespace

import numpy as np

from tests.web.office_host import ExcelError
from xlreg.formula.addresses import Box, cell_name
from xlreg.formula.cells import CellError
from xlreg.formula.errors import CannotEvaluate
from xlreg.workbook.book import Workbook, Worksheet
from xlreg.workbook.evaluator import Evaluator

KINDS = {str: "String", bool: "Boolean", CellError: "Error", type(None): "Empty"}
IDS = count(1)


def cells_in(box):
    return list(product(range(box.top, box.bottom + 1), range(box.left, box.right + 1)))


class Looks:
    """Takes any property or call, and keeps it."""

    def __init__(self):
        self.calls = {}

    def __getattr__(self, name):
        if name == "Id":
            raise AttributeError(name)
        return vars(self).setdefault(name, Looks())

    def __call__(self, *arguments):
        return self.calls.setdefault(repr(arguments), Looks())


class Member(Looks):
    def __init__(self, collection, name):
        super().__init__()
        self.collection, self.Name, self.Id = collection, name, f"{{{next(IDS)}}}"
        collection.items.append(self)

    def Delete(self):
        self.collection.items.remove(self)


class Collection:
    def __init__(self, add):
        self.items, self.Add = [], lambda *arguments: add(self, *arguments)

    def GetItem(self, key):
        for each in self.items:
            if key in (each.Name, each.Id):
                return each
        raise ExcelError("ItemNotFound")

    def GetItemAt(self, at):
        return self.items[at]

    def GetCount(self):
        return len(self.items)


class Series(Member):
    def __init__(self, collection, name, *_):
        super().__init__(collection, name)

    def SetValues(self, cells):
        self.y = cells

    def SetXAxisValues(self, cells):
        cells.sheet.book.allow("SetXAxisValues")
        self.x = cells


class Chart(Member):
    def __init__(self, collection, kind, cells, _):
        super().__init__(collection, "Chart 1")
        self.kind, self.Series = kind, Collection(Series)
        self.Series.Add("Series1").SetValues(cells)


class Sheet(Member):
    """Constants, formulas and results are by row and column. Arrays are those of a fixed size."""

    def __init__(self, book, name):
        book.allow(f"Add {name}")
        super().__init__(book.Worksheets, name)
        self.book, self.Charts, self.Visibility = book, Collection(Chart), "Visible"
        self.constants, self.formulas, self.results, self.spills = {}, {}, {}, {}
        self.formats, self.arrays, self.hidden_rows, self.hidden_columns = {}, [], set(), set()
        self.Protection = SimpleNamespace(Protected=False)

    def fill(self, corner, rows):
        top, left, *_ = Box.named(corner)
        for r, row in enumerate(rows, top):
            self.constants |= {(r, c): cell for c, cell in enumerate(row, left) if cell is not None}

    def value(self, at):
        return self.constants.get(at, self.results.get(at))

    @property
    def used(self):
        filled = [Box.sized(*at) for at in (*self.constants, *self.formulas, *self.results)]
        return reduce(Box.span, filled or [Box.sized(1, 1)])

    def rows(self):
        return SheetRange(self, self.used.span(Box.sized(1, 1))).grid(self.value)

    def GetRange(self, address):
        return SheetRange(self, Box.named(address))

    def GetUsedRange(self, values_only):
        assert values_only
        return SheetRange(self, self.used)

    def Activate(self):
        self.book.select(self.Name, "A1")


class SheetRange(Looks):
    Left = Top = 10.0

    def __init__(self, sheet, box):
        super().__init__()
        self.sheet, self.box = sheet, box
        cells = cell_name(box.top, box.left) if box.shape == (1, 1) else box.name
        self.Address = "'{}'!{}".format(sheet.Name.replace("'", "''"), cells)

    def grid(self, of):
        top, left, bottom, right = self.box
        return [[of((r, c)) for c in range(left, right + 1)] for r in range(top, bottom + 1)]

    def _shown(self, at):
        value = self.sheet.value(at)
        return "" if value is None else str(value) if type(value) is CellError else value

    def _entry(self, at):
        return self.sheet.formulas.get(at, self._shown(at) if at in self.sheet.constants else "")

    def _enter(self, rows):
        assert (len(rows), len(rows[0])) == self.box.shape
        self.sheet.book.allow(f"Write {self.sheet.Name}")
        self.Clear("Contents")
        for at, cell in zip(cells_in(self.box), (c for row in rows for c in row), strict=True):
            if not isinstance(cell, str):
                self.sheet.constants[at] = cell if type(cell) is bool else float(cell)
            elif cell.startswith("="):
                self.sheet.formulas[at] = cell
            elif cell:
                # Excel would read any other text as if it were typed.
                assert cell[0] in "'#", cell
                self.sheet.constants[at] = cell[1:] if cell[0] == "'" else CellError(cell)

    def _format(self, pattern):
        self.sheet.formats |= dict.fromkeys(cells_in(self.box), pattern)

    Values = property(lambda self: self.grid(self._shown), _enter)
    Formulas = property(lambda self: self.grid(self._entry), _enter)
    NumberFormat = property(
        lambda self: self.grid(lambda at: self.sheet.formats.get(at, "General")), _format
    )

    @property
    def ValueTypes(self):
        return self.grid(lambda at: KINDS.get(type(self.sheet.value(at)), "Double"))

    def Clear(self, what):
        sheet, box = self.sheet, self.box
        if sheet.Protection.Protected:
            raise ExcelError("AccessDenied")
        if what == "Formats":
            return self._format("General")
        if any(box.overlap(each) not in (None, each) for each in sheet.arrays):
            raise ExcelError("InvalidOperation")
        sheet.arrays = [each for each in sheet.arrays if not box.overlap(each)]
        for at in cells_in(box):
            sheet.constants.pop(at, None)
            if sheet.formulas.pop(at, None):
                for cell in cells_in(sheet.spills.pop(at, Box.sized(*at))):
                    sheet.results.pop(cell, None)
        return None

    def GetRowProperties(self, _):
        rows = range(self.box.top, self.box.bottom + 1)
        return [{"rowHidden": row in self.sheet.hidden_rows} for row in rows]

    def GetColumnProperties(self, _):
        columns = range(self.box.left, self.box.right + 1)
        return [{"columnHidden": at in self.sheet.hidden_columns} for at in columns]

    def GetSurroundingRegion(self):
        box = None
        grown = self.box
        while grown != box:
            box = grown
            near = Box(box.top - 1, box.left - 1, box.bottom + 1, box.right + 1)
            filled = (Box.sized(*at) for at in cells_in(near) if self.sheet.value(at) is not None)
            grown = reduce(Box.span, filled, box)
        return SheetRange(self.sheet, box)

    def GetSpillingToRangeOrNullObject(self):
        box = self.sheet.spills.get(self.box[:2])
        return box and SheetRange(self.sheet, box)

    def GetSpillParentOrNullObject(self):
        found = (at for at, box in self.sheet.spills.items() if box.overlap(self.box))
        return next((SheetRange(self.sheet, Box.sized(*at)) for at in found), None)

    def Calculate(self):
        self.sheet.book.recalculated.append(self.Address)


class PaneWorkbook(Looks):
    def __init__(self):
        super().__init__()
        self.Name, self.Application, self.Functions = "Shops.xlsx", self, self
        self.Worksheets = Collection(lambda _, name: Sheet(self, name))
        self.Worksheets.GetActiveWorksheet = lambda: self.selected[0].sheet
        self.counts_from_1904, self.recalculated, self.selected = False, [], []
        # Each is a step that Excel refuses, once.
        self.refusals = []

    def allow(self, step):
        if step in self.refusals:
            self.refusals.remove(step)
            raise ExcelError("GeneralException")

    def __getitem__(self, name):
        return self.Worksheets.GetItem(name)

    @property
    def names(self):
        return [sheet.Name for sheet in self.Worksheets.items]

    def select(self, sheet, *addresses):
        self.selected = [self[sheet].GetRange(each) for each in addresses]

    def GetSelectedRanges(self):
        areas = Collection(None)
        areas.items = self.selected
        return SimpleNamespace(Areas=areas)

    def GetActiveCell(self):
        return SheetRange(self.selected[0].sheet, Box.sized(*self.selected[0].box[:2]))

    def Date(self, *_):
        return SimpleNamespace(Value=0 if self.counts_from_1904 else 1462)

    def Calculate(self, _=None):
        results = None
        while results != (results := [each.results for each in self.Worksheets.items]):
            evaluator = Evaluator(self._saved())
            for sheet in self.Worksheets.items:
                sheet.results, sheet.spills = {}, {}
                for at, text in sheet.formulas.items():
                    with suppress(CannotEvaluate):
                        rows = evaluator.typed(evaluator.book.sheet(sheet.Name), text[1:]).cells
                        _spill(sheet, Box.sized(*at, *rows.shape), rows.ravel().tolist())

    def _saved(self):
        sheets = {
            each.Name: Worksheet.holding(each.Name, 1, 1, np.array(each.rows(), dtype=object))
            for each in self.Worksheets.items
        }
        return Workbook(list(sheets), sheets.get, counts_from_1904=self.counts_from_1904)


def _spill(sheet, box, values):
    first, *others = cells = cells_in(box)
    if any(at in sheet.constants or at in sheet.formulas for at in others):
        sheet.results[first] = CellError("#SPILL!")
        return
    sheet.results |= dict(zip(cells, values, strict=True))
    if others:
        sheet.spills[first] = box
