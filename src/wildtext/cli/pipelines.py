"""The pipelines from the wildtext command, in a checkout or in any folder."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wildtext.cli.options import say
from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.workflow.project import configure_kedro, create_project, sweeps_folder

app = typer.Typer()

if TYPE_CHECKING:
    from wildtext.workflow.session import Session

Name = Annotated[
    str, typer.Argument(help="lotinsts, one of its stages, baselines, product_noise...")
]
Env = Annotated[str | None, typer.Option(help="sample (the default), public, real, gpu or paper.")]
Params = Annotated[str, typer.Option(help="Overrides, as key=value,group.key=value.")]
_RUN_HELP = "A run's id or its first characters, its name, `last` or `previous`."


@app.command()
def run(pipeline: Name = "lotinsts", env: Env = None, params: Params = "") -> None:
    """Run a pipeline, with its outputs under data/ in this folder."""
    session = _session(env, _parse(params))
    with session:
        session.run(pipeline_names=[pipeline])


@app.command()
def stale(
    pipeline: Name = "lotinsts",
    env: Env = None,
    params: Params = "",
    rerun: Annotated[bool, typer.Option("--run", help="Then rerun only those.")] = False,
) -> None:
    """List the nodes whose parameters, inputs or code have changed since they last ran."""
    session = _session(env, _parse(params))
    with session:
        found = session.stale(pipeline)
        for node, reasons in found.items():
            typer.echo(f"{node:{max(map(len, found))}}  {'; '.join(reasons)}")
        if not found:
            say(f"Every node of {pipeline} is up to date.")
        elif rerun:
            session.refresh(pipeline)


@app.command()
def sweep(
    pipeline: Name,
    grid: Annotated[
        list[str], typer.Option(metavar="KEY=V1,V2", help="A parameter's values. Repeat for more.")
    ],
    env: Env = None,
    params: Params = "",
    test: Annotated[bool, typer.Option("--test", help="Show the test scores too.")] = False,
) -> None:
    """Run a pipeline at each combination of values, leaving the project's outputs as they are."""
    configure_kedro(Path.cwd())
    from wildtext.workflow import sweep as sweeps
    from wildtext.workflow.sweep_summary import head_against_tail, results_table

    points = sweeps.grid_points(grid)
    results = list(sweeps.sweep(pipeline, points, _parse(params), partial(_session, env)))
    typer.echo(results_table(results, test))
    if figure := head_against_tail(results):
        context = _session(env, {}).load_context()
        folder = sweeps_folder(context.project_path, context.config_loader.environment)
        with replacing_file(folder / "head_against_tail.png") as draft:
            figure.savefig(draft, format="png", dpi=130)
        say(f"Drew {folder / 'head_against_tail.png'}")
    if failed := sum(bool(result.failure) for result in results):
        raise WildtextError(f"{failed} of the {len(results)} points failed")


@app.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help=_RUN_HELP)],
    second: Annotated[str, typer.Argument(metavar="RUN", help="The run to set against it.")],
) -> None:
    """Show the parameters and scores in which two runs differ, with paired intervals."""
    project, _ = configure_kedro(Path.cwd())
    if not (os.environ.get("MLFLOW_TRACKING_URI") or (project / "mlflow.db").exists()):
        raise WildtextError("nothing has been run here yet: this folder has no mlflow.db")
    from wildtext.workflow.failures import one_line_failures
    from wildtext.workflow.tracking.comparing import compare_runs, find_run
    from wildtext.workflow.tracking.store import Store

    with one_line_failures():
        client = Store(project).client
        typer.echo(compare_runs(client, find_run(client, first), find_run(client, second)))


@app.command()
def prune(
    env: Env = None,
    keep: Annotated[int, typer.Option(min=1, help="The latest versions to keep of each.")] = 2,
    sweeps: Annotated[bool, typer.Option("--sweeps", help="The sweeps' outputs too.")] = False,
    delete: Annotated[bool, typer.Option("--delete", help="Delete what is listed.")] = False,
) -> None:
    """List the old versions of outputs that nothing kept was made from, to free their space."""
    context = _session(env, {}).load_context()
    from wildtext.workflow import pruning

    old = pruning.prune(context, keep, sweeps, delete)
    for name, (versions, size) in old.items():
        typer.echo(f"{name:{max(map(len, old))}}  {versions:4}  {size / 1e6:9,.1f} MB")
    versions, size = (sum(counts[place] for counts in old.values()) for place in (0, 1))
    total = f"{versions:,} old {'version' if versions == 1 else 'versions'}, {size / 1e6:,.1f} MB"
    if not old:
        say("Nothing is old enough to go.")
    else:
        say(f"Deleted {total}." if delete else f"{total}. Add --delete to remove them.")


@app.command()
def init() -> None:
    """Make this folder a project, with a conf/ to edit, where `kedro` commands work too."""
    create_project(Path.cwd())
    say("Wrote conf/, src/, pyproject.toml, .gitignore and .telemetry. Next: wildtext run")


def _session(env: str | None, overrides: dict) -> "Session":
    project, conf = configure_kedro(Path.cwd())
    from kedro.framework.project import settings

    return settings.SESSION_CLASS.create(
        project, env=env, runtime_params=overrides, conf_source=str(conf)
    )


def _parse(params: str) -> dict:
    import click
    from kedro.framework.cli.project import run as kedro_run

    try:
        return kedro_run.make_context("run", ["--params", params]).params["params"]
    except click.ClickException as error:
        raise WildtextError(error.message) from error
