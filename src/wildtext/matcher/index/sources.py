"""A registry's names and its examples, tokenized together, as the index is built from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.progress import progress
from wildtext.matcher.compiled.arrays import Indices, Ragged, groups_of, offsets_of
from wildtext.matcher.index.gazetteer import Gazetteer, find_places
from wildtext.matcher.index.locations import place_votes
from wildtext.matcher.index.native_names import initialisms, native_forms, with_unspaced_place
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.index.short_names import (
    by_city,
    person_initials,
    plain_forms,
    reworded,
    short_names,
    with_university_renamed,
)
from wildtext.matcher.text.tokens import MAX_CHARACTERS, Tokens, tokenize

MOST_EXAMPLES = 1000  # per record; more add little
_CHUNK = 20_000
_IS_ACRONYM = re.compile("[A-Z]{3,12}")
_BRACKETED_END = re.compile(r"\s*\([^()]*\)\s*$")


@dataclass(frozen=True)
class Sources:
    """One tokenized string for each (record, kind) pair; an example has the kind LEARNED."""

    words: list[str]
    tokens: Ragged
    record: Indices
    kind: Indices
    place_votes: pd.DataFrame
    initialisms: list[tuple[str, str]]  # of large parents with Cyrillic names, and those names

    @property
    def token_record(self) -> Indices:
        return self.record[groups_of(self.tokens.offsets)]


def example_pairs(registry: pa.Table, examples: pa.Table) -> pd.DataFrame:
    """A row for each distinct (text, record); ids that the registry lacks are left out."""
    ids = examples["ids"].combine_chunks()
    rows = pc.list_parent_indices(ids)
    pairs = pa.table(
        {
            "text": pc.utf8_normalize(examples["text"].take(rows), "NFC"),
            "record": pc.index_in(ids.flatten(), registry["id"].combine_chunks()),
        }
    )
    usable = pc.less_equal(pc.utf8_length(pairs["text"]), MAX_CHARACTERS)
    frame: pd.DataFrame = pairs.filter(usable).drop_null().to_pandas()
    return frame.drop_duplicates(ignore_index=True)


def read_names(registry: pa.Table, gazetteer: Gazetteer, replacements: Indices) -> Sources:
    """A withdrawn record's names go to its replacement, or are dropped for -1."""
    names = pd.DataFrame(_names(registry), columns=["record", "kind", "text"])
    is_replaced = replacements[names["record"]] != names["record"]
    names.loc[is_replaced & (names["kind"] < Kind.ALIAS), "kind"] = int(Kind.ALIAS)
    types = registry["types"].to_pylist()
    is_school, is_hospital, is_institute = (
        np.array([kind in own for own in types], bool)
        for kind in ("education", "healthcare", "facility")
    )
    cities = np.where(is_school | is_hospital | is_institute, registry["city"].to_numpy(), "")

    chunks, parts = _chunks(names, replacements), []
    # The loop also visits the chunks that it appends.
    for chunk in progress(iter(chunks), "reading names", unit=" batches"):
        part, tokens, places = _read(chunk, gazetteer)
        parts.append(part)
        record, kind = part.record, part.kind
        if (is_full := kind <= Kind.ALIAS).any():
            forms = chain(
                short_names(tokens, places, is_school[record] & (kind <= Kind.LABEL)),
                by_city(tokens, np.where(is_full, cities[record], "").tolist()),
                person_initials(tokens, (is_school | is_hospital)[record]),
            )
            derived = [(record[name], int(how), text) for name, how, text in forms if is_full[name]]
            chunks.append(pd.DataFrame(derived, columns=names.columns))
    return _joined(parts, initialisms(registry))


def with_examples(
    names: Sources, pairs: pd.DataFrame, gazetteer: Gazetteer, replacements: Indices
) -> Sources:
    if pairs.empty:
        return names
    chunks = _chunks(sample_examples(pairs).assign(kind=int(Kind.LEARNED)), replacements)
    read = progress(chunks, "reading examples", unit=" batches")
    return _joined([names, *(_read(chunk, gazetteer)[0] for chunk in read)], names.initialisms)


def _chunks(strings: pd.DataFrame, replacements: Indices) -> list[pd.DataFrame]:
    strings = strings.assign(record=replacements[strings["record"]])
    strings = strings[strings["record"] >= 0]
    return [strings[at : at + _CHUNK] for at in range(0, len(strings) or 1, _CHUNK)]


def _read(chunk: pd.DataFrame, gazetteer: Gazetteer) -> tuple[Sources, Tokens, Ragged]:
    """The strings as sources, with their tokens and the places in them."""
    record, kind = chunk["record"].to_numpy(np.int64), chunk["kind"].to_numpy(np.int64)
    tokens = tokenize(chunk["text"].tolist())
    places = find_places(gazetteer, tokens)
    rows, votes = Ragged(tokens.offsets, tokens.rows), place_votes(places, record, kind)
    return Sources(tokens.words, rows, record, kind, votes, []), tokens, places


def _joined(parts: list[Sources], initialisms: list[tuple[str, str]]) -> Sources:
    numbers: dict[str, int] = {}
    rows, words = np.concatenate([part.tokens.rows for part in parts]), []
    for part in parts:
        renumbered = [numbers.setdefault(word, len(numbers)) for word in part.words]
        words.append(np.array(renumbered, np.int32)[part.tokens.rows["word"]])
    rows["word"] = np.concatenate(words)
    return Sources(
        list(numbers),
        Ragged(offsets_of(np.concatenate([np.diff(part.tokens.offsets) for part in parts])), rows),
        np.concatenate([part.record for part in parts]),
        np.concatenate([part.kind for part in parts]),
        pd.concat([part.place_votes for part in parts]),
        initialisms,
    )


def sample_examples(pairs: pd.DataFrame) -> pd.DataFrame:
    """At most MOST_EXAMPLES of each record, chosen by hash, whatever the order of the rows."""
    draw = pd.util.hash_pandas_object(pairs["text"], index=False).to_numpy() >> np.uint64(1)
    pairs = pairs.assign(draw=draw.astype(np.int64)).sort_values(["record", "draw"])
    return pairs.groupby("record").head(MOST_EXAMPLES).drop(columns="draw")


def _names(registry: pa.Table) -> Iterator[tuple[int, int, str]]:
    columns = ("id", "name", "labels", "aliases", "acronyms", "types", "country", "parents")
    rows = registry.select(columns).to_pylist()
    called = {row["id"]: [row["name"], *row["labels"], *row["acronyms"]] for row in rows}
    universities = {
        name: names
        for row in rows
        if "education" in row["types"]
        for names in [[row["name"], *row["labels"], *row["aliases"]]]
        for name in names
    }
    for record, row in enumerate(rows):
        parents = [name for id in row["parents"] for name in called.get(id, ()) if name]
        listed = ([row["name"]], row["labels"], row["aliases"], row["acronyms"])
        for kind, texts in zip(Kind, listed, strict=False):
            for text in texts:
                text = text[:MAX_CHARACTERS]
                # ROR writes a company's country after its name.
                bare = _BRACKETED_END.sub("", text) if text.endswith(")") else text
                is_acronym = kind == Kind.ALIAS and bare.isupper() and bare.isalpha()
                yield record, Kind.ACRONYM if is_acronym else kind, bare or text
                if bare != text and "company" not in row["types"]:
                    yield record, kind, text
                    if _IS_ACRONYM.fullmatch(bracketed := text[len(bare) :].strip(" ()")):
                        yield record, Kind.ACRONYM, bracketed
                for how, plain in plain_forms(bare, row["country"], parents):
                    yield record, how, plain
                if kind != Kind.ACRONYM:
                    yield from ((record, *form) for form in native_forms(bare))
                if "healthcare" in row["types"]:
                    yield from ((record, Kind.REWORDED, other) for other in reworded(bare))
                    for other in with_university_renamed(bare, universities):
                        yield record, Kind.PARENT_RENAMED, other
        if not {"education", "healthcare"}.isdisjoint(row["types"]):
            yield from ((record, *form) for form in with_unspaced_place(row["name"]))
