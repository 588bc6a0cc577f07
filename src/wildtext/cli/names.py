"""Commands for your own labelled names."""

import typer

app = typer.Typer()
