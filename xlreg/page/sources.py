"""The changes that bring another table, or read it anew. They need no table to begin with."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from xlreg.app.request import FileTable, PlateRequest
from xlreg.app.running import options_of
from xlreg.app.saved import read_saved
from xlreg.data.tables.table import NoTable
from xlreg.formula.addresses import LAST_ROW, Box
from xlreg.formula.cells import VALUE, quoted
from xlreg.functions.options import MODEL, NAMING
from xlreg.messages.notes import Refusal
from xlreg.messages.wording import numbered
from xlreg.options import HEADER
from xlreg.page.analysis import Analysis, Changed, FileName, options_in, with_options
from xlreg.page.columns import kind_of
from xlreg.page.files import MissingFile, Uploads
from xlreg.page.plate import as_plate, with_saved_plate
from xlreg.page.problems import OF_CELLS, REFUSALS, answer, message
from xlreg.page.proposal import names_down_the_side
from xlreg.page.setup import Setup
from xlreg.page.unknowns import amount_of_standards


class Sources(NamedTuple):
    """Each public method is an edit."""

    uploads: Uploads
    setup_of: Callable[[Analysis], Setup]

    def file(self, before: Analysis | None, sent: Sequence[str]) -> Changed:
        """Another file keeps the settings if it has the columns, as next month's will."""
        file = FileName(*sent)
        if before and before.file.key == file.key:
            is_sheet = file.key in self.uploads.sheets
            notice = message("The table has not changed.") if is_sheet else None
            return Changed(replace(before, file=file), notice)
        if before and before.y:
            with suppress(MissingFile, *REFUSALS):
                setup = self.setup_of(before)
                before = before if setup.question else replace(setup.settled(), x=setup.x or None)
            kept = self._on_sheet(replace(before, file=file, left_out=()))
            if self._has_columns(kept):
                text = f"The settings for {before.file.name} are kept."
                text += _caveats(before.box, before.left_out)
                return Changed(kept, message(text, answer("Start afresh", "file afresh")))
        return as_plate(file, self.uploads, before) or self.file_afresh(Analysis(file))

    def file_afresh(self, analysis: Analysis) -> Changed:
        """Starts on the sheet that has the longest table, among the first few."""
        analysis = Analysis(analysis.file)
        with suppress(*REFUSALS):
            names = self.uploads.sheet_names(analysis.file)
            tried = [replace(analysis, sheet=name) for name in names[:10] if names[1:]]
            analysis = max(tried, key=self._rows_of_figures, default=analysis)
        return self.afresh(analysis)

    def afresh(self, analysis: Analysis) -> Changed:
        """Forgets the columns and the model, but not where the table is or how it is read."""
        fresh = _only_reading(analysis)
        with suppress(*REFUSALS):
            setup = self.setup_of(fresh)
            table = setup.table
            if len(table.columns) > len(table.rows) + 1 and names_down_the_side(table):
                return self.turn(fresh)
            if len(setup.x) > 1 and (amount := amount_of_standards(setup)):
                fresh = replace(fresh, y=setup.y, x=[amount])
        return Changed(fresh)

    def turn(self, analysis: Analysis) -> Changed:
        """The reader finds values along rows when y is named down the side."""
        y = names_down_the_side(self.setup_of(analysis).table)[-1]
        return Changed(replace(_only_reading(analysis), y=y))

    def header(self, analysis: Analysis, row: int) -> Changed:
        """The range is left open below where it can be, so that it suits a longer table too."""
        setup = self.setup_of(analysis)
        table, page = setup.table, setup.found.page
        is_last = not table.below or row >= table.below.top
        own = table.box._replace(bottom=LAST_ROW if is_last else table.box.bottom)
        box = Box.named(analysis.box) if analysis.box else own
        moved = replace(analysis, box=box._replace(top=row).name)
        moved, _ = self.afresh(with_options(moved, {HEADER.name: "true"}))
        if self.setup_of(moved).table.header_row == row:
            return Changed(moved)
        # Among several rows of headings, the reader takes the one that has y.
        texts = (cell for cell in page.rows[row - page.corner[0]] if isinstance(cell, str))
        return Changed(replace(moved, y=next(texts)))

    def sheet(self, analysis: Analysis, name: str) -> Changed:
        return self._read_anew(replace(analysis, sheet=name, box=None, left_out=()))

    def range(self, analysis: Analysis, text: str) -> Changed:
        try:
            box = Box.named(text.strip()) if text.strip() else None
        except ValueError:
            raise Refusal(VALUE, f"{quoted(text)} is not a range such as A1:C40.") from None
        return self._read_anew(replace(analysis, box=box and box.name))

    def encoding(self, analysis: Analysis, name: str) -> Changed:
        return self._read_anew(replace(analysis, encoding=name or None))

    def reading(self, analysis: Analysis, name: str, value: str) -> Changed:
        return self._read_anew(with_options(analysis, {name: value}))

    def saved(self, analysis: Analysis, text: str) -> Changed:
        """The saved settings, on the table that is open. The paths that they hold are not used."""
        if isinstance(request := read_saved(text), PlateRequest):
            return with_saved_plate(analysis, request, self.uploads)
        table = request.table if isinstance(request.table, FileTable) else FileTable(Path())
        loaded = Analysis(
            analysis.file,
            sheet=table.sheet,
            box=table.box.name if table.box else None,
            encoding=table.encoding,
            y=request.y or None,
            more_y=request.more_y,
            x=request.x or None,
            weights=request.weights,
            model=options_of(request)[MODEL],
            predicting="forecast" if request.forecast else "values",
            periods=request.forecast or Analysis.periods,
        )
        options = options_in(request.options)
        options.pop(MODEL.name, None)
        loaded = self._on_sheet(with_options(loaded, options))
        text = f"The saved analysis is applied to {analysis.file.name}."
        text += _caveats(loaded.box, request.left_out)
        again = answer("Leave out the same rows", "rows", request.left_out, False)
        return Changed(loaded, message(text, again) if request.left_out else message(text))

    def _read_anew(self, analysis: Analysis) -> Changed:
        return Changed(analysis) if self._has_columns(analysis) else self.afresh(analysis)

    def _on_sheet(self, analysis: Analysis) -> Analysis:
        """Without its sheet if the file has none of that name, so that the columns are sought."""
        with suppress(*REFUSALS):
            if analysis.sheet in self.uploads.sheet_names(analysis.file):
                return analysis
        return replace(analysis, sheet=None)

    def _has_columns(self, analysis: Analysis) -> bool:
        try:
            setup = self.setup_of(analysis)
        except REFUSALS:
            return False
        roles = (analysis.options[each.name] for each in NAMING if each.name in analysis.options)
        names = [analysis.y or "", *analysis.more_y, *(analysis.x or ()), *roles]
        return not isinstance(setup.question, NoTable) and len(setup.known(names)) == len(names)

    def _rows_of_figures(self, analysis: Analysis) -> int:
        with suppress(*REFUSALS):
            table = self.setup_of(analysis).table
            kinds = list(map(kind_of, table.visible))
            return len(table.rows) * (len(kinds) > 1 and "numbers" in kinds)
        return 0


def _only_reading(analysis: Analysis) -> Analysis:
    """The analysis with only where its table is, and how that is read."""
    kept = {each.name for each in OF_CELLS}
    options = {name: value for name, value in analysis.options.items() if name in kept}
    return Analysis(analysis.file, analysis.sheet, analysis.box, analysis.encoding, options=options)


def _caveats(box: str | None, left_out: Sequence[int]) -> str:
    """What may not suit another table, since it goes by position."""
    text = ""
    if box and Box.named(box).bottom < LAST_ROW:
        text += f" Only the cells {box} are read, so check that they hold the whole table."
    if left_out:
        text += f" No row is left out now, since {numbered(left_out)} may hold other data here."
    return text


SOURCE_EDITS: dict[str, Callable[..., Changed]] = {
    "file": Sources.file,
    "file afresh": Sources.file_afresh,
    "afresh": Sources.afresh,
    "turn": Sources.turn,
    "header": Sources.header,
    "sheet": Sources.sheet,
    "range": Sources.range,
    "encoding": Sources.encoding,
    "reading": Sources.reading,
    "saved": Sources.saved,
}
