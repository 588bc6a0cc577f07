"""Downloads that are checked, retried and never left half written."""

import hashlib
import json
import logging
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import httpx

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.common.storage import replacing_file

logger = logging.getLogger(__name__)

MAX_BYTES = 2_000_000_000
RETRY_SECONDS = (1.0, 4.0, 15.0)
_LONGEST_WAIT_SECONDS = 120
_MAX_JSON_BYTES = 10_000_000

T = TypeVar("T")


class _WorthRetrying(Exception):
    def __init__(self, reason: str, wait_seconds: float = 0) -> None:
        super().__init__(reason)
        self.wait_seconds = wait_seconds


def download(url: str, target: Path, checksum: str | None = None) -> None:
    """Save `url` as `target`. `checksum` is written like "md5:..." or "sha256:..."."""
    algorithm, _, expected = (checksum or "sha256:").lower().partition(":")
    if algorithm not in hashlib.algorithms_guaranteed:
        raise WildtextError(f"{url} comes with a checksum of an unknown kind: {checksum}")

    def is_intact(path: Path) -> bool:
        with path.open("rb") as file:
            digest = hashlib.file_digest(
                file, lambda: hashlib.new(algorithm, usedforsecurity=False)
            )
        return digest.hexdigest() == expected

    def save(response: httpx.Response) -> None:
        with replacing_file(target) as draft:
            with draft.open("wb") as file:
                _copy(response, file.write, MAX_BYTES, target.name)
            if expected and not is_intact(draft):
                raise _WorthRetrying(f"the file does not match its {algorithm} checksum")

    if not (expected and target.is_file() and is_intact(target)):
        _get(url, save)


def download_json(url: str) -> Any:
    def parse(response: httpx.Response) -> Any:
        body = bytearray()
        _copy(response, body.extend, _MAX_JSON_BYTES, "description")
        try:
            return json.loads(body)
        except (ValueError, RecursionError) as error:
            raise _WorthRetrying("the answer is not JSON") from error

    return _get(url, parse)


def _copy(response: httpx.Response, write: Callable[[bytes], Any], limit: int, name: str) -> None:
    length = response.headers.get("content-length", "")
    promised = int(length) if length.isdecimal() else 0
    too_large = WildtextError(f"{response.url} is larger than {limit:,} bytes")
    if promised > limit:
        raise too_large
    copied = 0
    with progress(None, name, total=promised or None, unit="B") as bar:
        bar.unit_scale = True
        for chunk in response.iter_bytes():
            copied += len(chunk)
            if copied > limit:
                raise too_large
            write(chunk)
            bar.update(response.num_bytes_downloaded - bar.n)


def _get(url: str, use: Callable[[httpx.Response], T]) -> T:
    waits = iter(RETRY_SECONDS)
    while True:
        try:
            return _get_once(url, use)
        except _WorthRetrying as failure:
            wait = next(waits, None)
            if wait is None:
                raise WildtextError(f"could not download {url}: {failure}") from failure
            wait = min(max(wait, failure.wait_seconds), _LONGEST_WAIT_SECONDS)
            logger.warning("%s; trying again in %g s", failure, wait)
            time.sleep(wait)


def _get_once(url: str, use: Callable[[httpx.Response], T]) -> T:
    # Zenodo turns away the default user agents of HTTP libraries.
    headers = {"User-Agent": f"wildtext/{version('wildtext')}"}
    try:
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=60) as reply:
            problem = f"the server answered {reply.status_code} {reply.reason_phrase}"
            if reply.status_code in (408, 429) or reply.is_server_error:
                asked = reply.headers.get("retry-after", "")
                raise _WorthRetrying(problem, int(asked) if asked.isdecimal() else 0)
            if not reply.is_success:
                raise WildtextError(f"could not download {url}: {problem}")
            return use(reply)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
        raise WildtextError(f"could not download {url}: {error}") from error
    except httpx.HTTPError as error:
        raise _WorthRetrying(
            f"the connection failed ({str(error) or type(error).__name__})"
        ) from error
