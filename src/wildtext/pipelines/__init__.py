"""One Kedro pipeline a folder. Nodes import slow libraries late, as every command loads them."""

from pathlib import Path

from wildtext.common.own_code import own_folders


def find_own_pipelines() -> None:
    """Make the pipelines in a project's src/wildtext/pipelines/ importable from this package."""
    __path__[1:] = [str(Path(folder, "pipelines")) for folder in own_folders()]


find_own_pipelines()
