"""The pipelines from the wildtext command, in a checkout or in any folder."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wildtext.cli.options import say
from wildtext.errors import WildtextError

if TYPE_CHECKING:
    from kedro.framework.session import KedroSession

app = typer.Typer()

Name = Annotated[
    str, typer.Argument(help="lotinsts, one of its stages, baselines, product_noise...")
]
Env = Annotated[str | None, typer.Option(help="sample (the default), real or paper.")]
Params = Annotated[str, typer.Option(help="Overrides, as key=value,group.key=value.")]


@app.command()
def run(pipeline: Name = "lotinsts", env: Env = None, params: Params = "") -> None:
    """Run a pipeline, with its outputs under data/ in this folder."""
    with _session(env, params) as session:
        session.run(pipeline_names=[pipeline])


@app.command()
def stale(
    pipeline: Name = "lotinsts",
    env: Env = None,
    params: Params = "",
    rerun: Annotated[bool, typer.Option("--run", help="Then rerun only those.")] = False,
) -> None:
    """List the nodes whose parameters, inputs or code have changed since they last ran."""
    with _session(env, params) as session:
        from wildtext.workflow.session import find_pipeline
        from wildtext.workflow.staleness import stale_nodes

        found = stale_nodes(find_pipeline(pipeline), session.load_context().catalog)
        for node, reasons in found.items():
            typer.echo(f"{node:{max(map(len, found))}}  {'; '.join(reasons)}")
        if not found:
            say(f"Every node of {pipeline} is up to date.")
        elif rerun:
            session.run(pipeline_names=[pipeline], only_missing_outputs=True)


@app.command()
def init() -> None:
    """Copy the pipelines' configuration to conf/ in this folder, to edit it."""
    if Path("conf").exists():
        raise WildtextError("this folder already has a conf/")
    shutil.copytree(_packaged_conf(), "conf")
    say("Wrote conf/, which `wildtext run` and `wildtext stale` now read in this folder.")


def _session(env: str | None, params: str) -> "KedroSession":
    import logging.config

    import yaml

    project = next(filter(_is_project, (Path.cwd(), *Path.cwd().parents)), Path.cwd())
    conf = project / "conf" if _is_project(project) else _packaged_conf()
    logging.disable(logging.INFO)  # Kedro announces its default logging when it is imported.
    from kedro.framework.project import configure_logging, configure_project, settings

    configure_logging(yaml.safe_load((conf / "logging.yml").read_text(encoding="utf-8")))
    logging.disable(logging.NOTSET)
    configure_project("wildtext")
    return settings.SESSION_CLASS.create(
        project, env=env, runtime_params=_parse(params), conf_source=str(conf)
    )


def _parse(params: str) -> dict:
    import click
    from kedro.framework.cli.project import run as kedro_run

    try:
        return kedro_run.make_context("run", ["--params", params]).params["params"]
    except click.ClickException as error:
        raise WildtextError(error.message) from error


def _is_project(folder: Path) -> bool:
    return (folder / "conf" / "base" / "catalog_evaluate.yml").is_file()


def _packaged_conf() -> Path:
    package = Path(__file__).parents[1]
    # A wheel holds a copy; an editable install reads the checkout's own.
    return package / "conf" if (package / "conf").is_dir() else package.parents[1] / "conf"
