"""A made-up table, and a call of every catalog function on it."""

from xlreg import CellError
from xlreg.functions.catalog import FUNCTIONS

NA = CellError("#N/A")
# Columns A to E. Rows 4 and 7 have a gap.
TABLE = [
    ["größe", "x", "passed", "weight", "new"],
    [2.1, 1.0, False, 1.0, 2.5],
    [3.9, 2.0, True, 2.0, None],
    [5.0, None, False, 1.0, 7.0],
    [7.8, 4.0, False, 1.0, None],
    [10.3, 5.0, True, 3.0, None],
    [12.0, NA, True, 1.0, None],
    [14.4, 7.0, False, 1.0, None],
    [15.9, 8.0, True, 2.0, None],
    [18.2, 9.0, True, 1.0, None],
]


def column(letter, rows=TABLE):
    return [[row["ABCDE".index(letter)]] for row in rows]


def sample_call(name):
    """A formula that omits some arguments, and what the same call gives with no add-in."""
    new = ("[E2:E4]", column("E", TABLE[1:4]))
    y = "C" if name in ("REG_LOGIT", "REG_MULTINOMIAL", "REG_ORDINAL") else "A"
    known = {
        "known_y": (f"[{y}1:{y}10]", column(y)),
        "known_x": ("[B1:B10]", column("B")),
        "curve": ('"a*x^b"', "a*x^b"),
        "stats": ("True", True),
        "new_x": new,
        "new_y": new,
        "readings": ("[A2:A6]", column("A", TABLE[1:6])),
        "layout": ("[B2:B6]", column("B", TABLE[1:6])),
        "options": ('"model=linear"', "model=linear") if name == "REG_PLATE" else ("", None),
    }
    if name == "REG_MEANS":
        known["known_x"] = "[D1:D10]", column("D")
        known["options"] = '"categorical=1"', "categorical=1"
    if name == "REG_COX":
        # Not column A, which rises with x in every row.
        known |= {"known_y": ("[D1:D10]", column("D")), "options": ('"event=all"', "event=all")}
    given = [known.get(argument.name, ("", None)) for argument in FUNCTIONS[name].arguments]
    texts, values = zip(*given, strict=True)
    headless = FUNCTIONS[name](*values)
    assert not isinstance(headless[0][0], CellError)
    return f"{name}({','.join(texts).rstrip(',')})", headless
