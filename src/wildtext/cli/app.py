"""The `wildtext` command. Each subcommand imports its libraries only when it runs."""

import atexit
import gc
import logging
import signal
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from wildtext.cli import building, matching, names, papers, pipelines, products, reviewing, serving
from wildtext.cli.options import say
from wildtext.common.errors import WildtextError, install_advice
from wildtext.common.version import __version__


class _Commands(TyperGroup):
    """Refuses a repeated option, of which Typer would silently keep the last."""

    def resolve_command(self, context: Any, arguments: list[str]) -> Any:
        name, command, rest = super().resolve_command(context, arguments)
        if command is not None:
            own = command.context_class(command, context, name, **command.context_settings)
            _, _, given = command.make_parser(own).parse_args(list(rest))
            for option, times in Counter(given).items():
                if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                    own.fail(f"{option.opts[0]} takes one value, and was given {times}")
        return name, command, rest


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)
for commands in building, matching, names, papers, serving, pipelines:
    app.add_typer(commands.app)
products.app.add_typer(reviewing.app)
app.add_typer(products.app, name="products", cls=_Commands)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Match affiliations to institutions, and find wrong categories in a catalogue.

    To begin: `wildtext fetch ror`, then `wildtext match your-file.csv`.
    """
    if version:
        typer.echo(f"wildtext {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line, turning every mistake of the user's into one line."""
    if arguments is None:  # the process is ours, and most of what it loads lives to the end
        gc.set_threshold(100_000, 50, 50)
        atexit.register(gc.freeze)
    try:
        with _warnings_shown(), _tidy_when_terminated():
            status = app(args=arguments, prog_name="wildtext", standalone_mode=False)
    except WildtextError as error:
        _fail(str(error))
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):
            say(message)
            sys.exit(error.exit_code)
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "wildtext"
        _fail(f"{message} (see `{command} --help`)", error.exit_code)
    except ModuleNotFoundError as error:
        _fail(install_advice(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    sys.exit(status if isinstance(status, int) else 0)


def _fail(message: str, status: int = 1) -> NoReturn:
    say("error: " + " ".join(line.strip() for line in message.splitlines()))
    sys.exit(status)


@contextmanager
def _warnings_shown() -> Iterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("note: %(message)s"))
    handler.setLevel(logging.WARNING)
    logging.getLogger("wildtext").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("wildtext").removeHandler(handler)


@contextmanager
def _tidy_when_terminated() -> Iterator[None]:
    """Unwind on SIGTERM as on Ctrl-C, so that no draft of an output is left behind."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
