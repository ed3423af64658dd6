"""The `xlreg` command."""

import gc
import importlib
import io
import signal
import sys

import click

COMMANDS = ("open", "fit", "eval", "check", "addin", "examples", "site")
# How a run is ended from outside, or by closing its terminal. Each system has only some.
_ENDINGS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


class Commands(click.Group):
    """Imports only the command that runs, since some load large libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # Modules last as long as the process, so the garbage collector need never look at them.
        gc.disable()
        try:
            command: click.Command = importlib.import_module(f"xlreg.cli.{cmd_name}").command
        finally:
            gc.freeze()
            gc.enable()
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="xlreg")
def xlreg() -> None:
    """Regression for spreadsheets: fit a table, run a formula, check saved workbooks."""


def _exit_on_signal(number: int, _: object) -> None:
    """Ends the run by an exception, so that its temporary files are removed."""
    # A hang-up often comes twice, and the second must not cut the removal short.
    for ending in _ENDINGS:
        signal.signal(ending, lambda *_: None)
    sys.exit(128 + number)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows has a code page that lacks letters such as χ.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    for ending in _ENDINGS:
        # Under nohup, the run is meant to outlast its terminal.
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, _exit_on_signal)
    try:
        xlreg(prog_name="xlreg")
    except Exception as fault:
        click.echo(f"Error: xlreg could not finish. {type(fault).__name__}: {fault}", err=True)
        sys.exit(2)
