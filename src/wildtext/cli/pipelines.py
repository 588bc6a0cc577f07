"""The pipelines from the wildtext command, in a checkout or in any folder."""

import logging
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wildtext.cli.options import say
from wildtext.common.errors import WildtextError

app = typer.Typer()

if TYPE_CHECKING:
    from wildtext.workflow.session import Session

_PYPROJECT = """[tool.kedro]
package_name = "wildtext"
project_name = "wildtext"
kedro_init_version = "1.7.0"
source_dir = "."
"""

Name = Annotated[
    str, typer.Argument(help="lotinsts, one of its stages, baselines, product_noise...")
]
Env = Annotated[str | None, typer.Option(help="sample (the default), real or paper.")]
Params = Annotated[str, typer.Option(help="Overrides, as key=value,group.key=value.")]


@app.command()
def run(pipeline: Name = "lotinsts", env: Env = None, params: Params = "") -> None:
    """Run a pipeline, with its outputs under data/ in this folder."""
    session = _session(env, params)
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
    session = _session(env, params)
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
    files = {Path("pyproject.toml"): _PYPROJECT, Path(".telemetry"): "consent: false\n"}
    for path in (Path("conf"), *files):
        if path.exists():
            raise WildtextError(f"this folder already has {path}; use a new folder")
    shutil.copytree(_packaged_conf(), "conf", ignore=shutil.ignore_patterns("local"))
    Path("conf/local").mkdir()
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    say("Wrote conf/, pyproject.toml and .telemetry. Next: wildtext run")


def _session(env: str | None, params: str) -> "Session":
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
