"""Where ROR and its benchmark live. `base_url` replaces a source's host with a mirror."""

from pathlib import Path

from wildtext.common.downloads import download, download_json
from wildtext.common.errors import WildtextError

ZENODO = "https://zenodo.org"
# The concept record, which redirects to ROR's latest release.
ROR_RECORD = "/api/records/6347574"

GITHUB = "https://raw.githubusercontent.com"
BENCHMARK_PATH = (
    "/ror-community/ror-api/99873252aa555ab09d12de799b6ed3b515e37cfb/rorapi/tests"
    "/tests_affiliations/data/dataset_affiliations_crossref_2024_02_19.json"
)
BENCHMARK_CHECKSUM = "sha256:4005a24bb6f1c9704edf51a7b228cd6d3ce04e17f1a53c87f53b6154148e39d7"


def fetch_ror(folder: Path, base_url: str | None = None) -> tuple[Path, str]:
    """Download the current ROR dump, unless it is there already. Returns it and its own name."""
    url = (base_url or ZENODO).rstrip("/") + ROR_RECORD
    record = download_json(url)
    try:
        dump = [file for file in record["files"] if file["key"].endswith(".zip")][-1]
        link, checksum = str(dump["links"]["self"]), str(dump["checksum"])
    except (LookupError, TypeError, AttributeError) as error:
        raise WildtextError(
            f"{url} lists no zip with a checksum; download the ROR dump yourself, "
            "then run: wildtext index DUMP.zip --out FOLDER"
        ) from error
    if base_url and link.startswith(f"{ZENODO}/"):
        link = base_url.rstrip("/") + link.removeprefix(ZENODO)
    target = folder / "ror-data.zip"
    download(link, target, checksum if ":" in checksum else f"md5:{checksum}")
    return target, dump["key"]


def fetch_benchmark(folder: Path, base_url: str | None = None) -> Path:
    """Download the affiliations that Crossref and ROR labelled in 2024."""
    target = folder / "crossref_2024.json"
    download((base_url or GITHUB).rstrip("/") + BENCHMARK_PATH, target, BENCHMARK_CHECKSUM)
    return target
