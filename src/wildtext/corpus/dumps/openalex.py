"""OpenAlex works, old and new layouts, as JSON Lines or Parquet."""

import json
import re
from collections.abc import Iterator

import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.common.files import Piece, SourceFile, first_bytes, is_parquet, open_parquet
from wildtext.corpus.dumps import scanning

_WORK = json.dumps(
    {
        "authorships": [
            {
                "institutions": [
                    dict.fromkeys(("id", "ror", "display_name", "country_code"), "VARCHAR")
                ],
                "affiliations": [
                    {"raw_affiliation_string": "VARCHAR", "institution_ids": ["VARCHAR"]}
                ],
                "raw_affiliation_strings": ["VARCHAR"],
                "raw_affiliation_string": "VARCHAR",
            }
        ]
    }
)
_WORKS_A_BLOCK = 20_000
_PART = re.compile(r"(.*/works)/updated_date=[^/]*/[^/]*")


def snapshot_parts(files: list[SourceFile]) -> list[SourceFile]:
    """The works among a snapshot's files, which has other entities too, in several formats."""
    folders = {file: part[1] for file in files if (part := _PART.fullmatch(file.url))}
    if len(copies := sorted(set(folders.values()))) > 1:
        raise WildtextError(f"{' and '.join(copies)} each hold all the works; name one of them")
    return list(folders)


def holds_works(url: str) -> bool:
    if is_parquet(url):
        with open_parquet(url) as parquet:
            return "authorships" in parquet.schema_arrow.names
    start = first_bytes(url)
    return start.lstrip().startswith((b"{", b"[")) and b'"authorships"' in start


def scan_works(piece: Piece, by_ror: bool) -> Iterator[pa.Table]:
    """Count each author's (string, ids) rows, and list the institutions that the works describe.

    With `by_ror`, an institution goes by its ROR id wherever the work gives one.
    """
    if first_bytes(piece.url, 64).lstrip().startswith(b"["):
        raise WildtextError(f"{piece.url} is a JSON array; works must stand one to a line")
    if not is_parquet(piece.url):
        yield from scanning.scan_lines(piece, _scan_sql("line", by_ror))
        return
    with open_parquet(piece.url) as parquet:
        if "authorships" not in parquet.schema_arrow.names:
            raise WildtextError(f"{piece.url} has no authorships column, as OpenAlex works do")
        # Some exports keep nested columns as JSON text.
        nested = pa.types.is_nested(parquet.schema_arrow.field("authorships").type)
        authorships = "to_json(authorships)::VARCHAR" if nested else "authorships"
        line = f"""'{{"authorships":' || coalesce({authorships}, '[]') || '}}'"""
        with scanning.block_scanner(_scan_sql(line, by_ror)) as scan:
            for batch in parquet.iter_batches(_WORKS_A_BLOCK, columns=["authorships"]):
                yield scan(pa.table(batch))


def _scan_sql(line: str, by_ror: bool) -> str:
    """Recent works give each string its own ids. Old ones give an author one string for all."""
    key = "coalesce(nullif(known.ror, ''), known.id)" if by_ror else "known.id"
    return f"""
        WITH works AS MATERIALIZED (
            SELECT left(work, {scanning.SHOWN_CHARACTERS}) AS start,
                   try(json_transform(work, '{_WORK}')) AS parsed
            FROM (SELECT {line} AS work FROM lines) WHERE regexp_matches(work, '\\S')),
        authors AS (SELECT unnest(parsed.authorships, max_depth := 2) FROM works),
        strings AS (
            SELECT institutions, unnest(if(len(affiliations) > 0, affiliations, [{{
                raw_affiliation_string: coalesce(nullif(raw_affiliation_string, ''),
                                                 array_to_string(raw_affiliation_strings, '; ')),
                institution_ids: [known.id FOR known IN institutions]}}])) AS given
            FROM authors),
        mentions AS (
            SELECT given.raw_affiliation_string AS string,
                   array_to_string(list_sort(list_distinct([
                       coalesce([{key} FOR known IN institutions IF known.id = id][1], id)
                       FOR id IN given.institution_ids])), chr({ord(scanning.SEPARATOR)})) AS keys,
                   CASE WHEN coalesce(string, '') = '' THEN '{scanning.NO_STRING}'
                        WHEN coalesce(keys, '') = '' THEN '{scanning.NO_ID}'
                        ELSE '{scanning.LABELLED}' END AS kind
            FROM strings)
        SELECT kind, if(kind = '{scanning.LABELLED}', string, NULL) AS text,
               if(kind = '{scanning.LABELLED}', keys, NULL) AS ids,
               NULL::VARCHAR AS reason, count(*) AS count
        FROM mentions GROUP BY ALL
        UNION ALL
        SELECT '{scanning.MALFORMED}', start, NULL,
               if(parsed IS NULL, 'not valid JSON', 'no list of authorships'), 1
        FROM works WHERE parsed.authorships IS NULL
        UNION ALL
        SELECT DISTINCT '{scanning.INSTITUTION}', to_json(known)::VARCHAR, {key}, NULL, 0
        FROM (SELECT unnest(institutions) AS known FROM authors) WHERE known.id IS NOT NULL
    """
