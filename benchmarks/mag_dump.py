"""Write a synthetic MAG dump of any size: python benchmarks/mag_dump.py FOLDER --rows 50000000

Class sizes follow Zipf's law, so the largest class has about a tenth of the strings. A third of
the strings are near-copies, repeats are heavy-tailed, and rows come in random order.
"""

import argparse
from pathlib import Path
from random import Random

import joblib
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.progress import progress
from wildtext.corpus.dumps.sample import FIRST_ID, write_affiliations
from wildtext.corpus.dumps.sample_names import Institution, invent_institutions, near_copy, spell

CLASSES = 25_000
STRINGS_A_ROW = 0.115
CHUNK = 500_000
UNLABELLED, WRONGLY_LABELLED, NEAR_COPIES = 0.2, 0.005, 1 / 3


def write_dump(folder: Path, rows: int, seed: int = 0, gzip: bool = False) -> Path:
    """Write both files, and return the path of PaperAuthorAffiliations.txt."""
    folder.mkdir(parents=True, exist_ok=True)
    institutions = invent_institutions(CLASSES, Random(seed))
    write_affiliations(folder, institutions)
    generator = np.random.default_rng(seed)
    ranks, texts = invent_strings(institutions, round(rows * STRINGS_A_ROW), generator)

    # Every string once, then repeats in which a few strings come very often.
    repeats = len(texts) * generator.random(rows - len(texts), np.float32) ** 3
    popular = generator.permutation(len(texts)).astype(np.int32)
    repeated = popular.take(repeats.astype(np.int32), mode="clip")
    picks = generator.permutation(np.concatenate([popular, repeated]))

    path = folder / f"PaperAuthorAffiliations.txt{'.gz' if gzip else ''}"
    with pa.output_stream(path) as stream:
        for start in progress(range(0, rows, CHUNK), "rows"):
            chosen = picks[start : start + CHUNK]
            stream.write(format_rows(start, ranks[chosen], texts.take(chosen), generator))
    return path


def invent_strings(
    institutions: list[Institution], count: int, generator: np.random.Generator
) -> tuple[np.ndarray, pa.Array]:
    shares = 1 / np.arange(1, len(institutions) + 1)
    ranks = np.sort(generator.choice(len(institutions), count, p=shares / shares.sum()))
    chunks = joblib.Parallel(n_jobs=-1)(
        joblib.delayed(spell_all)(institutions, chunk, int(generator.integers(2**62)))
        for chunk in np.array_split(ranks, count // CHUNK + 2)
    )
    return ranks, pa.concat_arrays(chunks)


def spell_all(institutions: list[Institution], ranks: np.ndarray, seed: int) -> pa.Array:
    random = Random(seed)
    texts: list[str] = []
    previous = None
    for rank in ranks.tolist():
        copied = rank == previous and random.random() < NEAR_COPIES
        texts.append(near_copy(texts[-1], random) if copied else spell(institutions[rank], random))
        previous = rank
    return pa.array(texts, pa.large_string())


def format_rows(
    first: int, ranks: np.ndarray, texts: pa.Array, generator: np.random.Generator
) -> pa.Buffer:
    """The six-column layout. Of the rows without an id, half have no string either."""
    size = len(ranks)
    numbers, chance = np.arange(first, first + size), generator.random(size)
    ranks = np.where(chance > 1 - WRONGLY_LABELLED, generator.integers(CLASSES, size=size), ranks)

    def column(values: np.ndarray) -> pa.Array:
        return pa.array(values).cast(pa.string())

    fields = (
        column(numbers // 3 + 10**9),
        column(generator.integers(10**9, 3 * 10**9, size)),
        pc.if_else(chance < UNLABELLED, "", column(ranks + FIRST_ID)),
        column(numbers % 3 + 1),
        "Firstname Lastname",
        pc.if_else(chance < UNLABELLED / 2, "", texts.cast(pa.string())),
    )
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*fields, "\t"), "", "\r\n")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--gzip", action="store_true")
    print(write_dump(**vars(parser.parse_args())))
