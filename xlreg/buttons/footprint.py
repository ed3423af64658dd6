"""What xlreg wrote on a sheet, in enough detail to tell it later from what the user did."""

import math
import zlib
from functools import reduce
from typing import Literal, NamedTuple

from xlreg.formula.addresses import Box
from xlreg.formula.cells import Grid
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Content, Formulas, Sheet, Values, box_of, chart_names

BlockKind = Literal["values", "input", "formulas", "array"]


class Checksum(NamedTuple):
    """Of cells' texts and numbers. Saving a file may round numbers, or change white space."""

    texts: int = 0
    numbers: float = 0.0

    @classmethod
    def of(cls, rows: Grid) -> "Checksum":
        cells = list(enumerate(cell for row in rows for cell in row))
        words = ((at, "".join(cell.split())) for at, cell in cells if isinstance(cell, str))
        text = "".join(f"{at}:{word}" for at, word in words if word)
        # On a log scale, so that a small number counts beside a large one.
        numbers = (
            (1 + math.asinh(cell) + math.atan(1e6 * cell)) * (2 + math.sin(at))
            for at, cell in cells
            if isinstance(cell, int | float)
        )
        return cls(zlib.crc32("".join(filter(str.isprintable, text)).encode()), math.fsum(numbers))

    def matches(self, other: "Checksum") -> bool:
        return self.texts == other.texts and abs(self.numbers - other.numbers) < 1e-8


class WrittenBlock(NamedTuple):
    box: Box
    kind: BlockKind
    checksum: Checksum


class Footprint(NamedTuple):
    blocks: list[WrittenBlock]
    merges: list[Box]
    # From A1 to the last cell with a value or a format.
    extent: Box
    charts: list[str]

    @classmethod
    def of(cls, sheet: Sheet) -> "Footprint":
        inputs = {each.box for each in sheet.formats if each.style.fill == styles.INPUT.fill}
        blocks = [_block(content, inputs) for content in sheet.contents]
        boxes = (each.box for group in (blocks, sheet.formats, sheet.highlights) for each in group)
        extent = reduce(Box.span, boxes, Box.sized(1, 1))
        return cls(blocks, sheet.merges, extent, chart_names(sheet))


def _block(content: Content, inputs: set[Box]) -> WrittenBlock:
    box = box_of(content)
    if not isinstance(content, Values):
        return WrittenBlock(
            box, "formulas" if isinstance(content, Formulas) else "array", Checksum()
        )
    if box in inputs:
        return WrittenBlock(box, "input", Checksum())
    return WrittenBlock(box, "values", Checksum.of(content.rows))
