"""Excel's COM object model, played by pyOpenVBA, under xlwings' own Windows engine.

So every xlwings call runs xlwings' real code. Cells, formulas and spills are pyOpenVBA's. What it
lacks, such as charts, is a `Part`, which only notes what is set. Both take no member that is
absent from Excel's type library.
"""

import ctypes
import importlib.util
import sys
from functools import cache, partial
from pathlib import Path
from unittest.mock import MagicMock, patch

import xlwings
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.formula._calc import registry, values
from pyopenvba.interpreter._inventory import members_of
from pyopenvba.interpreter._objects import VBAObject
from pyopenvba.interpreter._values import EMPTY, NOTHING, NULL, VBAArray, VBAErrorValue, VBAInt

from tests.excel.simulated_excel import ERROR_BASE, ERROR_NAMES, ComError
from xlreg.dates import day_zero
from xlreg.excel import udfs
from xlreg.functions.catalog import FUNCTIONS

_PYWIN32 = "pywintypes pythoncom win32api win32con win32gui win32process win32timezone win32com"
_MANUAL = xlwings.constants.Calculation.xlCalculationManual
_CODES = {name: ERROR_BASE + number for number, name in ERROR_NAMES.items()}
# The type of each member that is an object. Those with no type here are Office's, not Excel's.
_TYPES = {
    **{name: name for name in ("Chart", "ChartTitle", "AxisTitle", "TickLabels", "Legend")},
    **{"Font": "Font", "Interior": "Interior", "Format": "ChartFormat"},
    **dict.fromkeys(("Line", "Fill", "ForeColor")),
}


@cache
def windows_engine():
    """A copy of xlwings._xlwindows that needs no pywin32, and that does nothing at exit."""
    stubs = {name: MagicMock() for name in [*_PYWIN32.split(), "win32com.client"]}
    stubs["pywintypes"].com_error, stubs["pywintypes"].TimeType = ComError, MagicMock
    stubs["pythoncom"].__file__ = "pythoncom.dll"
    client = stubs["win32com.client"]
    client.CDispatch = client.CoClassBaseClass = client.DispatchBaseClass = MagicMock
    path = Path(xlwings.__file__).with_name("_xlwindows.py")
    spec = importlib.util.spec_from_file_location("xlwings._xlwindows", path)
    engine = importlib.util.module_from_spec(spec)
    dlls = {name: MagicMock() for name in ("oledll", "windll", "PyDLL")}
    with (
        patch.dict(sys.modules, stubs),
        patch.multiple(ctypes, create=True, **dlls),
        patch("atexit.register"),
    ):
        spec.loader.exec_module(engine)
    return engine


def worksheet_functions():
    """The UDFs, for pyOpenVBA's formula engine, whose cells cannot call VBA."""
    kinds = (registry.A,)
    return {
        name: registry.Function(name, partial(_call_udf, name), kinds, 1, len(function.arguments))
        for name, function in FUNCTIONS.items()
    }


def _call_udf(name, context, *arguments):
    def sent(cell):
        if isinstance(cell, values.CellError):
            return _CODES[cell.code]
        return None if isinstance(cell, values.Empty) else cell

    def rows(value):
        return [list(map(sent, row)) for row in context.array_of(value).rows]

    def packed(value):
        if isinstance(value, values.Reference):
            areas = (rows(values.Reference.of(area)) for area in value.areas)
            return [[cells, len(cells), len(cells[0]), False, False] for cells in areas]
        return rows(value) if isinstance(value, values.Array) else sent(value)

    def received(cell):
        if not (isinstance(cell, str) and cell.startswith("#")):
            return cell
        return cell[1:] if cell.startswith("##") else values.CellError(ERROR_NAMES[int(cell[1:])])

    # The cells cannot call VBA, which would name the date system.
    result = getattr(udfs, name + ("_1904" if day_zero() else ""))(*map(packed, arguments))
    return values.Array([list(map(received, row)) for row in result])


class Part:
    def __init__(self, kind, **members):
        vars(self).update(members, kind=kind)

    def __getattr__(self, name):
        self._check(name)
        if name not in _TYPES:
            raise ComError(f"{self.kind}.{name} has no value")
        return vars(self).setdefault(name, Part(_TYPES[name]))

    def __setattr__(self, name, value):
        self._check(name)
        vars(self)[name] = value

    def _check(self, name):
        assert not self.kind or name.lower() in members_of(self.kind, "excel"), (self.kind, name)


class Parts(list):
    Count = property(len)

    def __call__(self, number):
        return self[number - 1]

    Item = __call__


class TickLabels(Part):
    def __init__(self, excel):
        super().__init__("TickLabels", excel=excel, _oleobj_=Dispatch(self))

    def __setattr__(self, name, value):
        if name == "NumberFormat" and (
            self.excel.locale != 1033 or "TickLabels" in self.excel.lacks
        ):
            raise ComError("Unable to set the NumberFormat property")
        super().__setattr__(name, value)


class ChartObjects(Parts):
    def __init__(self, excel):
        self.excel = excel

    def Add(self, left, top, width, height):
        series, hidden = Parts(), []
        axes = {kind: Part("Axis", TickLabels=TickLabels(self.excel)) for kind in (1, 2)}

        def new_series():
            look = Part("ChartFormat", Fill=Part(None, Solid=bool))
            series.append(Part("Series", Format=look, ErrorBar=MagicMock(), DataLabels=MagicMock()))

        def entry(number):
            return Part("LegendEntry", Delete=lambda: hidden.append(number))

        series.NewSeries = new_series
        chart = Part(
            "Chart",
            SetSourceData=lambda source, by: new_series(),
            SeriesCollection=lambda: series,
            Axes=lambda kind, group=1: axes[kind],
            Legend=Part("Legend", LegendEntries=entry, hidden=hidden),
            HasLegend=True,
            _oleobj_=MagicMock(),
        )
        frame = Part("ChartObject", Chart=chart, Left=left, Top=top, Width=width, Height=height)
        frame.Delete = partial(self.remove, frame)
        self.append(frame)
        return frame


class ComExcel:
    """Set `lacks` to play an older Excel, or one that refuses something."""

    def __init__(self, app):
        self.application = Com(self, app.application)
        self.lacks, self.answers, self.questions, self.links = set(), [], [], []
        self.charts, self.pages, self.breaks, self.rules = {}, {}, {}, Parts()
        # What Excel's own language makes of a formula.
        self.translate = str
        # The user's browser.
        self.browse = str
        # The language of Windows, in which FormulaArray and Names.Add read a formula: German.
        self.locale = 1031

    def member(self, owner, name):
        """What pyOpenVBA lacks, or None."""
        if name == "FormatConditions":
            conditions = Parts(self.rules)
            conditions.Add = partial(self._add_rule, owner, conditions)
            return conditions
        if name == "ChartObjects":
            return lambda: self.charts.setdefault(owner.Name, ChartObjects(self))
        if name == "PageSetup":
            return self.pages.setdefault(owner.Name, Part("PageSetup"))
        if (name, owner.target.vba_type_name) == ("Calculate", "Application"):
            return self._calculate
        if name == "HPageBreaks":
            return Part("HPageBreaks", Add=lambda cell: self.breaks[owner.Name].append(cell.Row))
        if name == "ResetAllPageBreaks":
            return lambda: self.breaks.update({owner.Name: []})
        if name == "SpecialCells":
            return partial(self._special_cells, owner)
        if name == "Date1904":
            return getattr(owner.target, "counts_from_1904", False)
        if name == "Top":
            return 15.0 * (owner.Row - 1)
        if name == "FormulaLocal":
            return self.translate(owner.Formula)
        return {
            "Hwnd": 1,
            "InputBox": self._input_box,
            "LinkSources": lambda kind: tuple(self.links) or None,
            "ChangeLink": self._change_link,
            "FollowHyperlink": self.browse,
        }.get(name)

    def _calculate(self):
        """In rounds, since pyOpenVBA takes many stale spills on one sheet for a circle."""
        application = self.application.target
        for book in application.workbooks_.books:
            stale = [
                (sheet.name, *at, cell.formula)
                for sheet in book.sheets_
                for at, cell in sheet.cells_.items()
                if cell.formula and cell.stale
            ]
            native = [each for each in stale if "REG_" not in each[-1]]
            with patch.object(application, "calculation", _MANUAL):
                for *place, _ in (*stale, *native, *native):
                    book.calculator.value_of(*place, force=True)

    def _special_cells(self, owner, Type, Value=None):
        if Type != xlwings.constants.CellType.xlCellTypeVisible:
            raise ComError("No cells were found.")
        return owner._get("SpecialCells", Type)

    def _add_rule(self, owner, conditions, Type, Formula1):
        seen_from = self.application.ActiveCell.Address
        rule = Part("FormatCondition", Formula1=Formula1, AppliesTo=owner, seen_from=seen_from)
        rule.SetFirstPriority = partial(conditions.insert, 0, rule)
        self.rules.insert(0, rule)
        return rule

    def _input_box(self, Prompt, Title, Default, Type):
        assert len(Prompt) <= 255
        self.questions.append((Prompt, Default))
        answer = self.answers.pop(0) if self.answers else False
        return Default if answer is None else answer

    def _change_link(self, old, new, kind):
        self.links[self.links.index(old)] = new


class Dispatch:
    """pywin32's PyIDispatch, whose Invoke names the language of a call."""

    def __init__(self, owner):
        self.owner = owner

    def GetIDsOfNames(self, name):
        return name

    def Invoke(self, name, locale, kind, wants_result, *arguments):
        with patch.object(self.owner.excel, "locale", locale):
            if kind == 4:
                return setattr(self.owner, name, *arguments)
            if kind == 2:
                assert wants_result
                return getattr(self.owner, name)
            assert kind == 1
            return getattr(self.owner, name)(*arguments)


class Com:
    """A pyOpenVBA object as pywin32 presents it."""

    def __init__(self, excel, target):
        vars(self).update(excel=excel, target=target)

    def __getattr__(self, name):
        if name in self.excel.lacks:
            raise ComError(f"Unknown name: {name}")
        if name == "_oleobj_":
            return Dispatch(self)
        if (self.target.vba_type_name, name) == ("Names", "Add"):
            self._need_english()
        if (own := self.excel.member(self, name)) is not None:
            assert name == "Hwnd" or name.lower() in members_of(self.target.vba_type_name, "excel")
            return own
        if name == "GetAddress":
            # pyOpenVBA cannot read back a reference that names its own workbook and sheet.
            return lambda *how: self._get("Address", *how).rpartition("!")[2]
        spec = self.target.vba_member(name)
        # pywin32's generated classes know a member by its exact case only.
        assert spec.name == name
        is_called = spec.kind == "method" or name in ("Range", "Item")
        return partial(self._get, name) if is_called else self._get(name)

    def __setattr__(self, name, value):
        if name == "Date1904":
            self.target.counts_from_1904 = value
            return
        # xlwings would try again for ever.
        assert name != "Formula2" or name not in self.excel.lacks
        if name == "FormulaArray":
            self._need_english()
        if name in self.excel.lacks or (name == "FormulaArray" and len(value) > 255):
            raise ComError(f"Unable to set the {name} property")
        assert self.target.vba_member(name).name == name
        try:
            self.target.vba_set(name, _to_vba(value))
        except VBARuntimeError as fault:
            raise ComError(str(fault)) from fault

    def __call__(self, *arguments):
        return self._get("Item", *arguments)

    def __iter__(self):
        return (self(number) for number in range(1, self.Count + 1))

    def _need_english(self):
        if self.excel.locale != 1033:
            raise ComError("The formula is not in the language of the call.")

    def _get(self, name, *arguments, **named):
        while arguments and arguments[-1] is None:
            arguments = arguments[:-1]
        try:
            named = {key: _to_vba(value) for key, value in named.items()}
            return self._from_vba(self.target.vba_get(name, list(map(_to_vba, arguments)), named))
        except VBARuntimeError as fault:
            raise ComError(str(fault)) from fault

    def _from_vba(self, value):
        if value is EMPTY or value is NOTHING or value is NULL:
            return None
        if isinstance(value, VBAArray):
            (top, bottom), _ = value.bounds
            items, height = tuple(map(self._from_vba, value.items)), bottom - top + 1
            return tuple(items[row::height] for row in range(height))
        if isinstance(value, VBAErrorValue):
            return ERROR_BASE + value.number
        if isinstance(value, VBAObject):
            return Com(self.excel, value)
        return int(value) if isinstance(value, VBAInt) else value


def _to_vba(value):
    if isinstance(value, list | tuple):
        items = [_to_vba(cell) for column in zip(*value, strict=True) for cell in column]
        return VBAArray([(1, len(value)), (1, len(value[0]))], items=items)
    if isinstance(value, Com):
        return value.target
    return VBAInt(value, "Long") if type(value) is int else value
