"""Where the default model lives."""

import os
from pathlib import Path

from platformdirs import user_data_path


def default_model_folder() -> Path:
    """The folder in WILDTEXT_MODEL, or else one among the user's application data."""
    return Path(os.environ.get("WILDTEXT_MODEL") or user_data_path("wildtext") / "ror")
