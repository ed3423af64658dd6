"""Functions that make references, or tell where one lies."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from xlreg.formula.addresses import Box, column_letters
from xlreg.formula.cells import REF, VALUE, Cell, CellError
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.parser import parse
from xlreg.formula.syntax import Call, Chain, Name, Node, RangeAddress, TablePart
from xlreg.workbook.book import SheetArea
from xlreg.workbook.builtins.declaring import Block, declare, require_count
from xlreg.workbook.errors import ErrorResult
from xlreg.workbook.evaluation.coercion import to_logical, to_text
from xlreg.workbook.evaluation.scope import Implementation, Mode, Scope
from xlreg.workbook.evaluation.values import Reference, Value, first_cell, shape_of, size_of

_NEEDS_QUOTES = r"^\d|[^\w.]"
_FIXINGS = {1: "${}${}", 2: "{}${}", 3: "${}{}", 4: "{}{}"}


def area_of(value: Value) -> SheetArea:
    if not isinstance(value, Reference):
        raise ErrorResult(value if isinstance(value, CellError) else VALUE)
    return value.area


def index(block: Block, row: int, *more: int) -> Value:
    """`more` is the column and the area. INDEX(x,2,) has a column, 0, and INDEX(x,2) has none."""
    pass_on_error(block)
    column, area = more[0] if more else 0, more[1] if more[1:] else 1
    if isinstance(block, Reference):
        if not 1 <= area <= len(block.areas):
            return REF
        block = Reference(block.areas[area - 1 : area])
    height, width = shape_of(block)
    if min(row, column) < 0:
        return VALUE
    if not more and height == 1:
        row, column = 1, row
    elif not more and width > 1 and isinstance(block, Reference):
        return REF
    if row > height or column > width:
        return REF
    part = Box(row or 1, column or 1, row or height, column or width)
    if isinstance(block, Reference):
        sheet, box = block.area
        top, left = box.top + part.top - 1, box.left + part.left - 1
        return Reference.to(sheet, Box.sized(top, left, *part.shape))
    return block[part.top - 1 : part.bottom, part.left - 1 : part.right]


def pass_on_error(block: Block) -> None:
    if isinstance(block, np.ndarray) and block.size == 1 and isinstance(block[0, 0], CellError):
        raise ErrorResult(block[0, 0])


def _offset(
    start: Value, down: int, across: int, height: int | None = None, width: int | None = None
) -> Value:
    sheet, box = area_of(start)
    top, bottom = _reach(box.top + down, box.shape[0] if height is None else height)
    left, right = _reach(box.left + across, box.shape[1] if width is None else width)
    moved = Box(top, left, bottom, right)
    return Reference.to(sheet, moved) if moved.is_on_sheet else REF


def _reach(start: int, length: int) -> tuple[int, int]:
    """A negative length reaches back from the start."""
    return (start, start + length - 1) if length >= 0 else (start + length + 1, start)


def _indirect(scope: Scope, nodes: Sequence[Node]) -> Value:
    require_count("INDIRECT", nodes, 1, 2)
    text, *style = (scope.one_value(scope.value(node)) for node in nodes)
    if size_of(text) > 1 or not all(to_logical(first_cell(each)) for each in style):
        raise CannotEvaluate("INDIRECT is supported only for one address in A1 style.")
    address = to_text(first_cell(text))
    try:
        node = parse(address)
    except CannotEvaluate:
        if "[" in address:
            raise
        return REF
    if isinstance(node, Name):
        # INDIRECT cannot reach a range that a name computes, as with OFFSET.
        definition = scope.run.book.definition(node.name, node.sheet or scope.run.sheet.name)
        if definition and not _is_address(parse(definition)):
            return REF
    if not _is_address(node):
        return REF
    # Text does not move when its formula is filled down.
    target = replace(scope, shift=(0, 0), variables={}).value(node)
    return target if isinstance(target, Reference) else REF


def _is_address(node: Node) -> bool:
    match node:
        case Chain(first, ((":", last),)):
            return _is_address(first) and _is_address(last)
        case Call("ANCHORARRAY", (anchor,)):
            return _is_address(anchor)
    return isinstance(node, RangeAddress | Name | TablePart)


def _address(
    row: int, column: int, fixing: int = 1, is_a1: bool = True, sheet: str | None = None
) -> Cell:
    if not is_a1:
        raise CannotEvaluate("ADDRESS is supported only in A1 style.")
    if not Box.sized(row, column).is_on_sheet or fixing not in _FIXINGS:
        return VALUE
    cell = _FIXINGS[fixing].format(column_letters(column), row)
    if sheet is None:
        return cell
    # Only here, so that a formula on a text file does not wait for openpyxl to load.
    from openpyxl.utils.cell import quote_sheetname

    return f"{quote_sheetname(sheet) if re.search(_NEEDS_QUOTES, sheet) else sheet}!{cell}"


def _spill(anchor: Value) -> Value:
    sheet, box = area_of(anchor)
    formula = sheet.formulas.get((box.top, box.left))
    return Reference.to(sheet, formula.box) if formula and box.shape == (1, 1) else REF


def _single(scope: Scope, nodes: Sequence[Node]) -> Value:
    require_count("@", nodes, 1, 1)
    value = scope.value(nodes[0])
    return scope.intersected(value) if isinstance(value, Reference) else first_cell(value)


def _numbering(name: str) -> Implementation:
    def function(scope: Scope, nodes: Sequence[Node]) -> Value:
        require_count(name, nodes, 0, 1)
        box = area_of(scope.value(nodes[0])).box if nodes else scope.own_cell()
        first, last = (box.top, box.bottom) if name == "ROW" else (box.left, box.right)
        if scope.mode is Mode.SINGLE:
            return float(first)
        return scope.run.memo.call(_numbers, first, last, name == "ROW")

    return function


def _numbers(first: int, last: int, is_column: bool) -> Value:
    numbers = np.arange(first, last + 1.0).astype(object)
    return numbers.reshape(-1, 1) if is_column else numbers.reshape(1, -1)


def _extent(axis: int) -> Callable[..., Value]:
    def body(block: Block) -> Cell:
        pass_on_error(block)
        is_union = isinstance(block, Reference) and len(block.areas) > 1
        return REF if is_union else float(shape_of(block)[axis])

    return body


FUNCTIONS = {
    "INDIRECT": _indirect,
    "SINGLE": _single,
    "ROW": _numbering("ROW"),
    "COLUMN": _numbering("COLUMN"),
} | declare(
    {
        "INDEX": index,
        "OFFSET": _offset,
        "ADDRESS": _address,
        "ANCHORARRAY": _spill,
        "ROWS": _extent(axis=0),
        "COLUMNS": _extent(axis=1),
    }
)
