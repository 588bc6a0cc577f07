"""Downloads that are checked, retried and never left half written."""

import json
import tempfile
import time
from itertools import chain
from pathlib import Path
from typing import Any

import pooch
import requests

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.common.storage import replacing_file
from wildtext.common.version import __version__

MAX_BYTES = 2_000_000_000
_RETRIES = 3
_LONGEST_WAIT_SECONDS = 120


class _Refused(Exception):
    """A failure that trying again cannot mend. Pooch tries again after any other."""


def download(url: str, target: Path, checksum: str | None = None, then: str = "") -> None:
    """Save `url` as `target`, unless it is there. `checksum` is like "md5:..." or "sha256:...".

    `then` says what to do with a copy that was downloaded by hand, if `target` is no place for it.
    """
    then = then or f"save it as {target}"
    _fetch(url, target, checksum, f"download it by hand in a browser, and {then}")


def download_json(url: str) -> Any:
    by_hand = "open that address in a browser, and download the file that it lists by hand"
    with tempfile.TemporaryDirectory() as folder:
        _fetch(url, answer := Path(folder) / "description", None, by_hand)
        try:
            return json.loads(answer.read_bytes())
        except (ValueError, RecursionError) as error:
            raise WildtextError(f"the answer of {url} is not JSON; {by_hand}") from error


def _fetch(url: str, target: Path, checksum: str | None, by_hand: str) -> None:
    pooch.get_logger().setLevel("WARNING")
    try:
        if checksum and target.is_file() and pooch.hashes.hash_matches(target, checksum):
            return
        with replacing_file(target) as draft:
            draft.unlink(missing_ok=True)
            hashes, urls = {draft.name: checksum}, {draft.name: url}
            source = pooch.Pooch(draft.parent, "", hashes, urls, retry_if_failed=_RETRIES)
            source.fetch(draft.name, downloader=_save)
    except (_Refused, requests.RequestException) as error:
        is_cut = isinstance(error, requests.ConnectionError | requests.Timeout)
        problem = f"the connection failed ({type(error).__name__})" if is_cut else error
        raise WildtextError(f"could not download {url}: {problem}; {by_hand}") from error
    except ValueError as error:
        kind = str(checksum).partition(":")[0]
        raise WildtextError(f"{url} does not match its {kind} checksum; {by_hand}") from error


def _save(url: str, path: str, _: Any) -> None:
    """Pooch's own downloader has no limit of size, and does not wait when it is asked to."""
    # Zenodo turns away the default user agents of HTTP libraries.
    headers = {"User-Agent": f"wildtext/{__version__}"}
    with requests.get(url, headers=headers, stream=True, timeout=60) as reply:
        if not reply.ok:
            if (wait := reply.headers.get("Retry-After", "")).isdecimal():
                time.sleep(min(int(wait), _LONGEST_WAIT_SECONDS))
            is_busy = reply.status_code in (408, 429) or reply.status_code >= 500
            failure = requests.HTTPError if is_busy else _Refused
            raise failure(f"the server answered {reply.status_code} {reply.reason}")
        length = reply.headers.get("Content-Length", "")
        size = int(length) if length.isdecimal() else 0
        with Path(path).open("wb") as file, progress(None, "Downloading", size or None, "B") as bar:
            bar.unit_scale = True
            for chunk in chain([b""], reply.iter_content(2**16)):
                bar.update(file.write(chunk))
                if max(size, file.tell()) > MAX_BYTES:
                    raise _Refused(f"it is larger than {MAX_BYTES:,} bytes")
