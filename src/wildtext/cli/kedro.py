"""`kedro run`, with Kedro's own options, but one line for a user's mistake."""

import atexit
import gc
from typing import Any

import click
from kedro.framework.cli.project import run as kedro_run

from wildtext.common.errors import WildtextError

cli = click.Group("wildtext")


@cli.command(params=kedro_run.params, help=kedro_run.help)
@click.pass_context
def run(context: click.Context, /, **options: Any) -> None:
    # Most of what a run loads lives to its end, so the collector would scan it in vain.
    gc.set_threshold(100_000, 50, 50)
    atexit.register(gc.freeze)
    if options["pipeline"] and not options["pipelines"]:
        # Kedro deprecates the singular, which is the command that this project promises.
        options.update(pipeline=None, pipelines=[options["pipeline"]])
    try:
        context.invoke(kedro_run, **options)
    except WildtextError as error:
        raise click.ClickException(" ".join(str(error).splitlines())) from error
