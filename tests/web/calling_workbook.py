"""A stand-in workbook with what a custom function reads, and the calls that Excel would make."""

from types import SimpleNamespace

from tests.web.office_host import ExcelError
from xlreg.formula.addresses import LAST_ROW, Box, column_letters

KINDS = {str: "String", bool: "Boolean", dict: "Error", type(None): "Empty"}


def box_at(address):
    first, _, last = address.partition(":")
    return Box.named(f"{first}1:{last}{LAST_ROW}" if first.isalpha() else address)


def names_in(formulas):
    def item(name):
        return SimpleNamespace(Formula=formulas[name]) if name in formulas else None

    return SimpleNamespace(GetItemOrNullObject=item)


class Sheet:
    """Its cells are by row and column. An error is {"error": code}."""

    def __init__(self, name):
        self.name, self.cells, self.names, self.width, self.read = name, {}, {}, 0, []
        self.Names = names_in(self.names)

    def add(self, rows):
        """Puts rows in the next free columns, and returns their address."""
        left, self.width = self.width + 1, self.width + len(rows[0])
        for r, row in enumerate(rows, start=1):
            self.cells |= {(r, c): cell for c, cell in enumerate(row, left) if cell is not None}
        return f"{column_letters(left)}1:{column_letters(self.width)}{len(rows)}"

    def rows(self, box, blank, error):
        def passed(cell):
            return blank if cell is None else error(cell["error"]) if type(cell) is dict else cell

        return [
            [passed(self.cells.get((r, c))) for c in range(box.left, box.right + 1)]
            for r in range(box.top, box.bottom + 1)
        ]

    def passed(self, address, blank):
        """A range as a function gets it."""
        return self.rows(
            box_at(address), blank, lambda code: {"type": "CustomFunctionError", "code": code}
        )

    def GetRange(self, address):
        return SheetRange(self, box_at(address))


class SheetRange:
    def __init__(self, sheet, box):
        self.sheet, self.box = sheet, box
        self.RowIndex, self.RowCount = box.top - 1, box.shape[0]

    @property
    def Values(self):
        self.sheet.read.append(self.box)
        return self.Formulas

    @property
    def Formulas(self):
        return self.sheet.rows(self.box, "", str)

    @property
    def ValueTypes(self):
        rows = self.sheet.rows(self.box, None, lambda _: {})
        return [[KINDS.get(type(cell), "Double") for cell in row] for row in rows]

    def GetUsedRangeOrNullObject(self, _):
        used = [r for r, c in self.sheet.cells if self.box.overlap(Box.sized(r, c))]
        box = used and self.box._replace(top=min(used), bottom=max(used))
        return SheetRange(self.sheet, box) if box else None


class CallingWorkbook:
    def __init__(self):
        self.sheets, self.names, self.first_day_of_1904, self.date_lookups = {}, {}, 1462, 0
        self.Worksheets = self.Functions = self
        self.Names = names_in(self.names)

    def sheet(self, name):
        return self.sheets.setdefault(name, Sheet(name))

    def GetItem(self, name):
        if name not in self.sheets:
            raise ExcelError("ItemNotFound")
        return self.sheets[name]

    def Date(self, *day):
        assert day == (1904, 1, 1)
        self.date_lookups += 1
        if self.first_day_of_1904 is None:
            raise ExcelError("AccessDenied")
        return SimpleNamespace(Value=self.first_day_of_1904)
