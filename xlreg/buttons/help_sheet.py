"""Help: a new workbook that lists the buttons, the functions and their options."""

from xlreg.buttons.host import Host
from xlreg.functions.catalog import FUNCTIONS
from xlreg.functions.function import Function
from xlreg.functions.options import OWNERS
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Style
from xlreg.report.sheets.panel import Pages


def show_help(host: Host) -> list[str]:
    panel = Pages(is_live=False).open("xlreg help")
    panel.title(
        "Help for xlreg",
        "Formulas follow your data. An error is explained by the button Explain."
        if host.has_formulas
        else "On a Mac the buttons write values. The functions need xlreg's Office add-in.",
    )
    panel.widths(1, [24, 70, 70])
    tables = [
        [["Button", "What it does", ""], *([each.label, each.tip, ""] for each in host.buttons)],
        [["Function", "What it does", "Arguments"], *map(_function_row, FUNCTIONS.values())],
        [
            ["Option", "What it does", "Values"],
            *([each.name, each.help, str(each.kind)] for each in OWNERS),
        ],
    ]
    top = 4
    for headings, *rows in tables:
        panel.values(top, 1, [[*headings]], styles.HEADING)
        panel.values(top + 1, 1, [[*row] for row in rows], Style(wrap=True))
        top += len(rows) + 2
    host.start_workbook()
    return host.write_sheets([panel.sheet])


def _function_row(function: Function) -> list[str]:
    names = (each.name if each.required else f"[{each.name}]" for each in function.arguments)
    return [function.name, function.summary, ", ".join(names)]
