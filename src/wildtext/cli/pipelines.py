"""The pipelines from the wildtext command, in a checkout or in any folder."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wildtext.cli.options import say
from wildtext.common.errors import WildtextError
from wildtext.workflow.project import PACKAGED_CONF, create_project, find_project

app = typer.Typer()

if TYPE_CHECKING:
    from wildtext.workflow.session import Session

Name = Annotated[
    str, typer.Argument(help="lotinsts, one of its stages, baselines, product_noise...")
]
Env = Annotated[str | None, typer.Option(help="sample (the default), public, real or paper.")]
Params = Annotated[str, typer.Option(help="Overrides, as key=value,group.key=value.")]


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
def init() -> None:
    """Make this folder a project, with a conf/ to edit, where `kedro` commands work too."""
    create_project(Path.cwd())
    say("Wrote conf/, src/, pyproject.toml, .gitignore and .telemetry. Next: wildtext run")


def _session(env: str | None, overrides: dict) -> "Session":
    import yaml

    project = find_project(Path.cwd())
    conf = project / "conf" if project else PACKAGED_CONF
    logs = (conf if (conf / "logging.yml").is_file() else PACKAGED_CONF) / "logging.yml"
    logging.disable(logging.INFO)  # Kedro announces its default logging when it is imported.
    from kedro.framework.project import configure_logging, configure_project, settings
    from kedro.framework.startup import bootstrap_project

    configure_logging(yaml.safe_load(logs.read_text(encoding="utf-8")))
    logging.disable(logging.NOTSET)
    if project:
        bootstrap_project(project)
    else:
        configure_project("wildtext")
    return settings.SESSION_CLASS.create(
        project or Path.cwd(), env=env, runtime_params=overrides, conf_source=str(conf)
    )


def _parse(params: str) -> dict:
    import click
    from kedro.framework.cli.project import run as kedro_run

    try:
        return kedro_run.make_context("run", ["--params", params]).params["params"]
    except click.ClickException as error:
        raise WildtextError(error.message) from error
