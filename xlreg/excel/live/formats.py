"""Gives a live sheet its described widths, styles, conditional formats and drop-down lists."""

import re
from functools import cached_property

import xlwings

from xlreg.buttons.open_sheets import without_overlaps
from xlreg.document.colours import RULE
from xlreg.excel.live.driver import ExcelDriver, cells
from xlreg.formula.addresses import Box
from xlreg.report.sheets.description import Renewal, Sheet, Style, box_of
from xlreg.report.sheets.panel import address
from xlreg.report.sheets.styles import P_VALUE

# In points.
_USUAL_HEIGHT = 15
_DECIMALS = re.compile(r"(?:#,##)?0\.(0+(?:E\+00|%)?)")


class Formatter:
    """The sheet must be active."""

    def __init__(self, driver: ExcelDriver, target: xlwings.Sheet, sheet: Sheet) -> None:
        self.driver, self.target, self.sheet = driver, target, sheet

    def clear(self, old: Renewal) -> None:
        for box in old.region:
            cells(self.target, box).clear_formats()
            cells(self.target, box).data_validation.delete()
        for box in old.merges:
            cells(self.target, box).row_height = _USUAL_HEIGHT

    def lay_out(self) -> None:
        for column, width in self.sheet.widths.items():
            cells(self.target, Box.sized(1, column)).column_width = min(width, 255)
        for row, height in self.sheet.heights.items():
            cells(self.target, Box.sized(row, 1)).row_height = min(height, 409)
        for box in self.sheet.merges:
            cells(self.target, box).merge()
        self.target.show_gridlines = False

    def set_up_page(self) -> None:
        """Excel refuses this on a PC that has no printer."""
        printing = self.sheet.printing
        self.target.page_setup.print_area = address(printing.area) if printing.area else ""
        self.driver.set_up_page(self.target, printing)

    def freeze(self) -> None:
        if rows := self.sheet.frozen_rows:
            self.driver.freeze_rows(rows)
        self.target.range("A1").select()

    def style(self) -> None:
        for each in without_overlaps(self.sheet.formats):
            target = cells(self.target, each.box)
            self._set_number_format(target, each.style)
            self._set_look(target, each.style)
            self._draw_borders(each.box, each.style)

    def highlight(self) -> None:
        # xlwings puts each new rule first.
        for each in reversed(self.sheet.highlights):
            style = each.style
            # A rule's format has no local form, and a misread mark would show 4.1 as 0.004.
            if style.number_format and self._decimal_mark != ".":
                continue
            condition = self._in_users_language(each.condition)
            # Excel reads a rule's references as seen from the active cell.
            cells(self.target, Box.sized(each.box.top, each.box.left)).select()
            rule = cells(self.target, each.box).conditional_formats.add_custom(
                condition,
                fill_color=style.fill,
                font_color=style.colour,
                font_bold=style.bold or None,
            )
            if style.number_format:
                self.driver.set_rule_format(rule, style.number_format)

    def add_dropdowns(self) -> None:
        for dropdown in self.sheet.dropdowns:
            cell = cells(self.target, Box.sized(dropdown.row, dropdown.column))
            cell.data_validation.set_list(cells(self.target, dropdown.choices))

    def _set_number_format(self, target: xlwings.Range, style: Style) -> None:
        if decimals := _DECIMALS.fullmatch(style.number_format or ""):
            # The local form leaves no doubt which mark Excel reads as the decimal one.
            self.driver.set_local_format(target, f"0{self._decimal_mark}{decimals[1]}")
        elif style.number_format == P_VALUE:
            self.driver.set_local_format(target, P_VALUE.replace(".", self._decimal_mark))
        elif style.number_format == "#,##0" and self._decimal_mark != ".":
            self.driver.set_local_format(target, "0")
        elif style.number_format and style.number_format != "General":
            self.driver.set_number_format(target, style.number_format)

    def _set_look(self, target: xlwings.Range, style: Style) -> None:
        if style.bold:
            target.font.bold = True
        if style.size:
            target.font.size = style.size
        if style.colour:
            target.font.color = style.colour
        if style.fill:
            target.color = style.fill
        if style.align:
            target.horizontal_alignment = style.align
        if style.wrap:
            target.wrap_text = True
            target.vertical_alignment = "top"

    def _draw_borders(self, box: Box, style: Style) -> None:
        sides = [f"edge_{side}" for side in style.borders]
        height, width = box.shape
        if height > 1 and {"top", "bottom"} & {*style.borders}:
            sides.append("inside_horizontal")
        if width > 1 and {"left", "right"} & {*style.borders}:
            sides.append("inside_vertical")
        for side in sides:
            cells(self.target, box).borders.set(side, line_style="continuous", color=RULE)

    @cached_property
    def _decimal_mark(self) -> str:
        return self._in_users_language("=1.5")[2]

    def _in_users_language(self, formula: str) -> str:
        """The formula translated by a spare cell, since conditional formats take no English."""
        spare = self._spare_cell
        try:
            spare.formula = formula
            return self.driver.local_formula(spare)
        finally:
            spare.clear()

    @cached_property
    def _spare_cell(self) -> xlwings.Range:
        boxes = [*map(box_of, self.sheet.contents), *(each.box for each in self.sheet.formats)]
        # The sheet may hold the user's cells too.
        right = max(self.target.used_range.last_cell.column, *(box.right for box in boxes))
        return cells(self.target, Box.sized(1, right + 1))
