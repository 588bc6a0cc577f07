"""Open a stored matcher of any format."""

from pathlib import Path

import pyarrow as pa

from wildtext.common import storage
from wildtext.common.errors import WildtextError
from wildtext.matcher.migration import migrate
from wildtext.matcher.model.stored import FORMAT_VERSION, KIND, Artifacts, read_artifacts


def load_artifacts(folder: Path, is_default: bool = False) -> Artifacts:
    storage.restore_folder(folder)
    if is_default and not folder.exists():
        raise WildtextError(
            "there is no model yet; run `wildtext fetch ror`, or name a model with --model"
        )
    folder = _latest_version(folder)
    manifest = storage.read_manifest(folder, KIND, FORMAT_VERSION)
    read = read_artifacts if manifest["format_version"] == FORMAT_VERSION else migrate
    try:
        return read(folder, manifest)
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise WildtextError(f"{folder} is damaged ({error}); build the model again") from error


def _latest_version(folder: Path) -> Path:
    """A pipeline keeps each version in a folder of its own; their parent stands for the last."""
    if (folder / storage.MANIFEST).exists():
        return folder
    versions = sorted(folder.glob(f"[0-9]*/{folder.name}/{storage.MANIFEST}"))
    return versions[-1].parent if versions else folder
