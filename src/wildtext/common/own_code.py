"""Finds the code that a project's owner keeps in its src/wildtext/."""

import sys
from pathlib import Path


def own_folders() -> list[str]:
    """Each `wildtext` folder on `sys.path` that is not itself a copy of the package."""
    folders = (Path(entry, "wildtext") for entry in dict.fromkeys(sys.path))
    return [
        str(folder)
        for folder in folders
        if (folder / "pipelines").is_dir() and not (folder / "__init__.py").exists()
    ]
