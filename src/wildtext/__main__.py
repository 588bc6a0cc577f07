"""`python -m wildtext` is `kedro run` for a packaged project, as Kedro's habit has it."""

from pathlib import Path

from wildtext.workflow.project import configure_kedro

if __name__ == "__main__":
    configure_kedro(Path.cwd())
    from wildtext.cli.kedro import run

    run()
