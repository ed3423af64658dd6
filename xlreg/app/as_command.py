"""A request as an `xlreg fit` command."""

import re
import shlex
from collections.abc import Callable

from xlreg.app.request import FileTable, GivenRows, Request
from xlreg.formula.cells import VALUE
from xlreg.messages.notes import Refusal

# What no shell of Windows takes for anything but itself.
_PLAIN = re.compile(r"(?:--)?[A-Za-z][\w.:-]*(?<!:)|[1-9][0-9]{0,8}", re.ASCII)


def as_command(request: Request, shell: str = "posix") -> str:
    """The command, quoted for one of SHELLS. Refuses what it has no flags for."""
    table, new, test = request.table, request.new_rows, request.test_rows
    if not isinstance(table, FileTable) or isinstance(new, GivenRows):
        raise Refusal(VALUE, "A command needs its tables in files. Save them first.")
    if request.compare:
        raise Refusal(VALUE, "No command compares models. Use the formula REG_COMPARE.")
    if any(each and each != FileTable(each.path, encoding=table.encoding) for each in (new, test)):
        reason = "A command takes new rows from a whole file, in the encoding of the first."
        raise Refusal(VALUE, reason)
    flags = [
        ("--sheet", table.sheet),
        ("--range", table.box and table.box.name),
        ("--encoding", table.encoding),
        *(("--y", name) for name in (request.y, *request.more_y)),
        *(("--x", name) for name in request.x),
        ("--weights", request.weights),
        ("--model", request.model),
        ("--options", request.options or None),
        *(("--leave-out", row) for row in request.left_out),
        ("--predict", new and new.path),
        *(("--id", name) for name in request.ids if new),
        ("--forecast", request.forecast),
        ("--test", test and test.path),
    ]
    words = [str(word) for flag in flags if flag[1] is not None for word in flag]
    # A name that starts with a hyphen would be taken for a flag.
    path = f"./{table.path}" if str(table.path).startswith("-") else str(table.path)
    return " ".join(map(SHELLS[shell], ["xlreg", "fit", path, *words]))


def _for_powershell(word: str) -> str:
    # Its versions 5 and 7 pass these on to a program differently.
    if '"' in word or word.endswith("\\") or not word:
        reason = "PowerShell cannot pass on a quotation mark or a last \\. Use Command Prompt."
        raise Refusal(VALUE, reason)
    return word if _PLAIN.fullmatch(word) else "'" + re.sub("(['‘-‛])", r"\1\1", word) + "'"


def _for_command_prompt(word: str) -> str:
    # %NAME% is replaced even within quotation marks.
    if re.search(r"[\r\n]|%[\w()]+(?::.*)?%", word):
        reason = (
            "Command Prompt would change a name that has two % or a line break. Use PowerShell."
        )
        raise Refusal(VALUE, reason)
    # A backslash before a quotation mark would escape it.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return word if _PLAIN.fullmatch(word) else f'"{escaped}"'


SHELLS: dict[str, Callable[[str], str]] = {
    "posix": shlex.quote,
    "powershell": _for_powershell,
    "cmd": _for_command_prompt,
}
