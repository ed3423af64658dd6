"""What a cell can hold."""

from dataclasses import dataclass

# Excel fails on a returned array that holds longer text.
TEXT_LIMIT = 255


@dataclass(frozen=True, slots=True)
class CellError:
    """A real error value such as #N/A, as opposed to text that spells one."""

    code: str

    def __str__(self) -> str:
        return self.code

    def __repr__(self) -> str:
        return f"CellError({self.code!r})"


NA = CellError("#N/A")
NUM = CellError("#NUM!")
REF = CellError("#REF!")
VALUE = CellError("#VALUE!")
# Excel's first seven errors, in the order in which ERROR.TYPE numbers them.
ERROR_CODES = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")

Cell = float | int | bool | str | CellError | None
Grid = list[list[Cell]]


@dataclass(frozen=True)
class Areas:
    """A union of ranges, such as (A2:A9,C2:C9), passed as one argument."""

    ranges: tuple[object, ...]


def quoted(cell: object) -> str:
    """A cell as a message shows it."""
    if isinstance(cell, str):
        return f'"{cell if len(cell) <= 40 else cell[:39] + "…"}"'
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "a blank" if cell is None else str(cell)
