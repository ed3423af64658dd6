"""What the worker may ask of Calc while it serves an item of the menu."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from com.sun.star.beans import PropertyValue
from com.sun.star.lang import Locale

from .dialogs import show
from .document import Document
from .writing import CONTENTS, SheetWriter

# com.sun.star.sheet.FormulaResult.ERROR.
_ERRORS = 4


class Window(Document):
    def __init__(self, context: Any) -> None:
        self.context = context
        self.desktop = context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        super().__init__(self.desktop.getCurrentComponent())

    def show(self, text: str, default: str | None = None) -> str | None:
        return show(self.context, text, default)

    def sheet_names(self) -> list[str]:
        return list(self.model.Sheets.ElementNames)

    def is_locked(self, sheet: str | None) -> bool:
        """Whether the sheet cannot be changed, or with None, whether none can be added."""
        part = self.model if sheet is None else self.model.Sheets.getByName(sheet)
        return bool(self.model.isReadonly() or part.isProtected())

    def selected(self) -> list[list[Any]]:
        """No place at all if a chart or a shape is selected."""
        chosen = self.model.CurrentSelection
        if hasattr(chosen, "RangeAddresses"):
            return list(map(self._place, chosen))
        return [self._place(chosen)] if hasattr(chosen, "RangeAddress") else []

    def region(self, cell: list[Any]) -> list[Any]:
        cursor = self._whole(self._cells(cell))
        cursor.collapseToCurrentRegion()
        return self._place(cursor)

    def used(self, sheet: str) -> list[Any]:
        cursor = self.model.Sheets.getByName(sheet).createCursor()
        cursor.gotoStartOfUsedArea(False)
        cursor.gotoEndOfUsedArea(True)
        return self._place(cursor)

    def read(self, place: list[Any]) -> list[list[Any]]:
        """An error is a list of its code."""
        cells = self._cells(place)
        rows = [list(row) for row in cells.getDataArray()]
        for cell in cells.queryFormulaCells(_ERRORS).Cells:
            at = cell.CellAddress
            rows[at.Row + 1 - place[1]][at.Column + 1 - place[2]] = [cell.getError()]
        return rows

    def filled(self, place: list[Any]) -> list[list[Any]]:
        return list(map(self._place, self._cells(place).queryContentCells(CONTENTS)))

    def visible(self, place: list[Any]) -> list[list[Any]]:
        """The parts of the place that are neither hidden nor filtered out."""
        return list(map(self._place, self._cells(place).queryVisibleCells()))

    def number_format(self, cell: list[Any]) -> str:
        """In English, whatever the language of the cell."""
        formats, english = self.model.NumberFormats, Locale("en", "US", "")
        key = formats.getFormatForLocale(self._cells(cell).NumberFormat, english)
        return str(formats.getByKey(key).FormatString)

    def formula_at(self, cell: list[Any]) -> tuple[list[Any], str]:
        """The place and text of the formula that fills the cell. An array's is in braces."""
        target = self._cells(cell)
        text = target.Formula if target.Type.value == "FORMULA" else ""
        return self._place(self._whole(target)), text

    def try_formula(self, place: list[Any], text: str) -> list[list[Any]]:
        """What the text gives in place of the formula there, which is then put back."""
        corner = [*place[:3], *place[1:3]]
        own, was_modified = self._cells(corner).Formula, self.model.isModified()
        history, title = self.model.UndoManager, "Try a formula"
        try:
            with self._one_step(title):
                self._enter(place, text)
            return self.read(corner)
        finally:
            # Undo is exact, where the text has lost such things as a reference to a table.
            if self._undo(title):
                history.clearRedo()
            else:
                self._enter(place, own)
            self.model.setModified(was_modified)

    def replace_formulas(self, title: str, changes: list[Any]) -> None:
        """Each change is the old place, the new place and the new text."""
        with self._one_step(title):
            for old, new, text in changes:
                if old != new:
                    self._cells(old).clearContents(CONTENTS)
                self._enter(new, text)

    def write_sheets(self, path: str, plans: list[Any], formulas: list[Any]) -> None:
        """Copies sheets from the file, enters the formulas and shows the first sheet."""
        view, history = self.model.CurrentController, self.model.UndoManager
        with ExitStack() as ending:
            # Undo would take back the formulas alone, and leave a sheet that only looks live.
            if any("old" in plan for plan in plans):
                ending.callback(history.clear)
            else:
                history.lock()
                ending.callback(history.unlock)
            source = self._load(Path(path).as_uri(), Hidden=True)
            ending.callback(source.close, True)
            writer = SheetWriter(source, self.model, plans)
            with writer.staged(), self._undone_on_failure():
                writer.replace_cells()
                for place, text in formulas:
                    self._enter(place, text)
            writer.finish()
        dispatcher = self.context.ServiceManager.createInstance("com.sun.star.frame.DispatchHelper")
        for plan in (each for each in reversed(plans) if not each["is_hidden"]):
            view.setActiveSheet(self.model.Sheets.getByName(plan["name"]))
            view.setFirstVisibleRow(0)
            view.freezeAtPosition(0, plan["frozen_rows"])
            if "old" not in plan:
                dispatcher.executeDispatch(view.Frame, ".uno:ToggleSheetGrid", "", 0, ())

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        title = "Write a report"
        try:
            with self._one_step(title):
                yield
        except Exception:
            self._undo(title)
            raise

    def _undo(self, title: str) -> bool:
        """Undoes the last step if it has this title, and returns whether it did."""
        history = self.model.UndoManager
        if is_last := history.isUndoPossible() and history.getCurrentUndoActionTitle() == title:
            history.undo()
        return bool(is_last)

    def active_sheet(self) -> str:
        return str(self.model.CurrentController.ActiveSheet.Name)

    def entries(self, place: list[Any]) -> list[list[str]]:
        return list(map(list, self._cells(place).getFormulaArray()))

    def open(self, path: str, as_new: bool = False) -> None:
        """`as_new` makes an untitled copy."""
        self.model = self._load(Path(path).as_uri(), "_default", AsTemplate=as_new)

    def _load(self, url: str, frame: str = "_blank", **how: bool) -> Any:
        properties = tuple(PropertyValue(Name=name, Value=value) for name, value in how.items())
        return self.desktop.loadComponentFromURL(url, frame, 0, properties)

    def _enter(self, place: list[Any], text: str) -> None:
        if text.startswith("{"):
            self._cells(place).setArrayFormula(text[1:-1])
        else:
            self._cells(place).setFormula(text)

    @contextmanager
    def _one_step(self, title: str) -> Iterator[None]:
        """Makes the changes one step for Undo, and does not redraw the screen meanwhile."""
        with ExitStack() as ending:
            self.model.UndoManager.enterUndoContext(title)
            ending.callback(self.model.UndoManager.leaveUndoContext)
            self.model.addActionLock()
            ending.callback(self.model.removeActionLock)
            yield
