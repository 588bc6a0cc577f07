"""MAG's PaperAuthorAffiliations.txt: tab-separated, unquoted and without a header."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from wildtext.common.files import Piece, first_bytes
from wildtext.corpus.dumps import scanning

_MENTION_WIDTHS = (5, 6)


def mention_width(start: bytes) -> int | None:
    """The layout of PaperAuthorAffiliations.txt that most of a file's first lines have, if any."""
    rows = [line.split(b"\t") for line in start.split(b"\n") if line.strip()]
    widths = Counter(
        len(fields)
        for fields in rows
        if len(fields) in _MENTION_WIDTHS and fields[0].isdigit() and fields[1].isdigit()
    )
    return widths.most_common(1)[0][0] if 2 * widths.total() > len(rows) else None


def scan_mentions(piece: Piece) -> Iterator[pa.Table]:
    """Count the (string, id) rows in a piece of PaperAuthorAffiliations.txt."""
    width = mention_width(first_bytes(piece.url)) or _MENTION_WIDTHS[-1]
    # Count first, so that the checks run once for each distinct row.
    sql = f"""
        WITH counted AS (
            SELECT len(fields) AS width, fields[3] AS id, fields[-1] AS string,
                   if(width != {width}, left(line, {scanning.SHOWN_CHARACTERS}), NULL) AS start,
                   count(*) AS count
            FROM (SELECT line, string_split(line, chr(9)) AS fields FROM lines WHERE line != '')
            GROUP BY ALL)
        SELECT CASE WHEN width != {width} THEN width || ' columns, where the file has {width}'
                    WHEN NOT regexp_full_match(id, '[0-9]{{0,20}}')
                    THEN 'AffiliationId is not a number' END AS reason,
               CASE WHEN reason IS NOT NULL THEN '{scanning.MALFORMED}'
                    WHEN string = '' THEN '{scanning.NO_STRING}'
                    WHEN id = '' THEN '{scanning.NO_ID}'
                    ELSE '{scanning.LABELLED}' END AS kind,
               CASE WHEN width != {width} THEN start WHEN id != '' THEN string END AS text,
               CASE WHEN width = {width} THEN id END AS ids,
               count
        FROM counted
    """
    return scanning.scan_lines(piece, sql)
