"""Brings a report's sheets from a file into the document, as new sheets or in place of old ones.

A sheet's plan has its `name`, `is_hidden` and the names of its `charts`. To write it in place, the
plan also has the `old_charts`, the boxes of the `old` cells and `merges`, the `region` to cover,
the `columns` and `rows` to size, and the cells with `dropdowns`. Such a sheet is imported under
another name, copied from there, and removed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .copying import copy_page_set_up, keep_charts_on_their_rows, relink_charts, rename_styles

# Of com.sun.star.sheet.CellFlags: numbers, dates, text and formulas.
CONTENTS = 1 | 2 | 4 | 16


class SheetWriter:
    def __init__(self, source: Any, target: Any, plans: list[Any]) -> None:
        self.source, self.target, self.plans = source, target, plans
        self.sheets = target.Sheets
        self.imported: dict[str, Any] = {}

    @contextmanager
    def staged(self) -> Iterator[None]:
        """Imports every sheet, and removes them all again on a failure."""
        rename_styles(self.source, self.target)
        with ExitStack() as undoing:
            for plan in self.plans:
                at = self.sheets.importSheet(self.source, plan["name"], self.sheets.Count)
                self.imported[plan["name"]] = self.sheets.getByIndex(at)
                undoing.callback(self.sheets.removeByName, self.sheets.getByIndex(at).Name)
            for plan in self.plans:
                sheet = self.imported[plan["name"]]
                relink_charts(self.source.Sheets.getByName(plan["name"]), sheet, self.target)
                for shape, name in zip(sheet.DrawPage, plan["charts"]):
                    shape.Name = name
            yield
            undoing.pop_all()

    def replace_cells(self) -> None:
        """Covers the old sheets with the imported ones. Undo can take all of this back."""
        for plan in (each for each in self.plans if "old" in each):
            sheet, new = self.sheets.getByName(plan["name"]), self.imported[plan["name"]]
            comments = [(each.Position, each.String) for each in sheet.Annotations]
            for box in plan["merges"]:
                _cells(sheet, box).merge(False)
            for box in plan["old"]:
                _cells(sheet, box).clearContents(CONTENTS)
            for box in plan["region"]:
                corner = sheet.getCellByPosition(box[1] - 1, box[0] - 1)
                sheet.copyRange(corner.CellAddress, _cells(new, box).RangeAddress)
                # Where Calc refuses to copy, it raises nothing.
                if _cells(sheet, box).getDataArray() != _cells(new, box).getDataArray():
                    raise RuntimeError("Calc did not copy the cells.")
            for position, text in comments:
                sheet.Annotations.insertNew(position, text)

    def finish(self) -> None:
        for plan in self.plans:
            name = plan["name"]
            sheet, charts = self.sheets.getByName(name), list(self.imported[name].DrawPage)
            if "old" in plan:
                self._take_over(sheet, self.imported[name], plan)
                self.sheets.removeByName(self.imported[name].Name)
            if not plan["is_hidden"]:
                keep_charts_on_their_rows(self.source.Sheets.getByName(name), sheet, charts)
                copy_page_set_up(self.source, self.target, name)
            sheet.IsVisible = not plan["is_hidden"]

    def _take_over(self, sheet: Any, new: Any, plan: Any) -> None:
        """Gives the sheet the sizes, lists and charts of the imported one."""
        for at in plan["columns"]:
            sheet.Columns.getByIndex(at - 1).Width = new.Columns.getByIndex(at - 1).Width
        for at in plan["rows"]:
            sheet.Rows.getByIndex(at - 1).Height = new.Rows.getByIndex(at - 1).Height
        for box in plan["dropdowns"]:
            _cells(sheet, box).Validation = _cells(new, box).Validation
        to_remove = set(plan["old_charts"])
        for shape in list(sheet.DrawPage):
            if shape.Name in to_remove:
                to_remove.remove(shape.Name)
                sheet.DrawPage.remove(shape)
            elif shape.Name in plan["old_charts"] + plan["charts"]:
                # A copy that was made in Excel has its original's name.
                shape.Name = f"Copy of {shape.Name}"
        for shape in list(new.DrawPage):
            new.DrawPage.remove(shape)
            sheet.DrawPage.add(shape)


def _cells(sheet: Any, box: list[int]) -> Any:
    top, left, bottom, right = box
    return sheet.getCellRangeByPosition(left - 1, top - 1, right - 1, bottom - 1)
