"""Commands for bibliographic exports."""

import typer

app = typer.Typer()
