"""The command, put together."""

import gc
import io
import os
import sys
from typing import Annotated

import typer
from typer import Option

from textattack_probe import __version__
from textattack_probe.cli import commands
from textattack_probe.cli.exits import explain
from textattack_probe.cli.flags import as_command
from textattack_probe.options import REFERENCE_CLASSIFIER
from textattack_probe.utils.notices import one_line

app = typer.Typer(
    help="Find out how easily a text model is fooled, and defend it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"textattack-probe {__version__}")
        raise typer.Exit


@app.callback()
def _before_a_command(
    _: Annotated[bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    pass


app.command()(as_command(commands.check, configurable=True, model=REFERENCE_CLASSIFIER))
app.command()(as_command(commands.audit, model=REFERENCE_CLASSIFIER))
for function in (commands.report, commands.transfer, commands.export, commands.defend, commands.train):
    app.command()(as_command(function))


def main() -> None:
    """Exit with 0 when done, 1 when a gate failed, 2 on bad input, 3 when the run broke and 4 when inconclusive."""
    gc.set_threshold(20_000)  # At the usual 700, the imports spend a second looking for garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The model's own code may print any text too.
    try:
        app(prog_name="textattack-probe")
    except Exception as error:
        if os.environ.get("TEXTATTACK_PROBE_TRACEBACK"):
            import traceback

            traceback.print_exc()
        message, status = explain(error)
        print("textattack-probe:", one_line(message), file=sys.stderr)
        raise SystemExit(status) from None
