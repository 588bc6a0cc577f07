"""JSON from Crossref, DataCite, OpenAlex or the Lens, told apart record by record."""

from typing import TextIO

from wildtext.papers.formats import crossref, datacite, lens, openalex
from wildtext.papers.paper import Damage, Records
from wildtext.papers.syntax.objects import read_objects


def read(text: TextIO, start: bytes) -> Records:
    for found in read_objects(text, start):
        if isinstance(found, Damage):
            yield found
            continue
        where, record = found
        for source in (lens, openalex, datacite, crossref) if isinstance(record, dict) else ():
            if source.is_work(record):
                yield source.paper(record)
                break
        else:
            yield Damage(where, "it is no work of Crossref, DataCite, OpenAlex or the Lens")
