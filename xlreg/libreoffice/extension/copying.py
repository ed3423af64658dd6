"""Copies a sheet from one document to another, with what Calc's own copying gets wrong."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

_PAGE = (
    *("IsLandscape", "LeftMargin", "RightMargin", "TopMargin", "BottomMargin"),
    *("ScaleToPagesX", "ScaleToPagesY", "HeaderIsOn", "FooterIsOn", "RightPageFooterContent"),
)


def rename_styles(source: Any, target: Any) -> None:
    """Every .xlsx file's conditional styles get the same names, and the target's own would win."""
    theirs, ours = (each.StyleFamilies.getByName("CellStyles") for each in (target, source))
    free = (name for name in map("xlreg {}".format, count(1)) if not theirs.hasByName(name))
    for style in [each for each in ours if each.isUserDefined()]:
        style.Name = next(free)


def relink_charts(source: Any, target: Any, document: Any) -> None:
    """A copied chart whose cells are on another sheet is left with a table of its own."""
    for old, new in zip(source.Charts, target.Charts):
        provider = document.createInstance("com.sun.star.chart2.data.DataProvider")
        new.EmbeddedObject.attachDataProvider(provider)
        # That table has labels for the rows, though a scatter chart had none.
        for theirs, ours in zip(_x_axes(old), _x_axes(new)):
            scale = ours.ScaleData
            scale.Categories = theirs.ScaleData.Categories and scale.Categories
            ours.ScaleData = scale
        for original, copy in zip(_sequences(old), _sequences(new)):
            copy.Values = _same_cells(provider, original.Values)
            copy.Label = original.Label and _same_cells(provider, original.Label)


def _same_cells(provider: Any, sequence: Any) -> Any:
    copy = provider.createDataSequenceByRangeRepresentation(sequence.SourceRangeRepresentation)
    copy.Role = sequence.Role
    return copy


def copy_page_set_up(source: Any, target: Any, name: str) -> None:
    """A copied sheet has the document's own page style, and no print area."""
    old, new = (each.Sheets.getByName(name) for each in (source, target))
    styles, style = target.StyleFamilies.getByName("PageStyles"), f"xlreg {name}"
    if not styles.hasByName(style):
        styles.insertByName(style, target.createInstance("com.sun.star.style.PageStyle"))
    theirs = source.StyleFamilies.getByName("PageStyles").getByName(old.PageStyle)
    ours = styles.getByName(style)
    # The paper stays the user's own.
    sides = sorted((ours.Width, ours.Height), reverse=theirs.IsLandscape)
    ours.Width, ours.Height = sides
    for each in _PAGE:
        setattr(ours, each, getattr(theirs, each))
    # With no area at all, Calc would print nothing of the sheet.
    new.PageStyle, new.PrintAreas = style, old.PrintAreas or (new.RangeAddress,)
    new.TitleRows, new.PrintTitleRows = old.TitleRows, old.PrintTitleRows
    new.removeAllManualPageBreaks()
    for each in (each for each in old.RowPageBreaks if each.ManualBreak):
        new.Rows.getByIndex(each.Position).IsStartOfNewPage = True


def keep_charts_on_their_rows(source: Any, target: Any, shapes: list[Any]) -> None:
    """Rows follow the document's font, so a chart of its old height could cover the next cells."""
    for old, new in zip(source.DrawPage, shapes):
        first = last = old.Anchor.CellAddress.Row
        while _top(source, last) < old.Position.Y + old.Size.Height:
            last += 1
        corner, size = old.Position, old.Size
        corner.Y = _top(target, first)
        size.Height = min(size.Height, _top(target, last) - corner.Y)
        new.Anchor = target.getCellByPosition(old.Anchor.CellAddress.Column, first)
        new.Position, new.Size = corner, size
        # Calc sets the heights of rows again when it sees fit.
        new.ResizeWithCell = True


def _top(sheet: Any, row: int) -> int:
    return int(sheet.getCellByPosition(0, row).Position.Y)


def _sequences(chart: Any) -> Iterator[Any]:
    for system in chart.EmbeddedObject.FirstDiagram.CoordinateSystems:
        for kind in system.ChartTypes:
            for series in kind.DataSeries:
                # The copy holds them in another order.
                yield from sorted(series.DataSequences, key=lambda each: each.Values.Role)
                if series.ErrorBarY:
                    whiskers = series.ErrorBarY.DataSequences
                    yield from sorted(whiskers, key=lambda each: each.Values.Role)
    yield from filter(None, (axis.ScaleData.Categories for axis in _x_axes(chart)))


def _x_axes(chart: Any) -> list[Any]:
    systems = chart.EmbeddedObject.FirstDiagram.CoordinateSystems
    return [system.getAxisByDimension(0, 0) for system in systems]
