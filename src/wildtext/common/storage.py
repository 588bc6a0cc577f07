"""Writes that a kill cannot leave half done, and the manifest of a stored model."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError

MANIFEST = "manifest.json"


@contextmanager
def replacing_file(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, which becomes `target` if the block succeeds."""
    draft = _draft_beside(target)
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder beside `target`, which becomes `target` if the block succeeds."""
    restore_folder(target)
    draft = _draft_beside(target)
    draft.mkdir()
    try:
        yield draft
        previous = _previous(target)
        shutil.rmtree(previous, ignore_errors=True)
        if target.exists():
            target.rename(previous)
        draft.rename(target)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def restore_folder(target: Path) -> None:
    """Put back the last good folder, if a kill fell between the two renames that replace it."""
    if not target.exists() and _previous(target).is_dir():
        _previous(target).rename(target)


def check_model_target(target: Path) -> None:
    """Refuse to replace anything but an empty folder or a stored model."""
    if target.is_file():
        raise WildtextError(f"{target} is a file; a model needs a folder")
    if target.is_dir() and any(target.iterdir()) and not _holds_a_model(target):
        raise WildtextError(f"{target} holds other files than a model; choose a new folder")


def write_manifest(folder: Path, kind: str, version: int, **details: Any) -> None:
    manifest = {"kind": kind, "format_version": version, **details}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_manifest(folder: Path, kind: str | None = None, version: int = 1) -> dict[str, Any]:
    """Read a model's manifest, checking that it is a `kind` of format `version` or older."""
    restore_folder(folder)
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        found_kind, found_version = manifest["kind"], int(manifest["format_version"])
    except (FileNotFoundError, NotADirectoryError) as error:
        raise WildtextError(f"{folder} is not a wildtext model: it has no {MANIFEST}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise WildtextError(f"{folder / MANIFEST} is damaged; build the model again") from error
    if kind is not None and found_kind != kind:
        raise WildtextError(f"{folder} holds a {found_kind} model, and this needs a {kind} model")
    if kind is not None and found_version > version:
        raise WildtextError(f"{folder} has format version {found_version}; upgrade wildtext")
    return manifest


def _holds_a_model(folder: Path) -> bool:
    try:
        read_manifest(folder)
    except WildtextError:
        return False
    return True


def _draft_beside(target: Path) -> Path:
    target = target.absolute()
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".draft-{secrets.token_hex(4)}-{target.name}")


def _previous(target: Path) -> Path:
    target = target.absolute()
    return target.with_name(f".previous-{target.name}")
