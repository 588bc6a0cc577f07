"""Writes that a kill cannot leave half done, and the manifest of a stored model."""

import json
import logging
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import xxhash

from wildtext.common.errors import WildtextError

MANIFEST = "manifest.json"

_log = logging.getLogger(__name__)


@contextmanager
def replacing_file(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, which becomes `target` if the block succeeds."""
    target = target.resolve()
    draft = _hidden("draft", target)
    with only_writer(target):
        try:
            draft.unlink(missing_ok=True)
            if target.exists():
                draft.touch(mode=0o600)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            _replace_or_keep(draft, target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder beside `target`, which becomes `target` if the block succeeds.

    Where the new folder is a model, the files that the old model did not write are kept.
    """
    target = target.resolve()
    draft = _hidden("draft", target)
    with only_writer(target):
        _finish_replacing(target)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        if target.exists():
            # Private until it takes the target's mode. Windows ignores this, whereas
            # mkdir(0o700) would set an access list that locks colleagues out for good.
            draft.chmod(0o700)
        try:
            yield draft
            if target.exists():
                _check_room_for_users_files(target, draft)
                shutil.copymode(target, draft)
                _set_aside(target)
            draft.rename(target)
        finally:
            _finish_replacing(target)
            shutil.rmtree(draft, ignore_errors=True)


def restore_folder(target: Path) -> None:
    """Put back the last good folder, if a kill fell between the two renames that replace it."""
    target = target.resolve()
    if target.name and not target.exists() and _hidden("previous", target).is_dir():
        with only_writer(target):
            _finish_replacing(target)


def check_file_target(target: Path | None, others: Iterable[Path | str | None] = ()) -> None:
    """Refuse, before the work, a file that cannot be written or that the command uses otherwise.

    `others` are its inputs and other outputs. None as `target` is standard output.
    """
    if any(_is_same_file(target, other) for other in others if other):
        name = target or "the output"
        raise WildtextError(f"{name} is also an input or an output; write to another file")
    if target is None or is_stream(target):
        return
    if target.is_dir():
        raise WildtextError(f"{target} is a folder; name a file to write")
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise WildtextError(f"cannot write {target}: {folder} is not a writable folder")
    try:
        with suppress(FileNotFoundError):
            target.open("r+b").close()
    except PermissionError as error:
        raise WildtextError(f"{target} is read-only, or open in another program") from error


def is_stream(target: Path) -> bool:
    """A device or a named pipe is written to, not replaced."""
    return str(target) in ("-", "/dev/stdout") or target.is_char_device() or target.is_fifo()


def check_model_target(target: Path, kind: str) -> None:
    """Refuse to put a model anywhere but in a new or empty folder, or over one of its `kind`."""
    if target.is_file():
        raise WildtextError(f"{target} is a file; a model needs a folder")
    if not target.is_dir() or not any(target.iterdir()):
        return
    manifest = _manifest_in(target)
    if "format_version" not in manifest:
        raise WildtextError(f"{target} holds other files than a model; choose a new folder")
    if (found := manifest.get("kind")) != kind:
        raise WildtextError(f"{target} holds a model of another kind, {found}; choose a new folder")


def write_manifest(folder: Path, kind: str, version: int, **details: Any) -> None:
    """Describe the model in `folder`. Call it last, since it records every file's checksum."""
    files = {name: _checksum(folder / name) for name in _files_in(folder) if name != MANIFEST}
    text = json.dumps({"kind": kind, "format_version": version, **details, "files": files})
    manifest = json.loads(text)
    manifest["checksum"] = _manifest_checksum(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_manifest(folder: Path, kind: str | None = None, version: int = 1) -> dict[str, Any]:
    """A model's manifest, once the model is seen to be whole and a `kind` of at most `version`.

    The first release wrote no checksums, so its manifests have no "files".
    """
    restore_folder(folder)
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        found_kind, found_version = manifest["kind"], int(manifest["format_version"])
    except (FileNotFoundError, NotADirectoryError) as error:
        raise WildtextError(f"{folder} is not a wildtext model: it has no {MANIFEST}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, MANIFEST) from error
    if kind is not None and found_kind != kind:
        raise WildtextError(f"{folder} holds a {found_kind} model, and this needs a {kind} model")
    if kind is not None and found_version > version:
        raise WildtextError(f"{folder} has format version {found_version}; upgrade wildtext")
    if manifest.keys() & {"files", "checksum"}:
        if manifest.pop("checksum", None) != _manifest_checksum(manifest):
            raise _damaged(folder, MANIFEST)
        for name, checksum in manifest["files"].items():
            if not (folder / name).is_file() or _checksum(folder / name) != checksum:
                raise _damaged(folder, name)
    return manifest


def _is_same_file(target: Path | None, other: Path | str) -> bool:
    if target and not is_stream(target) and target.resolve() == Path(other).resolve():
        return True
    # Either side may be a link, or a redirection: `wildtext match - --out a.csv < a.csv`.
    with suppress(OSError, ValueError):
        written = os.fstat(sys.stdout.fileno()) if target is None else target.stat()
        read = os.fstat(sys.stdin.fileno()) if str(other) == "-" else Path(other).stat()
        return os.path.samestat(written, read) and stat.S_ISREG(read.st_mode)
    return False


def _replace_or_keep(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except PermissionError as error:  # Windows replaces no file that Excel has open
        names = (target.with_name(f"new-{number}-{target.name}") for number in count(1))
        kept = draft.rename(next(name for name in names if not name.exists()))
        raise WildtextError(
            f"{target} is open in another program, so the result is in {kept}"
        ) from error


def _damaged(folder: Path, name: str) -> WildtextError:
    return WildtextError(f"{folder / name} is damaged or missing; copy or build the model again")


def _checksum(path: Path) -> str:
    # XXH3 keeps pace with the disk, which matters since every load checks every file.
    digest = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(2**18):
            digest.update(block)
    return digest.hexdigest()


def _manifest_checksum(manifest: dict[str, Any]) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(manifest, sort_keys=True).encode())


def _manifest_in(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / MANIFEST).read_text(encoding="utf-8")))
    return {}


def _files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _check_room_for_users_files(old: Path, new: Path) -> None:
    if (written := _manifest_in(old).get("files")) is None:
        return
    for name in _manifest_in(new).get("files", ()):
        if name not in written and (old / name).exists():
            raise WildtextError(f"the new model would replace your {old / name}; move it first")


def _set_aside(target: Path) -> None:
    try:
        target.rename(_hidden("previous", target))
    except PermissionError as error:  # Windows moves no folder while a file in it is mapped
        raise WildtextError(
            f"{target} cannot be replaced; stop any program that uses it, or choose a new folder"
        ) from error


def _finish_replacing(target: Path) -> None:
    previous = _hidden("previous", target)
    if not previous.is_dir():
        return
    if not target.exists():
        previous.rename(target)
        return
    if (target / MANIFEST).exists():
        written = {previous / name for name in _manifest_in(previous).get("files", ())}
        _move_users_files(previous, target, written)
    shutil.rmtree(previous, ignore_errors=True)


def _move_users_files(old: Path, new: Path, written: set[Path]) -> None:
    for path in sorted(set(old.iterdir()) - written):
        moved = new / path.name
        if path.is_dir() and (moved.exists() or any(path in file.parents for file in written)):
            _move_users_files(path, moved, written)
        elif not moved.exists():
            new.mkdir(parents=True, exist_ok=True)
            path.rename(moved)


@contextmanager
def only_writer(target: Path) -> Iterator[None]:
    """Wait for any other writer of `target`. The system frees the lock of a killed one."""
    from filelock import FileLock, Timeout

    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(_hidden("lock", target))
    try:
        lock.acquire(timeout=2)
    except Timeout:
        _log.warning("waiting for another program, which is writing %s", target)
        lock.acquire()
    try:
        yield
    finally:
        # A waiting FileLock sees that its file has gone, and makes another. Windows refuses this.
        with suppress(OSError):
            _hidden("lock", target).unlink()
        lock.release()


def _hidden(role: str, target: Path) -> Path:
    return target.with_name(f".{role}-{target.name}")
