"""Works out how a sheet of a report is written again in place, around what the user did to it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlreg.buttons.footprint import Checksum, Footprint, WrittenBlock
from xlreg.buttons.host import Host, HostError
from xlreg.formula.addresses import Box, cell_name
from xlreg.formula.cells import Grid
from xlreg.report.sheets.description import (
    Content,
    Format,
    Formulas,
    Place,
    Renewal,
    Sheet,
    Spill,
    Style,
    Values,
    box_of,
)


class WouldLoseWork(Exception):
    """The sheet cannot be written again in place. The message says what the user did there."""


class SheetNow:
    """A sheet of a report as it stands, and which of its filled cells are the user's own."""

    def __init__(self, host: Host, name: str, old: Footprint) -> None:
        self.host, self.name, self.old = host, name, old
        used = Place(name, host.used(name).span(Box.sized(1, 1)))
        shape = old.extent.span(used.box).shape
        self.values, self.entries = np.full(shape, None), np.full(shape, "", dtype=object)
        self.values[_slices(used.box)] = np.array(host.read(used), dtype=object)
        self.entries[_slices(used.box)] = np.array(host.entries(used), dtype=object)
        # Excel shows no entry in the cells that a formula spills over.
        self.is_users = (self.entries != "") | (self.values != None)  # noqa: E711

    def renewal(self, sheet: Sheet) -> tuple[Sheet, Renewal]:
        """The new sheet less the cells that stay, and what gives way to it.

        Raises HostError for cells that the user can move out of its way, and else WouldLoseWork.
        """
        new, contents, kept = Footprint.of(sheet), [], []
        for block in self.old.blocks:
            content = self._content(block)
            if (content is None or block.kind == "input") and self._can_stay(block, new):
                kept.append(block.box)
            elif content is None:
                raise WouldLoseWork(f"You have changed {self._words(block.box)}.")
            else:
                contents.append(content)
        for box in (*map(box_of, contents), *kept):
            self.is_users[_slices(box)] = False
        self._refuse_cells_in_the_way([*(each.box for each in new.blocks), *new.merges])
        # Only a list has its headings frozen.
        if sheet.printing.heading_row == sheet.frozen_rows:
            self._refuse_filter()
            self._refuse_moved_rows(sheet)
        region = [self.old.extent.span(new.extent)]
        holes = [*kept, *self._users_cells(region[0])]
        for hole in holes:
            region = [part for box in region for part in box.outside(hole)]
        sheet = replace(
            sheet,
            contents=[each for each in sheet.contents if box_of(each) not in kept],
            formats=[*sheet.formats, *(Format(hole, Style()) for hole in holes)],
        )
        return sheet, Renewal(contents, self.old.merges, region, self.old.charts)

    def _content(self, block: WrittenBlock) -> Content | None:
        """The block as the host holds it, or None if the user has typed over it."""
        top, left, *_ = block.box
        box = Box.sized(top, left) if block.kind == "array" else block.box
        rows: Grid = self.values[_slices(box)].tolist()
        texts: list[str] = self.entries[_slices(box)].ravel().tolist()
        if block.kind == "input" or not any(texts):
            return Values(top, left, rows)
        if block.kind == "values":
            return Values(top, left, rows) if Checksum.of(rows).matches(block.checksum) else None
        if not all(text.startswith(("=", "{=")) for text in texts if text):
            return None
        if block.kind == "formulas":
            return Formulas(top, left, texts, [cell for (cell,) in rows])
        area = self.host.formula_area(Place(self.name, box))
        is_in_place = area[:2] == (top, left)
        return (
            Spill(top, left, texts[0], self.values[_slices(area)].tolist()) if is_in_place else None
        )

    def _can_stay(self, block: WrittenBlock, new: Footprint) -> bool:
        """Whether the new sheet has just what the user typed over, such as a title or an input."""
        return (
            block.kind in ("values", "input")
            and any(each[:2] == block[:2] and each[2].matches(block[2]) for each in new.blocks)
            and not any(map(block.box.overlap, new.merges))
            # Cells that an inserted row or a sort has moved are no edit to keep.
            and block.box.shape == (1, 1)
        )

    def _refuse_cells_in_the_way(self, needed: list[Box]) -> None:
        for box in needed:
            for cells in self._users_cells(box):
                raise HostError(
                    f"The report now needs {self._words(cells)}, where you have entered something. "
                    "Move that further to the right, and press Refresh again. Nothing has changed."
                )

    def _refuse_filter(self) -> None:
        """Excel would write to the rows of a filtered list out of their order."""
        if self.host.hidden(Place(self.name, self.old.extent)).rows:
            raise HostError(
                f"The sheet {self.name} has hidden rows. Clear its filter or unhide them, and "
                "press Refresh again."
            )

    def _refuse_moved_rows(self, sheet: Sheet) -> None:
        """A note beside a list must not come to stand beside another row."""
        first = next(each for each in sheet.contents if each.left == 1)
        labels = {} if isinstance(first, Formulas) else dict(enumerate(first.rows, first.top))
        for at in np.flatnonzero(self.is_users.any(axis=1)).tolist():
            is_typed = any(
                not text.startswith(("=", "{=")) for text in self.entries[at, self.is_users[at]]
            )
            before, after = [[self.values[at, 0]]], [labels.get(at + 1, [None])[:1]]
            is_listed = self.values[at, 0] is not None and not self.is_users[at, 0]
            if is_typed and is_listed and not Checksum.of(before).matches(Checksum.of(after)):
                raise WouldLoseWork(
                    f"You have written beside the rows of the sheet {self.name}, which would move."
                )

    def _users_cells(self, within: Box) -> Iterator[Box]:
        """In runs down each column."""
        cells = self.is_users[_slices(within)]
        for at in np.flatnonzero(cells.any(axis=0)).tolist():
            edges = np.flatnonzero(np.diff(cells[:, at], prepend=False, append=False)).tolist()
            for start, stop in zip(edges[::2], edges[1::2], strict=True):
                yield Box.sized(within.top + start, within.left + at, stop - start)

    def _words(self, box: Box) -> str:
        name = cell_name(box.top, box.left) if box.shape == (1, 1) else box.name
        return f"{name} of the sheet {self.name}"


def _slices(box: Box) -> tuple[slice, slice]:
    return slice(box.top - 1, box.bottom), slice(box.left - 1, box.right)
