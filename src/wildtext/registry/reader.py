"""Read a registry in any of the formats of `formats/`."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.registry.schema import Record, registry_table

MAX_RECORDS = 2_000_000

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, RuntimeError)
_MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError)


def read_registry(path: Path | str) -> pa.Table:
    """Read a ROR dump, OpenAlex institutions, MAG's Affiliations.txt or a table of ids and names.

    A folder is read as the parts of one registry. Of records with the same id, the last counts.
    """
    path = Path(path)
    if not path.exists():
        raise WildtextError(f"{path} does not exist")
    try:
        table = registry_table(progress(_records(path), "registry", unit=" records"))
    except _DAMAGE as error:
        raise WildtextError(f"{path} is damaged or cut short: {error}") from error
    except _MALFORMED as error:
        raise WildtextError(
            f"{path} is damaged or has a malformed record: {error!r:.200}"
        ) from error
    last_rows = {id: row for row, id in enumerate(table["id"].to_pylist())}
    if not last_rows:
        raise WildtextError(f"{path} holds no institutions")
    if None in last_rows or table["name"].null_count:
        raise WildtextError(f"{path} has a record without an id or a name")
    return table if len(last_rows) == len(table) else table.take(sorted(last_rows.values()))


def _records(path: Path) -> Iterator[Record]:
    # Imported here, since matching reads no registry and should start fast.
    from wildtext.common.files import list_files
    from wildtext.registry.formats import FORMATS
    from wildtext.registry.formats.source import open_source

    count = 0
    for file in [Path(file.url) for file in list_files(path)] if path.is_dir() else [path]:
        with open_source(file) as source:
            for record in next(records for read in FORMATS if (records := read(source))):
                if (count := count + 1) > MAX_RECORDS:
                    raise WildtextError(f"{path} has more than {MAX_RECORDS:,} records")
                yield record
