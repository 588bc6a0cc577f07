"""Downloads the public PriceRunner set. `base_url` replaces its host with a mirror."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from wildtext.common.downloads import MAX_BYTES, download
from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file

UCI = "https://archive.ics.uci.edu"
PRICERUNNER_PATH = "/static/public/837/product+classification+and+clustering.zip"
PRICERUNNER_FILE = "pricerunner_aggregate.csv"


def fetch_pricerunner(folder: Path, base_url: str | None = None) -> Path:
    """Download UCI's PriceRunner titles. No checksum is published, so the zip's CRC serves."""
    url = (base_url or UCI).rstrip("/") + PRICERUNNER_PATH
    target = folder / PRICERUNNER_FILE
    with tempfile.TemporaryDirectory() as scratch:
        packed = Path(scratch) / "pricerunner.zip"
        download(url, packed, then=f"unzip it into {folder}")
        try:
            with zipfile.ZipFile(packed) as archive, replacing_file(target) as draft:
                if archive.getinfo(PRICERUNNER_FILE).file_size > MAX_BYTES:
                    raise WildtextError(f"{url} unpacks to more than {MAX_BYTES:,} bytes")
                with archive.open(PRICERUNNER_FILE) as member, draft.open("wb") as file:
                    shutil.copyfileobj(member, file)
        except (zipfile.BadZipFile, zlib.error, KeyError) as error:
            raise WildtextError(f"{url} is not an intact zip of {PRICERUNNER_FILE}") from error
    return target
