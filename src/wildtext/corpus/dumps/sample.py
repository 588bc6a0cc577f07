"""A synthetic dump in MAG's format: long-tailed, with OCR damage, markup and conflicts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from anyascii import anyascii
from pydantic import Field, PositiveInt

from wildtext.common.parameters import Parameters
from wildtext.corpus.dumps.sample_names import Institution, invent_institutions, near_copy, spell

FIRST_ID = 1000
_DUPLICATE_EVERY = 25
_JUNK = ("1", "-", "<br/>", "§", "see the list of members " * 12, "a b " * 40)


class Sample(Parameters):
    """The class of rank r has about 1/r of the largest class's strings."""

    institutions: int = Field(default=400, ge=2)
    largest_class: PositiveInt = 700


def write_sample(folder: Path, sample: Sample, seed: int) -> None:
    """Write Affiliations.txt and PaperAuthorAffiliations.txt into `folder`."""
    random = Random(seed)
    institutions = invent_institutions(sample.institutions, random)
    mentions = list(_mentions(institutions, sample.largest_class, random))
    random.shuffle(mentions)
    rows = [
        f"{number // 3 + 1}\t{random.randrange(10**9)}\t{id}\t{number % 3 + 1}\tA. Author\t{text}"
        for number, (id, text) in enumerate(mentions)
    ]
    rows += [row.rpartition("\t")[0] for row in random.sample(rows, len(rows) // 2000)]  # cut short
    _write_lines(folder / "PaperAuthorAffiliations.txt", rows)
    write_affiliations(folder, institutions)


def write_affiliations(folder: Path, institutions: Sequence[Institution]) -> None:
    """The 14-column layout. Some institutions stand twice, under two ids, as they do in MAG."""
    rows = [
        f"{id}\t{rank + 1}\t{anyascii(institution.name).lower()}\t{institution.name}\t\t\t\t0\t0\t0"
        f"\t{institution.country_code}\t\t\t2020-01-01"
        for rank, institution in enumerate(institutions)
        for id in _ids(rank, len(institutions))
    ]
    _write_lines(folder / "Affiliations.txt", rows)


def _ids(rank: int, institutions: int) -> list[int]:
    id = FIRST_ID + rank
    return [id] if rank % _DUPLICATE_EVERY else [id, id + institutions]


def _mentions(
    institutions: Sequence[Institution], largest_class: int, random: Random
) -> Iterator[tuple[int | str, str]]:
    for rank, institution in enumerate(institutions):
        ids = _ids(rank, len(institutions))
        for _ in range(max(1, round(largest_class / (rank + 1) * random.uniform(0.6, 1.4)))):
            text = spell(institution, random)
            while True:
                for _ in range(min(50, int(random.paretovariate(1.5)))):
                    yield random.choice(ids), text
                if random.random() < 0.03:
                    yield FIRST_ID + random.randrange(len(institutions)), text  # a conflict
                if random.random() < 0.55:
                    break
                text = near_copy(text, random)
            if random.random() < 0.3:
                yield "", random.choice(("", spell(institution, random)))
            if random.random() < 0.01:
                yield random.choice(ids), random.choice(_JUNK)


def _write_lines(path: Path, rows: Sequence[str]) -> None:
    path.write_text("".join(row + "\n" for row in rows), encoding="utf-8", newline="\r\n")
